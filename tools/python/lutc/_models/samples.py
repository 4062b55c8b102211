"""What the samples say about rows that are yet to come."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._columns import Column
from .._fixed import Floats, Indexes

# Fewer rows than this show each feature's range, but not how its values are spread.
_FEW = 20
# So many samples at most, and so many probes, judge each choice of widths.
TRIAL_ROWS = 4000


def trial_rows(count: int) -> Indexes:
    return np.sort(np.random.default_rng(0).permutation(count)[:TRIAL_ROWS])


@dataclass(frozen=True)
class Samples:
    # A column for each feature. NaN is a missing value.
    rows: Floats
    # Which features can only be whole numbers, and which stand for categories.
    is_discrete: NDArray[np.bool_]
    is_coded: NDArray[np.bool_]

    @classmethod
    def of(cls, rows: Floats, columns: list[Column]) -> "Samples":
        return cls(rows, *np.array([(each.is_whole, each.is_coded) for each in columns]).T)

    @property
    def are_few(self) -> bool:
        return len(self.rows) < _FEW

    def present(self, column: int) -> Floats:
        values = self.rows[:, column]
        values = values[~np.isnan(values)]
        return values if len(values) else np.zeros(1)

    @cached_property
    def _quantiles(self) -> Floats:
        shares = [0, 0.1, 0.5, 0.9, 1]
        return np.array([np.quantile(self.present(i), shares) for i in range(self.rows.shape[1])])

    @cached_property
    def spans(self) -> Floats:
        lo, *_, hi = self._quantiles.T
        return np.where(hi > lo, hi - lo, np.where(lo != 0, np.abs(lo), 1))

    @cached_property
    def spreads(self) -> Floats:
        """Like the spans, but for outliers."""
        _, low, _, high, _ = self._quantiles.T
        return np.where(high > low, np.minimum(self.spans, 4 * (high - low)), self.spans)

    @cached_property
    def look_whole(self) -> NDArray[np.bool_]:
        return np.asarray(~(self.rows % 1 > 0).any(axis=0) & (not self.are_few))

    def ends(self, column: int) -> tuple[float, float]:
        return float(self._quantiles[column, 0]), float(self._quantiles[column, -1])

    def reach(self, column: int) -> tuple[float, float]:
        """The ends, with room for new values: more after a long tail, or with few samples."""
        lo, low, middle, high, hi = map(float, self._quantiles[column])
        is_flag = (lo, hi) == (0, 1) and np.nansum(self.rows[:, column]) >= _FEW
        if is_flag and self.look_whole[column]:
            return lo, hi
        least = float(self.spans[column]) * (2 if self.are_few else 0.5)
        bottom, top = lo - max(4 * (low - lo), least), hi + max(4 * (hi - high), least)
        # A sign costs a bit. Values that stop at 0, crowd toward it or keep far from it need none.
        if lo == 0 or (lo > 0 and not self.are_few and (4 * low <= middle or 2 * lo >= middle)):
            bottom = max(bottom, 0)
        # One that is nearly always 0, as a picture's corner is, may get as large as most others.
        if lo == high == 0:
            top = max(top, min(float(np.median(self._quantiles[:, -1])), 16 * least))
        return bottom, top

    def probes(self, is_whole: NDArray[np.bool_], marks: dict[int, Floats]) -> Floats:
        """Made-up rows between the samples. A model keeps its boundaries away from the rows that
        it was fitted on, so those alone would flatter a coarse program.

        `marks` are the thresholds that trees have for some features. If the samples are few, those
        say more of where the data lie.
        """
        random = np.random.default_rng(0)
        first, second = self.rows[random.integers(len(self.rows), size=(2, TRIAL_ROWS))]
        if self.are_few:
            lo = self._quantiles[:, 0]
            mixed = random.uniform(lo, lo + self.spans, first.shape)
            for column, places in marks.items():
                room = np.ptp(places) / 2 or abs(places[0]) or 1
                places = np.concatenate([[places[0] - room], places, [places[-1] + room]])
                ranks = random.uniform(0, len(places) - 1, TRIAL_ROWS)
                mixed[:, column] = np.interp(ranks, np.arange(len(places)), places)
        else:
            mixed = first + random.random((TRIAL_ROWS, 1)) / 2 * (second - first)
        mixed = np.where(is_whole, np.round(mixed), mixed)
        return np.where(self.is_coded | np.isnan(first) | np.isnan(mixed), first, mixed)
