"""Writes trees as `if` expressions."""

from dataclasses import dataclass

import numpy as np

from .._fixed import Floats, Indexes, literal
from .graph import Forest
from .source import array_text, indent, listing


@dataclass(frozen=True)
class TreeText:
    forest: Forest
    # For each input, its expression, and that of the flag that says that it is missing.
    inputs: list[tuple[str, str | None]]
    # For each node.
    cuts: Floats
    leaves: Floats

    def sums(self, name: str, base: Floats) -> list[str]:
        """Defines an array of each unit's total. Trees that add to the same units go together."""
        roots = self.forest.roots
        groups: dict[tuple[int, ...], list[int]] = {}
        for root, uses in zip(roots, np.logical_or.reduceat(self.leaves != 0, roots), strict=True):
            units = np.flatnonzero(uses) if uses.sum() < 2 else range(len(base))
            groups.setdefault(tuple(units), []).append(root)
        groups.pop((), None)

        lines, terms = [], [[literal(each)] if each else [] for each in base]
        for number, (group, members) in enumerate(sorted(groups.items())):
            array = f"trees{number}" if len(groups) > 1 else "trees"
            trees = [self._lines(root, np.array(group)) for root in members]
            items = [line for *rest, last in trees for line in (*rest, last + ",")]
            lines += [f"let {array} = [", *indent(items), "];"]
            for unit in group:
                each = f"[for tree in {array} {{ tree[{unit}] }}]" if len(group) > 1 else array
                terms[unit].append(f"sum({each})")
        return lines + listing(f"let {name} = [", [" + ".join(each) or "0" for each in terms], "];")

    def _lines(self, node: int, units: Indexes) -> list[str]:
        forest = self.forest
        if forest.low[node] == node:
            values = self.leaves[node, units]
            return [array_text(values) if len(units) > 1 else literal(values[0])]
        low, high = self._lines(forest.low[node], units), self._lines(forest.high[node], units)
        condition = self._condition(node)
        if low == high or isinstance(condition, bool):
            return low if condition else high
        if len(low) == len(high) == 1 and not (low[0] + high[0]).count("if"):
            return [f"if {condition} {{ {low[0]} }} else {{ {high[0]} }}"]
        return [f"if {condition} {{", *indent(low), "} else {", *indent(high), "}"]

    def _condition(self, node: int) -> str | bool:
        value, flag = self.inputs[self.forest.columns[node]]
        cut, missing_goes_low = self.cuts[node], self.forest.missing_goes_low[node]
        if np.isinf(cut):
            if not flag or missing_goes_low == (cut > 0):
                return bool(cut > 0)
            return flag if missing_goes_low else f"!{flag}"
        comparison = f"{value} <= {literal(cut)}"
        if not flag:
            return comparison
        return f"{flag} || {comparison}" if missing_goes_low else f"!{flag} && {comparison}"
