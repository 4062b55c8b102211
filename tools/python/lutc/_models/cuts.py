"""Places the thresholds of trees among the values that a program can hold.

A tree asks whether a scaled float is at most a *threshold*. The program asks whether a fixed-point
value is at most a *cut*. If no two thresholds share a cut, then every value can be rounded to one
that answers all those questions alike.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._fixed import Floats, Indexes, nearest

# The most steps by which a cut may leave its threshold, to make way for others.
FARTHEST = 8


@dataclass(frozen=True)
class Axis:
    """One input of the trees, which is a value of the program times a gain, plus an offset."""

    gain: float
    offset: float
    # They ascend, and have the type that the input is rounded to.
    thresholds: NDArray[Any]
    # The same, as they act on an input that is computed from the gain and the offset.
    limits: NDArray[Any]

    @property
    def places(self) -> Floats:
        """The values from which rows start to go high, to within a double's error."""
        halfway = (self.limits.astype(float) + np.nextafter(self.limits, np.inf)) / 2
        return np.asarray((halfway - self.offset) / self.gain)

    def goes_high(self, values: Floats) -> NDArray[np.bool_]:
        """At each threshold, for the value that belongs to it."""
        with np.errstate(over="ignore"):
            seen = (values * self.gain + self.offset).astype(self.thresholds.dtype)
        return np.asarray(seen > self.limits)


@dataclass(frozen=True)
class Cuts:
    axis: Axis
    step: float
    cuts: Floats

    @property
    def are_distinct(self) -> bool:
        return bool((np.diff(self.cuts) > 0).all())

    def rank(self, seen: NDArray[Any]) -> Indexes:
        """How many thresholds lie below each value that a tree sees."""
        return np.searchsorted(self.axis.thresholds, seen.astype(self.axis.thresholds.dtype))

    def kept_between(self, rounded: Floats, seen: NDArray[Any]) -> Floats:
        """The nearest values of the program that take the same branches as `seen`."""
        above = np.maximum(self.cuts + self.step, np.nextafter(self.cuts, np.inf))
        rank = self.rank(seen)
        least, most = np.append(-np.inf, above), np.append(self.cuts, np.inf)
        return np.asarray(np.clip(rounded, least[rank], most[rank]))


def plain_cuts(axis: Axis, step: float) -> Cuts:
    """Cuts that are right for every value of the program, though some may coincide."""
    near = nearest(axis.places, step)
    return Cuts(axis, step, near - axis.goes_high(near) * step)


def _likeliest(samples: Floats, near: Floats, step: float) -> Floats:
    """For each value of the program, what is likeliest to be rounded to it: the median of such
    samples, or else the shortest decimal. Data such as 4.9 often lie right on a threshold."""
    likeliest = near.copy()
    for digits in range(int(-np.log10(step)) + 1, -1, -1):
        decimal = np.round(near, digits)
        likeliest = np.where(nearest(decimal, step) == near, decimal, likeliest)
    values = np.sort(samples)
    rounded = nearest(values, step)
    first, last = np.searchsorted(rounded, near), np.searchsorted(rounded, near, "right") - 1
    return np.where(first <= last, values[(first + last) // 2], likeliest)


def _apart(near: Floats, goes_high: NDArray[np.bool_], step: float) -> Floats:
    """Distinct cuts. Those that are near one value move away from it, so that it keeps its side."""
    index = np.arange(len(near))
    _, first, group = np.unique(near, return_index=True, return_inverse=True)
    first_above = first + np.bincount(group, goes_high)
    cuts = near + (index - first_above[group]) * step
    for i in index[1:]:
        cuts[i] = max(cuts[i], cuts[i - 1] + step)
    return np.asarray(cuts)


def likely_cuts(axis: Axis, step: float, samples: Floats, is_whole: bool) -> Cuts:
    """Cuts that suit data like the samples, and are distinct if the step leaves room for that."""
    near = nearest(axis.places, step)
    goes_high = axis.goes_high(_likeliest(samples, near, step))
    unmoved, cuts = near - goes_high * step, _apart(near, goes_high, step)
    keeps_whole = not is_whole or (np.floor(cuts) == np.floor(unmoved)).all()
    fits = keeps_whole and np.abs(cuts - unmoved).max() <= FARTHEST * step
    return Cuts(axis, step, cuts if fits else unmoved)
