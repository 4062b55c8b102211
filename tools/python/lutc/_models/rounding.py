"""Rounds a layer's weights so that their errors cancel on rows like the samples.

After each input's weights are rounded, those of the inputs that are left make up for the error as
far as they are correlated with it: Frantar, Ashkboos, Hoefler and Alistarh, "GPTQ: Accurate
Post-Training Quantization for Generative Pre-trained Transformers".
"""

import numpy as np

from .._fixed import Floats, nearest

# The share of an input's variance that is taken to be its own, since new rows differ.
_DAMPING = 0.02


class Rounding:
    def __init__(self, inputs: Floats) -> None:
        """From the model's own inputs to the layer, a row for each row."""
        deviations = inputs.std(axis=0)
        self._deviations = np.where(deviations > 0, deviations, 1)
        standard = (inputs - inputs.mean(axis=0)) / self._deviations
        self._correlations = standard.T @ standard / len(inputs)
        self._correlations += np.diag(1 + _DAMPING - np.diag(self._correlations))
        self._last: tuple[bytes, Floats] | None = None

    def __call__(self, weights: Floats, units: Floats, step: float) -> Floats:
        """Each weight multiplies a count of its input's units, and becomes a multiple of `step`."""
        spreads = self._deviations / np.abs(units + (units == 0))
        # The largest errors come first, while there are most weights left to make up for them.
        order = np.argsort(-spreads, kind="stable")
        if not self._last or self._last[0] != order.tobytes():
            inverse = np.linalg.inv(self._correlations[np.ix_(order, order)])
            self._last = order.tobytes(), np.linalg.cholesky(inverse).T.astype(float)
        factor = self._last[1] / (spreads * np.where(units < 0, -1, 1))[order]
        rest = weights.T[order]
        for i, row in enumerate(factor):
            error = rest[i] - nearest(rest[i], step)
            rest[i] = nearest(rest[i], step)
            rest[i + 1 :] -= np.outer(row[i + 1 :] / row[i], error)
        return np.asarray(rest[np.argsort(order)].T)
