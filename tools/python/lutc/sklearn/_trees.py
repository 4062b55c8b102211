"""Trees and forests, as nested conditions whose leaves are added up."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from .._types import Number
from ._fixed import Body, Feature, literal, nearest, step_for, type_holding


class _Writer:
    def __init__(self, features: list[Feature]) -> None:
        self.features = features
        self.used: set[int] = set()

    def node(self, tree: Any, node: int, leaf: Callable[[Any], str]) -> list[str]:
        left, right = tree.children_left[node], tree.children_right[node]
        if left < 0:
            return [leaf(tree.value[node, 0])]
        low, high = self.node(tree, left, leaf), self.node(tree, right, leaf)
        if low == high:
            return low
        self.used.add(int(tree.feature[node]))
        feature = self.features[tree.feature[node]]
        # A split that only sets the missing values apart has an infinite threshold.
        threshold = feature.hi
        if math.isfinite(tree.threshold[node]):
            threshold = (Fraction(tree.threshold[node]) - feature.offset) / feature.gain
        # Inputs are multiples of the step, so rounding down changes no comparison.
        condition = f"{feature.name} <= {literal(threshold // feature.step * feature.step)}"
        if len(low) == len(high) == 1 and "{" not in low[0] + high[0]:
            return [f"if {condition} {{ {low[0]} }} else {{ {high[0]} }}"]
        return [f"if {condition} {{", *_indent(low), "} else {", *_indent(high), "}"]

    def forest(self, trees: list[Any], leaf: Callable[[Any], str]) -> list[str]:
        """Defines the array `trees`."""
        items = []
        for tree in trees:
            *lines, last = self.node(tree, 0, leaf)
            items += [*lines, last + ","]
        return ["let trees = [", *_indent(items), "];"]


def _indent(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


def _leaves(tree: Any) -> Any:
    return tree.value[tree.children_left < 0, 0]


def _shares(counts: Any) -> list[Fraction]:
    total = sum(map(Fraction, counts))
    return [Fraction(count) / total for count in counts]


def classifier_body(trees: list[Any], features: list[Feature], bits: int) -> Body:
    writer = _Writer(features)
    classes = int(trees[0].n_classes[0])
    result = Number(0, classes - 1)
    if len(trees) == 1:
        lines = writer.node(trees[0], 0, lambda counts: str(counts.argmax()))
        return Body(lines, result, writer.used, Fraction(0))

    shares = {share for tree in trees for leaf in _leaves(tree) for share in _shares(leaf)}
    # Pure leaves need only one bit for a vote.
    scale = min(math.lcm(*(share.denominator for share in shares)), 2**bits - 1)

    def votes(share: Fraction) -> Fraction:
        return nearest(share * scale, Fraction(1))

    lines = writer.forest(trees, lambda counts: str([int(votes(s)) for s in _shares(counts)]))
    lines.append(f"argmax([for c in 0..{classes} {{ sum([for tree in trees {{ tree[c] }}]) }}])")
    return Body(lines, result, writer.used, max(abs(votes(s) / scale - s) for s in shares))


def regressor_body(trees: list[Any], features: list[Feature], bits: int) -> Body:
    parts = [[Fraction(leaf[0]) / len(trees) for leaf in _leaves(tree)] for tree in trees]
    every = [value for part in parts for value in part]
    step = step_for(max(every) - min(every) or abs(every[0]), bits)
    writer = _Writer(features)
    lines = writer.forest(trees, lambda y: literal(nearest(Fraction(y[0]) / len(trees), step)))
    lo, hi = (sum((nearest(end(part), step) for part in parts), Fraction(0)) for end in (min, max))
    errors = (max(abs(nearest(value, step) - value) for value in part) for part in parts)
    result = type_holding(lo, hi, step)
    return Body([*lines, "sum(trees)"], result, writer.used, sum(errors, Fraction(0)))
