"""Exact fixed-point numbers, and their types in a program. Every step is a power of two."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from ._types import Number
from ._values import exact_decimal

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]


def literal(value: float) -> str:
    units, scale = float(value).as_integer_ratio()
    return exact_decimal(units, scale.bit_length() - 1)


def nearest(values: Floats, step: float | Floats) -> Floats:
    """Ties go up, as they do in the language."""
    units = values / step
    below = np.floor(units)
    with np.errstate(invalid="ignore"):
        return np.asarray((below + (units - below >= 0.5)) * step)


def step_for(span: float, bits: int) -> float:
    """The largest step that cuts `span` into at least 2^(bits - 1) pieces."""
    return math.ldexp(1, math.frexp(span)[1] - bits) if span else 1.0


def type_holding(lo: float, hi: float, step: float) -> Number:
    fraction_bits = Fraction(step).denominator.bit_length() - 1
    tight = Number(math.floor(lo * 2**fraction_bits), math.ceil(hi * 2**fraction_bits))
    if fraction_bits == 0:
        return tight
    # A fixed-point type spans a power of two, and has no fewer bits than its fraction.
    return type_of_bits(max(tight.bits, fraction_bits + (tight.lo < 0)), fraction_bits, lo < 0)


def type_of_bits(bits: int, fraction_bits: int, is_signed: bool) -> Number:
    lowest = -(2 ** (bits - 1)) if is_signed else 0
    return Number(lowest, lowest + 2**bits - 1, fraction_bits)


def step_of(type: Number) -> float:
    return math.ldexp(1, -type.fraction_bits)


def ends_of(type: Number) -> tuple[float, float]:
    """The least and the largest double in it."""
    lo, hi = (
        math.nextafter(end, 0) if abs(float(end)) > abs(end) else float(end)
        for end in (type.lo, type.hi)
    )
    return lo * step_of(type), hi * step_of(type)


def saturate(values: Floats, type: Number) -> Floats:
    return np.clip(nearest(values, step_of(type)), *ends_of(type))
