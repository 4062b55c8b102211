"""Exact fixed-point numbers, and their types in a program."""

import math
from dataclasses import dataclass
from fractions import Fraction

from .._types import Number
from .._values import exact_decimal


def literal(value: Fraction) -> str:
    """The value's denominator must be a power of two."""
    return exact_decimal(value.numerator, value.denominator.bit_length() - 1)


def nearest(value: Fraction, step: Fraction) -> Fraction:
    """Ties go up, as they do in the language."""
    return math.floor(value / step + Fraction(1, 2)) * step


def step_for(span: Fraction, bits: int) -> Fraction:
    """The largest power of two that cuts `span` into at least 2^(bits - 1) steps."""
    return Fraction(2) ** (math.floor(math.log2(span)) + 1 - bits) if span else Fraction(1)


def type_holding(lo: Fraction, hi: Fraction, step: Fraction) -> Number:
    fraction_bits = step.denominator.bit_length() - 1
    tight = Number(math.floor(lo * 2**fraction_bits), math.ceil(hi * 2**fraction_bits))
    if fraction_bits == 0:
        return tight
    # A fixed-point type spans a power of two, and has no fewer bits than its fraction.
    bits = max(tight.bits, fraction_bits + (tight.lo < 0))
    lowest = -(2 ** (bits - 1)) if tight.lo < 0 else 0
    return Number(lowest, lowest + 2**bits - 1, fraction_bits)


@dataclass(frozen=True)
class Feature:
    """A parameter of the program. The model sees `gain` times its value, plus `offset`."""

    name: str
    type: Number
    gain: Fraction
    offset: Fraction

    @property
    def step(self) -> Fraction:
        return Fraction(1, 2**self.type.fraction_bits)

    @property
    def lo(self) -> Fraction:
        return self.type.lo * self.step

    @property
    def hi(self) -> Fraction:
        return self.type.hi * self.step


@dataclass(frozen=True)
class Body:
    """The inside of `main`."""

    lines: list[str]
    result: Number
    # The positions of the features that it reads.
    used: set[int]
    # The most that rounding the model's constants can move a prediction or a class's score.
    max_error: Fraction
