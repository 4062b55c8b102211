"""Trees, as nested conditions whose leaves are added up."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._fixed import Floats, Indexes, literal, nearest, step_for
from .cuts import Axis, Cuts, likely_cuts, plain_cuts
from .features import FeatureStage
from .graph import Forest
from .source import Source
from .stage import Choices, Context, Held
from .tree_text import TreeText

# The most fraction bits that features of whole numbers get, to keep their cuts distinct.
_WHOLE_BITS = 8


def _reached(forest: Forest, values: NDArray[Any], columns: Indexes, limits: Floats) -> Indexes:
    """The leaf of each tree that each row comes to."""
    nodes = np.tile(forest.roots, (len(values), 1)).ravel()
    starts = np.repeat(np.arange(len(values)) * values.shape[1], len(forest.roots))
    flat, going = values.ravel(), np.arange(len(nodes))
    while len(going := going[forest.low[nodes[going]] != nodes[going]]):
        at = nodes[going]
        seen = flat[starts[going] + columns[at]]
        is_low = (seen <= limits[at]) | np.isnan(seen) & forest.missing_goes_low[at]
        nodes[going] = np.where(is_low, forest.low[at], forest.high[at])
    return nodes.reshape(len(values), -1)


def _total(reached: Indexes, leaves: Floats) -> Floats:
    starts = np.arange(0, reached.size + 1, reached.shape[1])
    choice = sparse.csr_array(
        (np.ones(reached.size), reached.ravel(), starts), (len(reached), len(leaves))
    )
    return np.asarray(choice @ leaves)


class ForestStage:
    def __init__(
        self, name: str, forest: Forest, context: Context, features: FeatureStage, *, votes: bool
    ) -> None:
        """With `votes`, each tree has an equal share of a probability."""
        self._name, self._features, self._epsilon = name, features, context.epsilon
        self._knob = f"{name} leaves"
        self._source, self.places = context.places(forest.inputs)
        self._gains, self._offsets = forest.inputs.matrix.data, forest.inputs.bias
        self._is_leaf = forest.low == np.arange(len(forest.low))
        self._is_cut = ~self._is_leaf & np.isfinite(forest.thresholds)

        # The program counts votes, so that those of pure leaves are exact.
        self._parts = len(forest.roots) if votes else 1
        leaves, whole = forest.leaves * self._parts, np.round(forest.leaves * self._parts)
        if votes:
            leaves = np.where(np.abs(leaves - whole) < 1e-6, whole, leaves)
        self._is_whole = bool((leaves == whole).all())
        self.costs = {} if self._is_whole else {self._knob: forest.size + len(forest.roots) / 4}
        self._forest = replace(forest, leaves=leaves, base=forest.base * self._parts)
        self._last_reached: tuple[bytes, Indexes] | None = None
        # The thresholds as they act on inputs that are computed in doubles.
        self._limits = forest.thresholds.copy()
        self.values: Floats

    @property
    def reads_features(self) -> bool:
        return self._source == 0

    @property
    def split_count(self) -> int:
        return int((~self._is_leaf).sum())

    def _inputs(self, values: Floats) -> NDArray[Any]:
        with np.errstate(over="ignore"):
            inputs = values[:, self.places] * self._gains + self._offsets
            return np.asarray(inputs.astype(self._forest.precision))

    def follow(self, seen: NDArray[Any]) -> None:
        """Moves each threshold by a hair, if that puts the samples on the sides that the model's
        own arithmetic does. `seen` is what that makes of them."""
        forest, ours = self._forest, self._inputs(self._features.values)
        for column in np.unique(forest.columns[self._is_cut]):
            nodes = self._is_cut & (forest.columns == column)
            size = np.abs(seen[:, column]) + abs(self._offsets[column])
            rows = np.flatnonzero(np.abs(ours[:, column] - seen[:, column]) <= size * 1e-5)
            theirs = seen[rows, column].astype(forest.precision)
            mine = ours[rows[np.argsort(theirs)], column]
            counts = np.searchsorted(np.sort(theirs), forest.thresholds[nodes], "right")
            least = np.append(-np.inf, np.maximum.accumulate(mine))
            most = np.append(np.nextafter(np.minimum.accumulate(mine[::-1])[::-1], -np.inf), np.inf)
            self._limits[nodes] = np.clip(forest.thresholds[nodes], least[counts], most[counts])

    def observe(self, values: list[Floats]) -> None:
        forest = self._forest
        reached = _reached(forest, self._inputs(values[self._source]), forest.columns, self._limits)
        self.values = (_total(reached, forest.leaves) + forest.base) / self._parts

    def axes(self, held: Held | None = None) -> dict[int, Axis]:
        """For each input that has a threshold."""
        forest, axes = self._forest, {}
        for column in np.unique(forest.columns[self._is_cut]).tolist():
            nodes = self._is_cut & (forest.columns == column)
            thresholds, firsts = np.unique(forest.thresholds[nodes], return_index=True)
            both = np.array([thresholds, self._limits[nodes][firsts]], forest.precision)
            place, gain = self.places[column], self._gains[column]
            scale, offset = (held.scale[place], held.offset[place]) if held else (1, 0)
            axes[column] = Axis(gain * scale, gain * offset + self._offsets[column], *both)
        return axes

    def whole_step(self) -> float | None:
        """The step for features that look whole, if the trees too were fitted on whole numbers."""
        samples = self._features.samples
        is_open = samples.look_whole & ~samples.is_discrete
        axes = [axis for column, axis in self.axes().items() if is_open[self.places[column]]]
        for axis in axes:
            slack = np.maximum(np.abs(axis.thresholds), abs(axis.offset)) * 2.0**-20 / axis.gain
            if (np.abs(axis.places - nearest(axis.places, 0.5)) > slack + 2.0**-14).any():
                return None
        steps = (2.0**-bits for bits in range(_WHOLE_BITS + 1))
        fits = (
            s for s in steps if all(likely_cuts(a, s, np.zeros(1), True).are_distinct for a in axes)
        )
        return next(fits, None)

    def cuts(self, held: Held, *, are_plain: bool) -> dict[int, Cuts]:
        samples, cuts = self._features.samples, {}
        for column, axis in self.axes(held).items():
            place = self.places[column]
            step = float(held.steps[place])
            if are_plain or not self.reads_features or samples.is_discrete[place]:
                cuts[column] = plain_cuts(axis, step)
            else:
                is_whole = bool(self._features.whole_step and samples.look_whole[place])
                cuts[column] = likely_cuts(axis, step, samples.present(place), is_whole)
        return cuts

    @property
    def can_keep_branches(self) -> bool:
        places = self.places[np.unique(self._forest.columns[self._is_cut])]
        return self.reads_features and len(set(places)) == len(places)

    def hold(self, choices: Choices) -> Held:
        forest, held = self._forest, choices.held[self._source]
        cuts = self.cuts(held, are_plain=not choices.keeps_branches)
        limits = forest.thresholds.copy()
        for column, each in cuts.items():
            nodes = self._is_cut & (forest.columns == column)
            limits[nodes] = each.cuts[np.searchsorted(each.axis.thresholds, limits[nodes])]
        movable = {
            column: each
            for column, each in cuts.items()
            if self.reads_features and not self._features.samples.is_discrete[self.places[column]]
        }
        is_exact = choices.keeps_branches and self.can_keep_branches
        is_exact = is_exact and all(each.are_distinct for each in movable.values())
        choices.cuts = movable if is_exact else None

        size = np.ptp(forest.leaves[self._is_leaf]) or np.abs(forest.leaves).max()
        step = 1.0 if self._is_whole else step_for(size, choices.widths[self._knob])
        leaves, base = nearest(forest.leaves, step), nearest(forest.base, step)
        lo, hi = -self._largest(-leaves) + base, self._largest(leaves) + base

        def run(values: list[Floats]) -> Floats:
            key = values[self._source].tobytes() + limits.tobytes()
            if not self._last_reached or self._last_reached[0] != key:
                columns = self.places[forest.columns]
                self._last_reached = key, _reached(forest, values[self._source], columns, limits)
            return _total(self._last_reached[1], leaves) + base

        def bound(_: list[Floats]) -> Floats:
            error = self._largest(np.abs(leaves - forest.leaves)) + np.abs(base - forest.base)
            if not self._is_whole:
                sizes = self._largest(np.abs(forest.leaves)) + np.abs(forest.base)
                error += sizes * (len(forest.roots) + 2) * self._epsilon / 2
            # A value that is rounded across a threshold may lead to any other leaf.
            return np.asarray((error + (0 if is_exact else hi - lo)) / self._parts)

        def write(source: Source) -> None:
            if self.reads_features and not self._features.array:
                inputs = [(each.name, each.flag) for each in self._features.features]
            else:
                inputs = [(f"{held.name}[{i}]", None) for i in range(len(held.steps))]
            text = TreeText(forest, [inputs[place] for place in self.places], limits, leaves)
            if self.reads_features and not self._features.array:
                source.body += _narrowing_lines(
                    held, cuts, self.places, [each for each, _ in inputs]
                )
            source.body += text.sums(self._name, base)

        ones = np.ones(forest.size)
        return Held(
            self._name, ones * step, lo, hi, ones / self._parts, 0 * ones, run, bound, write
        )

    def _largest(self, values: Floats) -> Floats:
        """The sum of each tree's largest leaf."""
        leaves = np.where(self._is_leaf[:, None], values, -np.inf)
        return np.asarray(np.maximum.reduceat(leaves, self._forest.roots).sum(axis=0))


def _narrowing_lines(
    held: Held, cuts: dict[int, Cuts], places: Indexes, names: list[str]
) -> list[str]:
    """Clamps each feature that outliers have made wide, so that its comparisons are narrow."""
    lines = []
    for column, each in cuts.items():
        place, name = places[column], names[places[column]]
        lo, hi = min(each.cuts[0], 0), each.cuts[-1] + each.step
        is_alone = (places[list(cuts)] == place).sum() == 1
        if is_alone and len(each.cuts) > 2 and held.hi[place] - held.lo[place] > (hi - lo) * 256:
            lines.append(f"let {name} = clamp({name}, {literal(lo)}, {literal(hi)});")
    return lines
