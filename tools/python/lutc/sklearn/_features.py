"""Names and types for a model's features."""

import re
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from .._errors import Error
from .._types import Number
from ._fixed import Feature, step_for, type_holding

_TAKEN = re.compile(r"as|const|else|false|fn|for|if|in|let|match|mut|pub|true|trees|score_\d+")


def _names(given: list[str] | None, count: int) -> list[str]:
    names = [re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_") for name in given or []]
    names = [
        name if name[:1].isalpha() and not _TAKEN.fullmatch(name) else f"x_{name}" for name in names
    ]
    # Data files match names whatever their letter case and underscores.
    distinct = {name.lower().replace("_", "") for name in names}
    return names if len(distinct) == count else [f"x{i}" for i in range(count)]


def _type(column: NDArray[np.float64], bits: int) -> Number:
    lo, hi = Fraction(column.min()), Fraction(column.max())
    step = min(step_for(hi - lo or abs(hi), bits), Fraction(1))
    # Whole numbers need no fraction.
    if np.all(column == np.floor(column)):
        step = Fraction(1)
    return type_holding(lo, hi, step)


def _scaling(scaler: Any) -> tuple[Any, Any]:
    """Its gains and offsets."""
    match scaler:
        case StandardScaler():
            centre = scaler.mean_ if scaler.with_mean else 0
        case RobustScaler():
            centre = scaler.center_ if scaler.with_centering else 0
        case MaxAbsScaler() if not getattr(scaler, "clip", False):
            centre = 0
        case MinMaxScaler() if not scaler.clip:
            return scaler.scale_, scaler.min_
        case _:
            raise Error(
                f"cannot convert the step {scaler}; a pipeline may start only with StandardScaler, "
                "RobustScaler, MinMaxScaler or MaxAbsScaler, without 'clip'"
            )
    gain = 1 if scaler.scale_ is None else 1 / scaler.scale_.astype(float)
    return gain, -centre * gain


def describe_features(
    samples: NDArray[np.float64], names: list[str] | None, scalers: list[Any], bits: int
) -> list[Feature]:
    count = samples.shape[1]
    gains, offsets = np.ones(count), np.zeros(count)
    for gain, offset in map(_scaling, scalers):
        gains, offsets = gains * gain, offsets * gain + offset
    return [
        Feature(name, _type(samples[:, i], bits), Fraction(gains[i]), Fraction(offsets[i]))
        for i, name in enumerate(_names(names, count))
    ]
