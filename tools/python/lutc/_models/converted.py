import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._columns import Cells
from .._compiler import Option, run_compiler
from .._errors import CompileError, Error
from .._fixed import Floats
from .._native import StrPath
from .._preprocessor import Preprocessor
from .._program import Program, compile
from .._scratch import Scratch
from .._values import Value
from .cuts import Cuts
from .record import Record
from .source import Source, array_text

_SOURCE_FILE, _WEIGHTS_FILE = "model.lut", "weights.json"


@dataclass(frozen=True)
class Branches:
    """What it takes to round a row without changing its way through any tree."""

    # Gives the trees' inputs by the model's own arithmetic, whose last bit can decide a branch.
    tree_inputs: Callable[[list[Cells]], NDArray[Any]]
    # For each of those inputs, its feature and its cuts.
    cuts: dict[int, tuple[int, Cuts]]


@dataclass(frozen=True)
class ConvertedModel:
    """A model as a program, with what conversion has measured. It holds the model's weights."""

    # The share of trial rows that get the model's class, or numbers within `tolerance` of its own.
    agreement: float
    # How far a number, or a class's score, is off at most: for the share of those rows that was
    # asked to agree, and for any row at all.
    error: float
    max_error: float
    _source: Source = field(repr=False)
    _record: Record = field(repr=False)
    _branches: Branches | None = field(repr=False)

    @property
    def source(self) -> str:
        """The program, with its weights written out, so that it needs no other file."""
        return self._source.text(stands_alone=True)

    @property
    def tolerance(self) -> float | None:
        """How far a number may be off, and still agree. None for a class."""
        return self._record.tolerance

    @property
    def preprocessor(self) -> Preprocessor:
        return self._record.preprocessor

    @property
    def classes(self) -> NDArray[Any] | None:
        """A classifier's labels, in the order of its results; None for a regressor."""
        return self.preprocessor.classes

    @property
    def widths(self) -> dict[str, int]:
        """The bits of precision of each thing that is rounded."""
        return dict(self._record.widths)

    @property
    def weights(self) -> dict[str, Floats]:
        """The values of the public parameters, with `weights="public"`."""
        return dict(self._source.weights)

    def inputs(self, rows: Any, *, clip: bool = False) -> dict[str, NDArray[Any]]:
        """As the preprocessor's, but no value is rounded across a tree's threshold."""
        return self.preprocessor._parameters(self._features(rows, clip))

    def predictions(self, results: Value) -> NDArray[Any]:
        """Results, as the model's `predict`, `predict_proba` or `decision_function` has them."""
        return self.preprocessor.predictions(results)

    def _features(self, rows: Any, clip: bool) -> Floats:
        preprocessor = self.preprocessor
        table = preprocessor._table(rows)
        values = preprocessor._rounded(preprocessor._values(table), clip=False)
        if self._branches:
            seen = self._branches.tree_inputs(table)
            for column, (feature, cuts) in self._branches.cuts.items():
                values[:, feature] = cuts.kept_between(values[:, feature], seen[:, column])
        return preprocessor._clipped(values) if clip else values

    def rounded(self, rows: Any, *, clip: bool = False) -> NDArray[Any]:
        """The rows as the program sees them. Columns that a client's step changes stay as given."""
        layout, features = self.preprocessor.layout, self.preprocessor.features
        given = self.preprocessor._table(rows)
        table = list(given)
        for each, values in zip(features, self._features(rows, clip).T, strict=True):
            if not each.column.steps:
                # Scalers compute in float32 for such rows, so trees must be given the same.
                is_single = self._branches and given[each.column.source].dtype == np.float32
                table[each.column.source] = values.astype(np.float32 if is_single else float)
        if self._branches:
            # Beside a threshold, a step may stand for values on the other side of its own.
            before, after = map(self._branches.tree_inputs, (given, table))
            for column, (feature, cuts) in self._branches.cuts.items():
                differs = cuts.rank(before[:, column]) != cuts.rank(after[:, column])
                source = features[feature].column.source
                table[source] = np.where(differs, given[source], table[source])
        return np.column_stack(table).reshape(-1, *layout.shape)

    def compile(self, **options: Option) -> Program:
        """Takes the options of `lutc.compile`."""
        return compile(self._source.text(stands_alone=False), files=self._source.files(), **options)

    def save(self, folder: StrPath, *, force: bool = False) -> None:
        """Writes `model.lut` and the files that it loads, the client's `preprocessor.json`, and
        what `like=` needs. Only `force` replaces the files of another model."""
        files = {_SOURCE_FILE: self._source.text(stands_alone=False)}
        files |= self._source.files() | self._record.files()
        if weights := self._source.weights.items():
            members = (f"{json.dumps(name)}: {array_text(values)}" for name, values in weights)
            files[_WEIGHTS_FILE] = "{" + ",\n".join(members) + "}\n"
        paths = {Path(folder) / name: text.encode() for name, text in files.items()}
        try:
            for path, content in paths.items():
                if not force and path.exists() and path.read_bytes() != content:
                    raise Error(
                        f"{path} exists; choose another folder, or set 'force' to replace it"
                    )
            Path(folder).mkdir(parents=True, exist_ok=True)
            for path, content in paths.items():
                path.write_bytes(content)
        except OSError as error:
            raise Error(f"cannot save the model in {folder}: {error.strerror}") from None

    @cached_property
    def predicted_seconds(self) -> float:
        """What the compiler predicts for one row on one thread."""
        scratch = Scratch()
        self.save(scratch.path)
        arguments = ["report", _SOURCE_FILE, "--threads=1", "--format=json"]
        report = json.loads(run_compiler(arguments, folder=scratch.path, kind=CompileError))
        return float(report["predicted_seconds"])

    def report(self) -> str:
        """The agreement, the error, the predicted time and the widths, as text."""
        same = "the same class" if self.tolerance is None else f"within {self.tolerance:.3g}"
        subject = "a class's score" if self.tolerance is None else "a result"
        widths = ", ".join(f"{knob} {bits}" for knob, bits in self.widths.items())
        return (
            f"agreement: {self.agreement:.2%} of trial rows get {same}\n"
            f"error: {subject} is nearly always off by under {self.error:.3g}, "
            f"and never by over {self.max_error:.3g}\n"
            f"predicted time: {self.predicted_seconds:.3g} s a row, on one thread\n"
            f"bits: {widths}"
        )
