"""Linear models, as weighted sums."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .._types import Number
from ._fixed import Body, Feature, literal, nearest, step_for, type_holding


@dataclass(frozen=True)
class _Sum:
    weights: list[Fraction]
    bias: Fraction

    def ends(self, features: list[Feature]) -> tuple[Fraction, Fraction]:
        terms = [(w * f.lo, w * f.hi) for w, f in zip(self.weights, features, strict=True)]
        return sum(map(min, terms), self.bias), sum(map(max, terms), self.bias)

    def minus(self, other: "_Sum") -> "_Sum":
        weights = [a - b for a, b in zip(self.weights, other.weights, strict=True)]
        return _Sum(weights, self.bias - other.bias)

    def rounded(self, features: list[Feature], step: Fraction) -> "_Sum":
        """One whose values are multiples of `step`, and whose error is centred on zero."""
        weights = [nearest(w, step / f.step) for w, f in zip(self.weights, features, strict=True)]
        lo, hi = self.minus(_Sum(weights, Fraction(0))).ends(features)
        return _Sum(weights, nearest((lo + hi) / 2, step))

    def lines(self, name: str, features: list[Feature]) -> list[str]:
        lines = [f"let {name} = {literal(self.bias)}"]
        for weight, feature in zip(self.weights, features, strict=True):
            if weight:
                lines.append(f"    {'-+'[weight > 0]} {literal(abs(weight))} * {feature.name}")
        return [*lines[:-1], lines[-1] + ";"]


def _unscaled(weights: Any, bias: float, features: list[Feature]) -> _Sum:
    pairs = [(Fraction(w), f) for w, f in zip(weights, features, strict=True)]
    offset = sum((w * f.offset for w, f in pairs), Fraction(bias))
    return _Sum([w * f.gain for w, f in pairs], offset)


def linear_body(
    weights: Any, biases: Any, features: list[Feature], bits: int, *, classifies: bool
) -> Body:
    """`weights` has a row for each score."""
    exact = [_unscaled(row, bias, features) for row, bias in zip(weights, biases, strict=True)]
    # The step lets the weight of the widest input keep `bits` bits, were it the most important.
    effect = max(
        abs(w) * (f.hi - f.lo)
        for each in exact
        for w, f in zip(each.weights, features, strict=True)
    )
    levels = max(each.type.hi - each.type.lo for each in features)
    step = step_for((effect or abs(exact[0].bias)) / max(levels, 1), bits)
    sums = [each.rounded(features, step) for each in exact]
    error = max(
        abs(end) for a, b in zip(exact, sums, strict=True) for end in a.minus(b).ends(features)
    )
    used = {i for each in sums for i, weight in enumerate(each.weights) if weight}

    if len(sums) > 1:
        names = [f"score_{i}" for i in range(len(sums))]
        lines = [
            line
            for name, each in zip(names, sums, strict=True)
            for line in each.lines(name, features)
        ]
        return Body(
            [*lines, f"argmax([{', '.join(names)}])"], Number(0, len(sums) - 1), used, error
        )
    lines = sums[0].lines("score_0", features)
    if classifies:
        return Body([*lines, "(score_0 > 0) as u1"], Number(0, 1), used, error)
    finest = min([step, *(features[i].step for i in used)])
    return Body([*lines, "score_0"], type_holding(*sums[0].ends(features), finest), used, error)
