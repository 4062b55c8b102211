import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .._columns import Cells, Column, Layout, names_of, plain
from .._errors import Error
from .._models.conversion import convert_model
from .._models.converted import ConvertedModel
from .._models.graph import Graph
from .._models.options import Options
from .._models.original import Answers, Original
from ..onnx._reader import read
from ._export import INPUT, export, is_from
from ._steps import dense, transformed, unwrapped, with_gaps


def _steps_of(model: Any) -> list[Any]:
    model = unwrapped(model)
    if isinstance(model, Pipeline):
        return [each for _, step in model.steps for each in _steps_of(step)]
    if model is None or isinstance(model, str) and model == "passthrough":
        return []
    try:
        check_is_fitted(model)
    except (NotFittedError, TypeError):
        raise Error(f"{type(model).__name__} is not a fitted scikit-learn model") from None
    return [model]


@contextmanager
def _quietly() -> Iterator[None]:
    """Steps are shown made-up rows, without names and with unknown categories."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", UserWarning)
        yield


@dataclass(frozen=True)
class _Steps:
    """Runs the steps before the model."""

    steps: list[Any]
    # Those that it was fitted on.
    names: tuple[str, ...] | None
    takes_sparse_rows: bool

    def __call__(self, table: list[Cells]) -> Any:
        rows: Any
        if self.names and any(hasattr(each, "transformers_") for each in self.steps):
            # A `ColumnTransformer` that picks columns by name takes only a frame.
            import pandas

            rows = pandas.DataFrame(dict(zip(self.names, table, strict=True)))
        elif any(each.dtype.kind not in "biuf" for each in table):
            rows = np.column_stack([each.astype(object) for each in table])
        else:
            rows = np.column_stack(table)
            rows = sparse.csr_matrix(rows) if self.takes_sparse_rows else rows
        with _quietly():
            for step in self.steps:
                rows = step.transform(rows)
        return rows

    def tree_inputs(self, table: list[Cells]) -> NDArray[Any]:
        return np.asarray(dense(self(table)), float)


def _answers(model: Any, steps: _Steps, table: list[Cells]) -> Answers:
    try:
        rows = steps(table)
        rows = rows.astype(float) if getattr(rows, "dtype", None) == np.dtype(object) else rows
        with _quietly():
            predictions = np.asarray(model.predict(rows))
            if not is_classifier(model):
                return Answers(scores=predictions.reshape(-1, 1).astype(float))
            classes = (predictions.reshape(-1, 1) == model.classes_).argmax(axis=1)
            if hasattr(model, "predict_proba"):
                scores = getattr(model, "decision_function", lambda _: None)(rows)
                scores = None if scores is None else scores.reshape(len(classes), -1)
                return Answers(classes, model.predict_proba(rows).astype(float), scores)
            return Answers(classes, scores=model.decision_function(rows).reshape(len(classes), -1))
    except ValueError as error:
        raise Error(f"{type(model).__name__} refuses the samples: {error}") from None


def _fitted_names(first: Any, given: tuple[str, ...] | None) -> tuple[str, ...] | None:
    names = tuple(map(str, getattr(first, "feature_names_in_", ())))
    if is_from(first, "lightgbm"):
        # It makes up names where it had none, and changes the blanks in the others.
        own = {name.replace(" ", "_"): name for name in given or ()}
        names = tuple(own.get(n, n) for i, n in enumerate(names) if n != f"Column_{i}")
    return names if len(names) == first.n_features_in_ else None


def convert(model: Any, samples: Any, **options: Unpack[Options]) -> ConvertedModel:
    """Converts a fitted model, a pipeline that ends in one, or the best model of a search.

    `samples` are rows like those that it will get, such as the training data. They set the range
    of each feature, and the precision that it takes to agree with the model.
    """
    if not (steps := _steps_of(model)):
        raise Error(f"{model!r} is not a fitted scikit-learn model")
    first, last = steps[0], steps[-1]
    count, classifies = first.n_features_in_, is_classifier(last)
    given = names_of(samples)
    names = _fitted_names(first, given)
    layout = Layout((count,), names or (given if given and len(given) == count else None))

    # The caller may fit them again.
    before = _Steps(copy.deepcopy(steps[:-1]), names, sparse.issparse(samples))
    graph = Graph()
    value = graph.add_columns([Column(i) for i in range(count)])
    with _quietly():
        for step in steps[:-1]:
            value = transformed(step, value, graph)
        exported, epsilon = export(last)
    if is_from(last, "xgboost"):
        # It takes what a sparse matrix leaves out to be missing, and any value that it is told.
        is_sparse = sparse.issparse(before([each[:1] for each in layout.split(samples)]))
        for key in {plain(last.missing), 0 if is_sparse else None} - {None}:
            value = with_gaps(value, key, graph)
    outcome, _ = read(exported, graph, {INPUT: value}, classifies=classifies)
    if classifies:
        link = outcome.link if hasattr(last, "predict_proba") else None
        outcome = replace(outcome, link=link, labels=tuple(map(plain, last.classes_)))
    elif outcome.classifies:
        raise Error(f"cannot convert this {type(last).__name__}: it predicts through a sigmoid")

    original = Original(
        type(last).__name__,
        layout,
        graph,
        outcome,
        epsilon,
        lambda table: _answers(last, before, table),
        before.tree_inputs,
    )
    return convert_model(original, samples, options)
