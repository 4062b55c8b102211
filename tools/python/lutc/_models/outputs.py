"""Makes the result from a model's scores: a class, probabilities, or the scores themselves."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import special

from .._fixed import (
    Floats,
    ends_of,
    literal,
    saturate,
    step_for,
    step_of,
    type_holding,
    type_of_bits,
)
from .._types import Array, Number, Type
from .graph import Link
from .source import Source
from .stage import Choices, Held

KNOB = "scores"
# A later model's scores may be so many times as large, and still have the same type.
_ROOM = 4


def by_class(scores: Floats, link: Link | None) -> Floats:
    """Two classes have one score, which competes with 0, or with a half if it is a share."""
    rival = np.full_like(scores, 0.5 if link == "shares" else 0)
    return np.hstack([rival, scores]) if scores.shape[1] == 1 else scores


def probabilities(scores: Floats, link: Link | None) -> Floats:
    """Of two classes, only the second's."""
    if link == "softmax":
        return np.asarray(special.softmax(scores, axis=1))
    return np.asarray(special.expit(scores)) if link == "logistic" else scores


@dataclass(frozen=True)
class Result:
    # The type of each number in it.
    type: Number
    # From the program's scores: the numbers that it gives, or those that it picks a class by.
    run: Callable[[Floats], Floats]
    # From the most that each score can be off.
    bound: Callable[[Floats], float]
    lines: list[str]
    functions: list[str]
    # How many numbers it has.
    count: int = 1

    def write(self, source: Source) -> None:
        whole: Type = Array(self.type, self.count) if self.count > 1 else self.type
        source.result = whole
        source.functions += self.functions
        source.body += self.lines


class Head(Protocol):
    costs: dict[str, float]

    def hold(self, choices: Choices) -> Result: ...


def _each(held: Held, form: str) -> str:
    """The expression, of the only score or as an array for all."""
    if len(held.steps) == 1:
        return form.format(f"{held.name}[0]")
    return f"[for score in {held.name} {{ {form.format('score')} }}]"


class ClassHead:
    def __init__(self, scores: Floats, link: Link | None) -> None:
        self._link = link
        self._spread = float(np.median(np.ptp(scores, axis=1))) or 1
        is_rounded = scores.shape[1] > 1 and link != "shares"
        self.costs = {KNOB: scores.shape[1] * 1.0} if is_rounded else {}

    def hold(self, choices: Choices) -> Result:
        held = choices.held[-1]
        count, step = len(held.steps), float(held.steps[0])
        parts = round(1 / held.scale[0])
        if count == 1:
            line = f"({held.name}[0] > {literal(parts / 2 if self._link == 'shares' else 0)}) as u1"
            return Result(Number(0, 1), lambda scores: scores / parts, max, [line], [])

        # Bits below the usual margins only cost time.
        kept = step
        if self.costs:
            bits = -round(math.log2(min(step_for(self._spread, choices.widths[KNOB]), 1)))
            kept = max(step, 2.0 ** -choices.decide("class step", bits))
        scores = held.name
        if kept > step:
            scores = _each(held, f"{{}} as {type_holding(held.lo.min(), held.hi.max(), kept)}")
        return Result(
            Number(0, count - 1),
            lambda scores: np.floor(scores / kept) * kept / parts,
            lambda errors: max(errors) + (kept - step),
            [f"argmax({scores})"],
            [],
        )


class LabelHead:
    """For a single tree, whose leaves are the indexes of classes."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.costs: dict[str, float] = {}

    def hold(self, choices: Choices) -> Result:
        return Result(
            Number(0, self._count - 1),
            lambda scores: np.eye(self._count)[scores[:, 0].astype(int)],
            lambda errors: min(max(errors), 1),
            [f"{choices.held[-1].name}[0]"],
            [],
        )


class ScoreHead:
    def __init__(self, tolerance: float, earlier: Number | None) -> None:
        self._step = step_of(earlier) if earlier else min(step_for(tolerance / 4, 1), 1)
        self._earlier = earlier
        self.costs: dict[str, float] = {}

    def hold(self, choices: Choices) -> Result:
        held = choices.held[-1]
        size = _ROOM * float(max(-held.lo.min(), held.hi.max(), self._step))
        type = type_holding(-size, size, self._step)
        if self._earlier:
            lo, hi = ends_of(self._earlier)
            type = self._earlier if lo <= held.lo.min() and held.hi.max() <= hi else type
        return Result(
            type,
            lambda scores: saturate(scores, type),
            lambda errors: max(errors) + self._step / 2 * (held.steps[0] < self._step),
            [_each(held, f"saturate<{type}>({{}})")],
            [],
            len(held.steps),
        )


class ProbabilityHead:
    def __init__(self, count: int, link: Link, tolerance: float, earlier: Number | None) -> None:
        self._link = link
        self._type = earlier or type_holding(0, 1, step_for(tolerance / 2, 1))
        self.costs = {} if link == "shares" else {KNOB: 3.0 * count}

    def hold(self, choices: Choices) -> Result:
        held, type = choices.held[-1], self._type
        count, half = len(held.steps), step_of(type) / 2
        if self._link == "shares":
            parts = round(1 / held.scale[0])
            return Result(
                type,
                lambda scores: saturate(scores / parts, type),
                lambda errors: min(max(errors) + half, 1),
                [_each(held, f"div<{type}>({{}}, {parts})")],
                [],
                count,
            )
        # Beyond this far behind, a class's probability is too small to show.
        whole_bits = math.ceil(math.log2(math.log(count / half)))
        fraction_bits = min(choices.widths[KNOB], type.fraction_bits + 4, 14)
        if count > 1:
            return self._softmax(
                held, type_of_bits(whole_bits + fraction_bits, fraction_bits, False)
            )
        score = type_of_bits(whole_bits + fraction_bits + 1, fraction_bits, True)
        return Result(
            type,
            lambda scores: saturate(special.expit(saturate(scores, score)), type),
            lambda errors: min((max(errors) + step_of(score) / 2) / 4 + 2 * half, 1),
            [f"logistic(saturate<{score}>({held.name}[0]))"],
            [f"lut fn logistic(score: {score}) -> {type} {{ 1 / (1 + exp(-score)) }}"],
        )

    def _softmax(self, held: Held, gap: Number) -> Result:
        """A probability is exp(-g - log(t)), where g is the gap to the best score, and t is the sum
        of exp(-g) over all classes. That takes tables, but no division."""
        type, count = self._type, len(held.steps)
        fine = 2.0 ** -(gap.fraction_bits + count.bit_length())
        weight, total = type_holding(0, 1, fine), type_holding(0, count, step_of(gap))

        def run(scores: Floats) -> Floats:
            gaps = saturate(scores.max(axis=1, keepdims=True) - scores, gap)
            totals = saturate(saturate(np.exp(-gaps), weight).sum(axis=1, keepdims=True), total)
            return saturate(np.exp(-saturate(gaps + saturate(np.log(totals), gap), gap)), type)

        def bound(errors: Floats) -> float:
            own = math.expm1(min(3 * step_of(gap), 1)) + step_of(type) * 1.5
            return min(float(max(errors)) / 2 + own, 1)

        lines = [
            f"let best = max({held.name});",
            f"let gaps = {_each(held, f'saturate<{gap}>(best - {{}})')};",
            f"let shift = logarithm(saturate<{total}>(sum([for gap in gaps {{ weight(gap) }}])));",
            f"[for gap in gaps {{ probability(saturate<{gap}>(gap + shift)) }}]",
        ]
        functions = [
            f"lut fn weight(gap: {gap}) -> {weight} {{ exp(-gap) }}",
            f"lut fn logarithm(total: {total}) -> {gap} {{ log(total) }}",
            f"lut fn probability(gap: {gap}) -> {type} {{ exp(-gap) }}",
        ]
        return Result(type, run, bound, lines, functions, count)
