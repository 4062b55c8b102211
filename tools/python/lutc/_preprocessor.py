"""A client's side of a converted model."""

import json
from dataclasses import asdict, dataclass
from operator import index
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._columns import Cells, Column, Layout, whole
from ._errors import Error
from ._fixed import Floats, ends_of, nearest, step_of
from ._native import StrPath
from ._types import Number
from ._values import Value

Output = Literal["class", "probability", "score"]

_FORMAT = "lutc preprocessor 1"


@dataclass(frozen=True)
class Feature:
    """A number that the program takes."""

    name: str
    column: Column
    type: Number
    # The name of the flag that says that it is missing, if it may be.
    flag: str | None = None
    # Whether its step suits only whole numbers. A fraction might be rounded across a threshold.
    is_whole: bool = False


@dataclass(frozen=True)
class Preprocessor:
    """Turns rows of data into a converted model's inputs, and its results into predictions.

    It holds no weight, threshold or leaf, and needs only NumPy.
    """

    layout: Layout
    features: tuple[Feature, ...]
    # The name of the one array that holds all the features, as for an image.
    array: str | None
    output: Output
    labels: tuple[Any, ...] | None

    @property
    def classes(self) -> NDArray[Any] | None:
        """A classifier's labels, in the order of its results."""
        return None if self.labels is None else np.array(self.labels)

    def inputs(self, rows: Any, *, clip: bool = False) -> dict[str, NDArray[Any]]:
        """The rows, for `Client.encrypt`. `clip` brings values into their types' ranges."""
        values = self._values(self._table(rows))
        for feature, column in zip(self.features, values.T, strict=True):
            try:
                whole(column * feature.is_whole)
            except Error as error:
                raise Error(f"{self.layout.describe(feature.column.source)} {error}") from None
        return self._parameters(self._rounded(values, clip))

    def predictions(self, results: Value) -> NDArray[Any]:
        """Results, as the model's `predict`, `predict_proba` or `decision_function` has them."""
        if self.output == "class" and self.classes is not None:
            return np.asarray(self.classes[results])
        values = np.asarray(results, float)
        if self.output == "probability" and len(self.labels or ()) == 2:
            return np.stack([1 - values, values], axis=-1)
        return values

    def _table(self, rows: Any) -> list[Cells]:
        return self.layout.split(rows, {each.column.source for each in self.features})

    def _values(self, table: list[Cells]) -> Floats:
        values = self.layout.values(table, [each.column for each in self.features])
        may_miss = np.array([each.flag is not None for each in self.features])
        refuse_odd_values(values, may_miss, [each.column for each in self.features], self.layout)
        return values

    def _rounded(self, values: Floats, clip: bool) -> Floats:
        values = nearest(values, np.array([step_of(each.type) for each in self.features]))
        return self._clipped(values) if clip else values

    def _clipped(self, values: Floats) -> Floats:
        lo, hi = np.array([ends_of(each.type) for each in self.features]).T
        return np.asarray(np.clip(values, lo, hi))

    def _parameters(self, values: Floats) -> dict[str, NDArray[Any]]:
        if self.array:
            return {self.array: values}
        parameters: dict[str, NDArray[Any]] = {}
        for feature, column in zip(self.features, values.T, strict=True):
            is_missing = np.isnan(column)
            parameters[feature.name] = np.where(is_missing, ends_of(feature.type)[0], column)
            if feature.flag:
                parameters[feature.flag] = is_missing
        return parameters

    def _text(self) -> str:
        fields = {"format": _FORMAT, **asdict(self)}
        features = ",\n".join(json.dumps(each) for each in fields.pop("features"))
        return f'{json.dumps(fields)[:-1]}, "features": [\n{features}\n]}}\n'

    @classmethod
    def load(cls, path: StrPath) -> "Preprocessor":
        """Reads the `preprocessor.json` that a converted model's `save` wrote."""
        try:
            fields = json.loads(Path(path).read_bytes())
            if fields["format"] != _FORMAT:
                raise ValueError(f"its format is {fields['format']!r}, and not {_FORMAT!r}")
            names, labels = fields["layout"]["names"], fields["labels"]
            return cls(
                Layout(tuple(fields["layout"]["shape"]), names and tuple(names)),
                tuple(map(_feature, fields["features"])),
                fields["array"],
                fields["output"],
                labels and tuple(labels),
            )
        except OSError as error:
            raise Error(f"cannot read {path}: {error.strerror}") from None
        except (KeyError, TypeError, ValueError) as error:
            raise Error(f"{path} is not a model's preprocessor.json: {error!r}") from None


def _feature(fields: dict[str, Any]) -> Feature:
    given = fields["column"]
    column = Column(**given | {"source": index(given["source"]), "steps": tuple(given["steps"])})
    parsed: dict[str, Any] = {"column": column, "type": Number(**fields["type"])}
    return Feature(**fields | parsed)


def refuse_odd_values(
    values: Floats, may_miss: NDArray[np.bool_], columns: list[Column], layout: Layout
) -> None:
    is_odd = np.isinf(values) | np.isnan(values) & ~may_miss
    if is_odd.any():
        row, i = np.argwhere(is_odd)[0]
        source = columns[i].source
        place = f"[{row}, {layout.names[source] if layout.names else source!r}]"
        remedy = "; missing values need an imputer, or trees whose samples had some"
        raise Error(
            f"the value at {place} {'becomes' if columns[i].steps else 'is'} {values[row, i]}, "
            f"not a finite number{remedy if np.isnan(values[row, i]) else ''}"
        )
