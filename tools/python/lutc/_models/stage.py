"""What every layer has in common, once it is to be held in fixed point."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from .._fixed import Floats, Indexes
from .cuts import Cuts
from .graph import Affine, Matrix, widened
from .source import Source

# The bits of each thing that is rounded, by its name, such as "layer1 weights".
Widths = Mapping[str, int]


@dataclass(frozen=True)
class Held:
    """An array of the program. Each value q is a multiple of its step, and stands for the model's
    q * scale + offset. Its functions take something of each earlier array, the features first."""

    name: str
    steps: Floats
    lo: Floats
    hi: Floats
    scale: Floats
    offset: Floats
    # Gives the very values that the program computes, a row for each row.
    run: Callable[[list[Floats]], Floats]
    # Gives the most that each can differ from the model's.
    bound: Callable[[list[Floats]], Floats]
    write: Callable[[Source], None]


@dataclass
class Choices:
    """What the stages are given when they are held."""

    widths: Widths
    has_public_weights: bool
    # Whatever else shapes the text of the program. A model with public weights must take an
    # earlier one's, so as to run on its build.
    decisions: dict[str, int]
    # Whether trees should have cuts that let a row be rounded without a change of branch.
    keeps_branches: bool
    held: list[Held] = field(default_factory=list)
    # Those cuts, by the trees' input, if there was room for them.
    cuts: dict[int, Cuts] | None = None

    def decide(self, subject: str, value: int) -> int:
        return self.decisions.setdefault(subject, value)


class Stage(Protocol):
    # Roughly what a bit of each of its widths costs, in rotations.
    costs: dict[str, float]
    # The model's own values, for the trial rows.
    values: Floats

    def hold(self, choices: Choices) -> Held: ...


@dataclass
class Context:
    """What a stage is made from. It has an entry for each earlier array, the features first."""

    atoms: list[Indexes]
    values: list[Floats]
    # The relative error of the model's own arithmetic.
    epsilon: float
    # The share of an activation's values that may be clamped. None if the result is a number that
    # has no bounds of its own, so that clamping would show.
    tail: float | None
    is_network: bool
    # How many of the trial rows are samples.
    sample_count: int

    def terms(self, value: Affine) -> dict[int, Matrix]:
        """Its weights for each array that it reads."""
        width = max(value.matrix.shape[1], *(int(each.max()) + 1 for each in self.atoms))
        matrix = widened(value.matrix, width).tocsc()
        terms = {i: matrix[:, atoms].tocsr() for i, atoms in enumerate(self.atoms)}
        return {i: each for i, each in terms.items() if each.nnz} or {0: terms[0]}

    def places(self, value: Affine) -> tuple[int, Indexes]:
        """The array and the elements of it that are the single atoms of `value`."""
        ((source, matrix),) = self.terms(value).items()
        return source, matrix.indices.astype(np.intp)
