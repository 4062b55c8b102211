"""A model's real arithmetic: layers, and between them only weighted sums.

An *atom* is a column of the data or one unit of a layer. Every tensor is an `Affine` function of
atoms, so reshaping, convolutions, means, normalisation and residual sums all fold into the weights
of the next layer.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._columns import Column, Step
from .._errors import Error
from .._fixed import Floats, Indexes

Matrix = Any


def widened(matrix: Matrix, width: int) -> Matrix:
    """Atoms are added as a model is read, so an earlier matrix may lack the later ones."""
    return sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))


@dataclass(frozen=True, eq=False)
class Affine:
    """A tensor for one row of data. The matrix has a row for each of its elements."""

    matrix: Matrix
    bias: Floats
    shape: tuple[int, ...]
    # Whether no weight of the model has touched it, so that a client may know how it is made.
    is_raw: bool = False

    @property
    def size(self) -> int:
        return len(self.bias)

    @classmethod
    def constant(cls, values: NDArray[Any]) -> "Affine":
        return cls(
            sparse.csr_array((values.size, 1)), values.astype(float).ravel(), values.shape, True
        )

    @classmethod
    def joined(cls, parts: Sequence["Affine"]) -> "Affine":
        width = max(each.matrix.shape[1] for each in parts)
        matrix = sparse.vstack([widened(each.matrix, width) for each in parts], format="csr")
        bias = np.concatenate([each.bias for each in parts])
        return cls(matrix, bias, (1, len(bias)), all(each.is_raw for each in parts))

    def taken(self, elements: NDArray[Any]) -> "Affine":
        flat = np.asarray(elements, np.intp).ravel()
        return Affine(self.matrix[flat], self.bias[flat], elements.shape, self.is_raw)

    def broadcast(self, shape: tuple[int, ...]) -> "Affine":
        return self.taken(np.broadcast_to(np.arange(self.size).reshape(self.shape), shape))

    def mapped(self, weights: Matrix, shape: tuple[int, ...]) -> "Affine":
        weights = sparse.csr_array(weights, dtype=float)
        return Affine(weights @ self.matrix, weights @ self.bias, shape)

    def scaled(self, gain: Any, offset: Any = 0) -> "Affine":
        shape = np.broadcast_shapes(self.shape, np.shape(gain), np.shape(offset))
        gains, offsets = (np.broadcast_to(each, shape).ravel() for each in (gain, offset))
        result = self.broadcast(shape).mapped(sparse.diags_array(gains.astype(float)), shape)
        return replace(result, bias=result.bias + offsets, is_raw=self.is_raw)

    def plus(self, other: "Affine") -> "Affine":
        shape = np.broadcast_shapes(self.shape, other.shape)
        identity = sparse.eye_array(math.prod(shape))
        both = Affine.joined([self.broadcast(shape), other.broadcast(shape)])
        return both.mapped(sparse.hstack([identity, identity]), shape)

    def single_atoms(self) -> tuple[Indexes, Floats] | None:
        """Each element's atom and its gain, if each has just one and that gain is positive."""
        if (np.diff(self.matrix.indptr) != 1).any() or (self.matrix.data <= 0).any():
            return None
        return self.matrix.indices.astype(np.intp), self.matrix.data


@dataclass(frozen=True)
class Curve:
    """A function of each element. It takes any array that broadcasts to the tensor's shape."""

    function: Callable[[Floats], Floats]
    names: tuple[str, ...] = ()
    # It is constant outside these ends.
    lo: float = -math.inf
    hi: float = math.inf
    # If there is a step, it first rounds its argument to `lo` plus a multiple of that.
    step: float = 0
    # The slope and the intercept, if it is otherwise a straight line.
    line: tuple[float, float] | None = None


IDENTITY = Curve(lambda values: values, line=(1, 0))


@dataclass(frozen=True, eq=False)
class Activation:
    inputs: Affine
    curve: Curve

    @property
    def size(self) -> int:
        return self.inputs.size


@dataclass(frozen=True, eq=False)
class Maximum:
    """Each unit is the largest in its window of an activation's units, which share one scale."""

    inputs: Affine
    windows: Indexes

    @property
    def size(self) -> int:
        return len(self.windows)


@dataclass(frozen=True, eq=False)
class Forest:
    """Adds up a leaf of each tree. The nodes of all the trees are in the same arrays."""

    inputs: Affine
    roots: Indexes
    # A node goes low if this input is at most its threshold. A leaf leads to itself.
    columns: Indexes
    thresholds: Floats
    low: Indexes
    high: Indexes
    missing_goes_low: NDArray[np.bool_]
    # A row for each node, and a column for each unit.
    leaves: Floats
    base: Floats
    # Inputs are rounded to this type first.
    precision: type[np.floating[Any]]

    @property
    def size(self) -> int:
        return len(self.base)


Layer = Activation | Maximum | Forest
# How scores become probabilities. With "shares", they already are.
Link = Literal["logistic", "softmax", "shares"]


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a model predicts from. A classifier of two classes may have a single score."""

    scores: Affine
    classifies: bool
    link: Link | None = None
    labels: tuple[Any, ...] | None = None


@dataclass
class Graph:
    # For each atom, what it belongs to.
    owners: list[Column | Layer] = field(default_factory=list)
    # The atoms of columns that the model has no use for, whatever it is trained on.
    spent: set[int] = field(default_factory=set)

    def _add(self, owners: Sequence[Column | Layer], shape: tuple[int, ...]) -> Affine:
        first, count = len(self.owners), len(owners)
        self.owners += owners
        matrix = sparse.eye_array(count, first + count, k=first, format="csr")
        return Affine(matrix, np.zeros(count), shape, isinstance(owners[0], Column))

    def add_columns(self, columns: Sequence[Column]) -> Affine:
        return self._add(columns, (1, len(columns)))

    def add_layer(self, layer: Layer, shape: tuple[int, ...]) -> Affine:
        return self._add([layer] * layer.size, shape)

    def drop(self, value: Affine) -> None:
        self.spent.update(value.matrix.indices.tolist())

    def columns_of(self, value: Affine, step_name: str) -> list[Column]:
        """Its elements, for a step of the client's to go on from."""
        single = value.single_atoms()
        if not value.is_raw or not single:
            raise Error(
                f"cannot convert {step_name} here: it runs on the client, so it must come before "
                "any step that mixes columns"
            )
        self.drop(value)
        columns = []
        for atom, gain, offset in zip(*single, value.bias, strict=True):
            column = self.owners[atom]
            assert isinstance(column, Column)
            is_scaled = (gain, offset) != (1, 0)
            columns.append(after(column, ["scale", gain, offset]) if is_scaled else column)
        return columns


def after(column: Column, *steps: Step, label: str = "", is_whole: bool = False) -> Column:
    label = f"{column.label} {label}".strip()
    return Column(column.source, (*column.steps, *steps), label, is_whole)
