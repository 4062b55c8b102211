"""Says how far a program's results are from the model's."""

from dataclasses import dataclass

import numpy as np

from .._fixed import Floats

# Margins that are smaller than this, beside the usual ones, are only floating-point error.
_TIE = 1e-6
PROBABILITY_TOLERANCE = 0.01


def usual_tolerance(values: Floats) -> float:
    """How far a number may be off: a small part of its usual spread, whatever its outliers."""
    for share in (0.1, 0.01, 0):
        low, high = np.quantile(values, [share, 1 - share])
        if high > low:
            return float(high - low) / 256
    return float(np.abs(values).max() or 1) / 256


@dataclass(frozen=True)
class Judge:
    """Its rows are numbers that the model gives, or else a score for each class."""

    # How far a number may be off. None if only the class counts.
    tolerance: float | None

    def agreement(self, ours: Floats, theirs: Floats) -> float:
        if self.tolerance is None:
            return float(np.mean(ours.argmax(axis=1) == theirs.argmax(axis=1)))
        return float(np.mean(np.abs(ours - theirs).max(axis=1) <= self.tolerance))

    def excess(self, ours: Floats, theirs: Floats, allowed: float) -> float:
        """The error, as a multiple of what lets that share of rows disagree."""
        if self.tolerance is not None:
            errors = np.abs(ours - theirs).max(axis=1)
            return float(np.quantile(errors, 1 - allowed, method="higher")) / self.tolerance

        leaders = np.argsort(theirs, axis=1)[:, -2:]
        margins, moves = (
            np.diff(np.take_along_axis(each, leaders, 1))[:, 0] for each in (theirs, ours - theirs)
        )
        is_clear = margins > np.quantile(margins, 0.75) * _TIE
        if not is_clear.any():
            return 0
        seen = np.mean((ours.argmax(axis=1) != theirs.argmax(axis=1))[is_clear])
        # So rare an event cannot well be counted. Its chance is the density of margins at 0, times
        # the move toward it.
        margins, moves = margins[is_clear], np.abs(moves[is_clear])
        shares = np.minimum([max(0.02, 4 / len(margins)), 0.2], 1)
        widths = np.quantile(margins, shares)
        expected = (shares / widths).max() * moves[margins <= widths[-1]].mean() / 2
        return float(max(expected, seen / 2) / allowed)
