"""Reads a table's columns, and takes one through the steps that a client does in the clear."""

import math
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error
from ._fixed import Floats

Cells = NDArray[Any]
# A name from `_STEPS` and its arguments, all of them JSON. None stands for a missing value.
Step = list[Any]


@dataclass(frozen=True)
class Column:
    """A number that is made from one column of the data."""

    source: int
    steps: tuple[Step, ...] = ()
    # Tells it from the others of the same source, as a category does in a one-hot code.
    label: str = ""
    # Whether its steps give only whole numbers.
    is_whole: bool = False

    @property
    def is_coded(self) -> bool:
        """Whether it stands for a category, and so has no values between its own."""
        return bool(self.steps) and self.steps[-1][0] in ("equals", "above", "lookup")

    @property
    def makes_gaps(self) -> bool:
        return bool(self.steps) and self.steps[-1][0] == "fill" and self.steps[-1][2] is None

    @property
    def only_fills(self) -> bool:
        """Whether all that it does is to put a number in place of a missing one."""
        match self.steps:
            case [["fill", _, int() | float()]]:
                return True
        return False

    @property
    def ends(self) -> tuple[float, float] | None:
        """Those that its last step keeps it within, if it does."""
        match self.steps[-1] if self.steps else None:
            case ["equals" | "above" | "rank", _]:
                return 0, 1
            case ["clip", lo, hi]:
                return lo, hi
            case ["bin", edges]:
                return 0, len(edges)
            case ["lookup", pairs, otherwise]:
                values = [each for _, each in [*pairs, (None, otherwise)] if each is not None]
                return min(values, default=0), max(values, default=0)
        return None


def plain(cell: Any) -> Any:
    """The cell as JSON has it."""
    cell = cell.item() if isinstance(cell, np.generic) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def numbers(cells: Cells) -> Floats:
    try:
        return cells.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise Error(f"must hold numbers ({error})") from None


def _equal(cells: Cells, key: Any) -> NDArray[np.bool_]:
    return np.array([plain(cell) == key for cell in cells])


def _lookup(cells: Cells, pairs: list[list[Any]], otherwise: float | None) -> Cells:
    table = {key: value for key, value in pairs}
    return numbers(np.array([table.get(plain(cell), otherwise) for cell in cells]))


def _known(cells: Cells, keys: list[Any]) -> Cells:
    if strangers := set(map(plain, cells)) - set(keys):
        raise Error(f"holds {strangers.pop()!r}, but its categories are {keys}")
    return cells


def whole(cells: Cells) -> Floats:
    values = numbers(cells)
    if len(fractions := values[values % 1 > 0]):
        raise Error(
            f"holds {fractions[0]}, but all the model's samples were whole numbers; "
            "convert it again with some that are not"
        )
    return values


def _power(values: Floats, exponent: float) -> Floats:
    logs = np.log(values)
    return np.asarray(np.expm1(exponent * logs) / exponent if exponent else logs)


def _yeo_johnson(values: Floats, exponent: float) -> Floats:
    return np.where(values >= 0, _power(1 + values, exponent), -_power(1 - values, 2 - exponent))


def _rank(values: Floats, quantiles: list[float]) -> Floats:
    """Where quantiles coincide, the middle of their ranks."""
    places, ranks = np.array(quantiles), np.linspace(0, 1, len(quantiles))
    both = np.interp(values, places, ranks) - np.interp(-values, -places[::-1], -ranks[::-1])
    return np.where(values <= places[0], 0, np.where(values >= places[-1], 1, both / 2))


def _probit(values: Floats) -> Floats:
    shares = np.clip(values, 1e-7, 1 - 1e-7)
    return np.array([each if math.isnan(each) else NormalDist().inv_cdf(each) for each in shares])


def _of_numbers(function: Callable[..., Any]) -> Callable[..., Cells]:
    return lambda cells, *arguments: np.asarray(function(numbers(cells), *arguments))


_STEPS: dict[str, Callable[..., Cells]] = {
    "fill": lambda cells, key, value: np.where(_equal(cells, key), value, cells.astype(object)),
    "equals": _equal,
    "known": _known,
    "whole": whole,
    "lookup": _lookup,
    "scale": _of_numbers(lambda values, gain, offset: values * gain + offset),
    "clip": _of_numbers(np.clip),
    "round": _of_numbers(np.rint),
    "above": _of_numbers(np.greater),
    "bin": _of_numbers(lambda values, edges: np.searchsorted(edges, values, "right") + 0 * values),
    "log": _of_numbers(np.log),
    "log1p": _of_numbers(np.log1p),
    "sqrt": _of_numbers(np.sqrt),
    "box-cox": _of_numbers(_power),
    "yeo-johnson": _of_numbers(_yeo_johnson),
    "rank": _of_numbers(_rank),
    "probit": _of_numbers(_probit),
}


@dataclass(frozen=True)
class Layout:
    """What a row of the data looks like."""

    shape: tuple[int, ...]
    names: tuple[str, ...] | None

    def describe(self, source: int) -> str:
        return f"the column {self.names[source]!r}" if self.names else f"column {source}"

    def split(self, rows: Any, needed: Container[int] | None = None) -> list[Cells]:
        """The columns of an array, of a data frame, or of a mapping from names to columns. Named
        ones that are not `needed` may be left out."""
        if self.names and (given := names_of(rows)):
            for i, name in enumerate(self.names):
                if name not in given and (needed is None or i in needed):
                    raise Error(f"the rows lack the column {name!r}; they have {list(given)}")
            found = {name: _cells(rows[name]) for name in self.names if name in given}
            blank = np.full(next(iter(found.values())).shape, np.nan)
            columns = [found.get(name, blank) for name in self.names]
            if len({each.shape for each in columns}) > 1 or columns[0].ndim != 1:
                raise Error("each column must be a list, and all of one length")
            shape: tuple[int, ...] = (len(columns[0]), *self.shape)
        else:
            array = _cells(rows)
            shape = array.shape
            # Axes of length 1 are easily forgotten, as the channel of a grey image is.
            kept = [[size for size in each if size != 1] for each in (shape[1:], self.shape)]
            if len(shape) < 2 or kept[0] != kept[1]:
                wanted = ", ".join(map(str, self.shape))
                raise Error(
                    f"the rows have the shape {shape}, but the model needs (rows, {wanted})"
                )
            columns = list(array.reshape(shape[0], math.prod(self.shape)).T)
        if shape[0] == 0:
            raise Error("there are no rows")
        return columns

    def values(self, table: list[Cells], columns: list[Column]) -> Floats:
        """A row of numbers for each row of the table. NaN is a missing value."""
        values = np.empty((len(table[0]), len(columns)))
        for i, column in enumerate(columns):
            cells = table[column.source]
            try:
                with np.errstate(all="ignore"):
                    for name, *arguments in column.steps:
                        cells = _STEPS[name](cells, *arguments)
                values[:, i] = numbers(cells)
            except Error as error:
                raise Error(f"{self.describe(column.source)} {error}") from None
        return values


def names_of(rows: Any) -> tuple[str, ...] | None:
    names = tuple(rows if isinstance(rows, Mapping) else getattr(rows, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def _cells(data: Any) -> Cells:
    if hasattr(data, "toarray"):
        return np.asarray(data.toarray())
    # pandas has marks of its own for a missing value. To an encoder, None is another category.
    if hasattr(data, "isna") and data.isna().to_numpy().any():
        cells = data.to_numpy(object)
        return np.where(data.isna() & ~np.vectorize(lambda c: c is None)(cells), np.nan, cells)
    # Left to choose a type for a list, NumPy would turn numbers beside text into text.
    return np.array(data, object) if isinstance(data, list | tuple) else np.asarray(data)
