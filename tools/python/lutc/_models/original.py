"""A model that has been read, and the check that it was read right."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._columns import Cells, Layout
from .._errors import Error
from .._fixed import Floats
from .._preprocessor import Output
from .graph import Graph, Outcome
from .judge import PROBABILITY_TOLERANCE, Judge
from .outputs import probabilities


@dataclass(frozen=True)
class Answers:
    """What the model itself says of some rows, as far as it shows it."""

    # The index of each row's class.
    classes: NDArray[Any] | None = None
    probabilities: Floats | None = None
    scores: Floats | None = None


@dataclass(frozen=True)
class Original:
    title: str
    layout: Layout
    graph: Graph
    outcome: Outcome
    # The relative error of its own arithmetic.
    epsilon: float
    answer: Callable[[list[Cells]], Answers]
    tree_inputs: Callable[[list[Cells]], NDArray[Any]]
    # A name for the one parameter that holds all the features, if they are an image.
    array: str | None = None

    def results(
        self, table: list[Cells], output: Output, read: Floats, judge: Judge
    ) -> tuple[Floats, float]:
        """Its own results in the form of `read`, which the graph gives, and the share of rows for
        which the two are the same."""
        answers, link = self.answer(table), self.outcome.link
        if output == "class" and answers.classes is not None:
            own = np.eye(read.shape[1])[answers.classes]
            # A tie is decided by floating-point error.
            least = read.max(axis=1) - 1e-4 * np.ptp(read, axis=1).mean()
            return own, float(np.mean((read * own).sum(axis=1) >= least))
        if output == "probability" and not link:
            raise Error(f"{self.title} gives no probabilities; ask for its 'class' or its 'score'")
        gives_shares = output == "probability" or link == "shares"
        numbers = answers.probabilities if gives_shares else answers.scores
        if output != "class" and numbers is not None:
            numbers = numbers[:, -read.shape[1] :]
            return numbers, judge.agreement(read, numbers)
        if output == "probability" and answers.scores is not None:
            own = probabilities(_reduced(answers.scores, read.shape[1]), link)
            return own, judge.agreement(read, own)
        if output == "score" and link and answers.probabilities is not None:
            own = answers.probabilities[:, -read.shape[1] :]
            if own.shape == read.shape:
                return read, Judge(PROBABILITY_TOLERANCE).agreement(probabilities(read, link), own)
        return read, 1


def _reduced(scores: Floats, count: int) -> Floats:
    return np.diff(scores) if scores.shape[1] > count else scores
