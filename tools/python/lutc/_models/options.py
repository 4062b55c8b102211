"""What a caller of `convert` may ask for."""

import math
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from .._errors import UsageError
from .._native import StrPath
from .._preprocessor import Output
from .converted import ConvertedModel
from .graph import Outcome
from .record import Record

Weights = Literal["constant", "public"]


class Options(TypedDict, total=False):
    output: Output | None
    agreement: float
    tolerance: float | None
    like: ConvertedModel | StrPath | None
    weights: Weights | None
    input_bits: int | None
    weight_bits: int | None


def record_of(like: ConvertedModel | StrPath) -> Record:
    return like._record if isinstance(like, ConvertedModel) else Record.load(like)


@dataclass(frozen=True)
class Settings:
    """The options, checked and filled in."""

    output: Output
    agreement: float
    tolerance: float | None
    earlier: Record | None
    has_public_weights: bool
    input_bits: int | None
    weight_bits: int | None

    @classmethod
    def of(cls, options: Options, outcome: Outcome) -> "Settings":
        if unknown := options.keys() - Options.__annotations__.keys():
            known = ", ".join(Options.__annotations__)
            raise UsageError(f"there is no option {unknown.pop()!r}; the options are {known}")
        like = options.get("like")
        earlier = None if like is None else record_of(like)
        output: Output = "class" if outcome.classifies else "score"
        weights: Weights = "constant"
        if earlier:
            output, weights = earlier.preprocessor.output, "public" if earlier.digest else weights
        weights = options.get("weights") or weights
        if weights not in get_args(Weights):
            raise UsageError(f"'weights' is {weights!r}, but must be one of {get_args(Weights)}")
        settings = cls(
            options.get("output") or output,
            options.get("agreement", 0.99),
            options.get("tolerance")
            or (earlier.tolerance if earlier else options.get("tolerance")),
            earlier,
            weights == "public",
            options.get("input_bits"),
            options.get("weight_bits"),
        )
        settings._check(outcome)
        return settings

    def _check(self, outcome: Outcome) -> None:
        if not all(b is None or b in range(1, 33) for b in (self.input_bits, self.weight_bits)):
            raise UsageError("'input_bits' and 'weight_bits' must be from 1 to 32")
        if self.output not in get_args(Output):
            raise UsageError(f"'output' is {self.output!r}, but must be one of {get_args(Output)}")
        if self.output != "score" and not outcome.classifies:
            raise UsageError(f"a regressor has no {self.output}; its output is its 'score'")
        if not 0 < self.agreement < 1:
            raise UsageError(f"'agreement' is {self.agreement}, but must be above 0 and below 1")
        if self.tolerance is not None and self.output == "class":
            raise UsageError("'tolerance' is for probabilities and scores, and a class has none")
        if self.tolerance is not None and not 0 < self.tolerance < math.inf:
            raise UsageError(f"'tolerance' is {self.tolerance}, but must be above 0")
        if self.earlier and self.input_bits:
            raise UsageError("'like' keeps the earlier inputs, so 'input_bits' cannot be given")
        if self.earlier and (output := self.earlier.preprocessor.output) != self.output:
            raise UsageError(
                f"'like' keeps the earlier output, {output!r}, and not {self.output!r}"
            )
