"""Weighted sums, with their weights rounded."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .._fixed import (
    Floats,
    ends_of,
    literal,
    nearest,
    saturate,
    step_for,
    type_holding,
    type_of_bits,
)
from .._types import Number
from .graph import Affine, Matrix
from .rounding import Rounding
from .source import Source, indent
from .stage import Choices, Context, Held

# Public weights have room for those of later models, which may be so many times as large.
_WEIGHT_ROOM, _BIAS_ROOM = 2, 4
# With more inputs, it takes too long to round their weights together.
_MOST_CORRELATED = 2048


def _product(values: Floats, matrix: Matrix) -> Floats:
    is_sparse = matrix.nnz * 30 < math.prod(matrix.shape)
    return np.asarray((matrix @ values.T).T if is_sparse else values @ matrix.toarray().T)


def _with_data(matrix: Matrix, data: Floats) -> Matrix:
    """Unlike arithmetic on matrices, this keeps the entries that are 0."""
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


@dataclass(frozen=True)
class _Term:
    """The part of each sum that comes from one array."""

    source: int
    held: Held
    exact: Matrix
    weights: Matrix
    # That of public weights, each of which multiplies a whole number of its input's steps.
    type: Number | None

    def ends(self, weights: Matrix) -> Floats:
        lo, hi, above, below = self.held.lo, self.held.hi, weights.maximum(0), weights.minimum(0)
        return np.array([above @ lo + below @ hi, above @ hi + below @ lo])


def _padded_rows(matrix: Matrix, data: Any) -> Any:
    lengths = np.diff(matrix.indptr)
    rows = np.zeros((len(lengths), max(lengths.max(), 1)), data.dtype)
    rows[np.arange(rows.shape[1]) < lengths[:, None]] = data
    return rows


def _distinct(rows: Any) -> tuple[Any, Any]:
    """The first of each kind of row, in the order that they come, and the kind of each row."""
    _, firsts, kinds = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    return np.sort(firsts), np.argsort(np.argsort(firsts))[kinds.ravel()]


class Sums:
    def __init__(self, name: str, value: Affine, context: Context) -> None:
        self.name, self.size, self.bias = name, value.size, value.bias
        self.knob = f"{name} weights"
        self.terms = {i: each.sorted_indices() for i, each in context.terms(value).items()}
        self.has_windows = len(value.shape) > 2
        self.epsilon = context.epsilon
        self._centres = {i: np.median(context.values[i], axis=0) for i in self.terms}
        self._roundings = {
            i: Rounding(context.values[i])
            for i, each in self.terms.items()
            if context.is_network and not self.has_windows and each.shape[1] <= _MOST_CORRELATED
        }
        products = (_product(context.values[i], each) for i, each in self.terms.items())
        self.values: Floats = sum(products, self.bias)

    def hold(self, choices: Choices, origin: Floats, unit: Floats) -> "HeldSums":
        """The program's sums count units above the origin."""
        exact, exact_bias = {}, self.bias - origin
        for i, matrix in self.terms.items():
            held = choices.held[i]
            units = np.repeat(unit, np.diff(matrix.indptr))
            exact[i] = _with_data(matrix, matrix.data * held.scale[matrix.indices] / units)
            exact_bias = exact_bias + matrix @ held.offset
        step = 2.0 ** -choices.decide(f"{self.name} step", self._fraction_bits(choices, exact))
        terms = [self._term(choices, i, matrix, step) for i, matrix in exact.items()]
        bias, bias_type = exact_bias / unit, None
        # The bias makes up for the weights at a usual row. If there is none, 0 must stay a tie.
        for term in terms if self.bias.any() else []:
            held = term.held
            centre = (self._centres[term.source] - held.offset) / (held.scale + (held.scale == 0))
            bias = bias + (term.exact - term.weights) @ centre
        bias = nearest(bias, step)
        if choices.has_public_weights:
            # A later bias may be of any size that the sums have.
            sizes = np.append(bias, (self.values - origin) / unit)
            bias_type = _public_type(choices, f"{self.name} bias", sizes, step, _BIAS_ROOM)
            bias = saturate(bias, bias_type)
        return HeldSums(self, terms, exact_bias / unit, bias, step, bias_type)

    def _term(self, choices: Choices, source: int, exact: Matrix, step: float) -> _Term:
        held, type = choices.held[source], None
        if rounding := self._roundings.get(source):
            whole = rounding(exact.toarray() * held.steps, held.steps * held.scale, step)
            weights = sparse.csr_array(whole)
        else:
            weights = _with_data(exact, nearest(exact.data * held.steps[exact.indices], step))
        data = weights.data
        if choices.has_public_weights:
            type = _public_type(choices, f"{self.knob} {source}", data, step, _WEIGHT_ROOM)
            data = saturate(data, type)
        return _Term(
            source, held, exact, _with_data(weights, data / held.steps[weights.indices]), type
        )

    def _fraction_bits(self, choices: Choices, exact: dict[int, Matrix]) -> int:
        """The weight of the widest input would keep its width, were it the most important."""
        effect = levels = 0.0
        for i, matrix in exact.items():
            held = choices.held[i]
            spans = (held.hi - held.lo)[matrix.indices]
            effect = max(effect, np.abs(matrix.data * spans).max(initial=0))
            levels = max(levels, (spans / held.steps[matrix.indices]).max(initial=1))
        bits = -round(math.log2(step_for(effect / levels, choices.widths[self.knob])))
        return max(bits, 0) if choices.has_public_weights else bits


def _public_type(choices: Choices, subject: str, values: Floats, step: float, room: int) -> Number:
    size = max(room * float(np.abs(values).max(initial=0)), step)
    type = type_holding(-size, size, step)
    return type_of_bits(choices.decide(f"{subject} bits", type.bits), type.fraction_bits, True)


@dataclass(frozen=True)
class HeldSums:
    sums: Sums
    terms: list[_Term]
    exact_bias: Floats
    bias: Floats
    step: float
    # That of a public bias.
    bias_type: Number | None

    def run(self, values: list[Floats]) -> Floats:
        return sum((_product(values[each.source], each.weights) for each in self.terms), self.bias)

    def ends(self) -> Floats:
        """The least and the most that these weights can give."""
        return sum((each.ends(each.weights) for each in self.terms), self.bias)

    def proved_ends(self) -> Floats:
        """What the compiler must allow for."""
        if not self.bias_type:
            return self.ends()
        size = -ends_of(self.bias_type)[0]
        for term in self.terms:
            assert term.type
            counts = np.maximum(-term.held.lo, term.held.hi) / term.held.steps
            size -= ends_of(term.type)[0] * counts.sum()
        return np.full((self.sums.size, 2), [-size, size]).T

    def bound(self, errors: list[Floats], unit: Floats) -> Floats:
        """In the model's own units."""
        differences = (each.ends(each.weights - each.exact) for each in self.terms)
        error = np.abs(sum(differences, self.bias - self.exact_bias)).max(axis=0) * unit
        total, count = np.abs(self.sums.bias), 4
        for term in self.terms:
            held, matrix = term.held, abs(self.sums.terms[term.source])
            sizes = np.maximum(-held.lo, held.hi) * np.abs(held.scale) + np.abs(held.offset)
            error = error + matrix @ errors[term.source]
            total, count = total + matrix @ sizes, count + np.diff(matrix.indptr)
        return np.asarray(error + total * count * self.sums.epsilon / 2)

    def write(self, source: Source, form: str) -> None:
        """Defines the array. Each element is the form, with the sum of index `n` in its braces."""
        name, lines = self.sums.name, list[str]()
        terms = [self._write_term(source, each, lines) for each in self.terms]
        terms.append(source.data(f"{name}_bias", self.bias, self.bias_type) + "[n]")
        lines.append(form.format(" + ".join(terms)))
        source.body += [f"let {name} = [for n in 0..{self.sums.size} {{", *indent(lines), "}];"]

    def _write_term(self, source: Source, term: _Term, lines: list[str]) -> str:
        stem = self.sums.name + (f"_{term.held.name}" if len(self.terms) > 1 else "")
        held, inputs, matrix = term.held, term.held.name, term.weights
        if term.type and (held.steps != 1).any():
            matrix = _with_data(matrix, matrix.data * held.steps[matrix.indices])
            inputs = _write_counts(source, held, f"{stem}_inputs")
        if not self.sums.has_windows:
            weights = source.data(f"{stem}_weights", matrix.toarray(), term.type)
            return f"dot({weights}[n], {inputs})"

        # Each unit of a convolution pairs one of a few kernels with a window of its inputs.
        rows, places = _padded_rows(matrix, matrix.data), _padded_rows(matrix, matrix.indices)
        kernels, kernel_of = _distinct(_padded_rows(matrix, term.exact.data))
        windows, window_of = _distinct(places)
        kernel = source.data(f"{stem}_kernels", rows[kernels], term.type)
        window = source.data(f"{stem}_windows", places[windows])
        pair = source.data(f"{stem}_pairs", np.column_stack([kernel_of, window_of])) + "[n]"
        lines.append(f"let {stem}_window = [for i in {window}[{pair}[1]] {{ {inputs}[i] }}];")
        return f"dot({kernel}[{pair}[0]], {stem}_window)"


def _write_counts(source: Source, held: Held, name: str) -> str:
    """Defines the array of how many steps each value is, since public weights share one type."""
    scales = 1 / held.steps
    scale = source.data(f"{name}_scales", scales) + "[i]" if np.ptp(scales) else literal(scales[0])
    type = type_holding((held.lo * scales).min(), (held.hi * scales).max(), 1)
    count = f"({held.name}[i] * {scale}) as {type}"
    source.body.append(f"let {name} = [for i in 0..{len(scales)} {{ {count} }}];")
    return name


class Scores:
    """The sums that a model ends with, in its own units."""

    def __init__(self, value: Affine, context: Context) -> None:
        self._sums = Sums("scores", value, context)
        self.costs = {self._sums.knob: value.size / 3}
        self.values = self._sums.values

    def hold(self, choices: Choices) -> Held:
        zeros, ones = np.zeros(self._sums.size), np.ones(self._sums.size)
        sums = self._sums.hold(choices, zeros, ones)
        lo, hi = sums.proved_ends()
        return Held(
            "scores",
            ones * sums.step,
            lo,
            hi,
            ones,
            zeros,
            sums.run,
            lambda errors: sums.bound(errors, ones),
            lambda source: sums.write(source, "{}"),
        )
