"""Follows the steps that stand before a model in a pipeline."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import compose, decomposition, impute, pipeline, preprocessing, random_projection
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectorMixin

from .._columns import Column, Step, plain
from .._errors import Error
from .._models.graph import Affine, Graph, after

_PROJECTIONS = (
    decomposition.PCA,
    decomposition.IncrementalPCA,
    decomposition.TruncatedSVD,
    decomposition.FastICA,
    decomposition.FactorAnalysis,
    random_projection.BaseRandomProjection,
    LinearDiscriminantAnalysis,
)
_ENCODERS = preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder, preprocessing.TargetEncoder
_FUNCTIONS: dict[Callable[..., Any], str] = {np.log: "log", np.log1p: "log1p", np.sqrt: "sqrt"}


def unwrapped(model: Any) -> Any:
    """What a search has found, or what has been frozen."""
    if type(model).__name__ == "FrozenEstimator":
        return unwrapped(model.estimator)
    return unwrapped(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def dense(values: Any) -> Any:
    return values.toarray() if sparse.issparse(values) else np.asarray(values)


def transformed(step: Any, value: Affine, graph: Graph) -> Affine:
    step = unwrapped(step)
    match step:
        case None | "passthrough":
            return value
        case pipeline.Pipeline():
            for _, each in step.steps:
                value = transformed(each, value, graph)
            return value
        case compose.ColumnTransformer():
            return Affine.joined(list(_parts(step, value, graph)))
        case pipeline.FeatureUnion():
            weights = step.transformer_weights or {}
            return Affine.joined(
                [
                    transformed(each, value, graph).scaled(weights.get(name, 1))
                    for name, each in step.transformer_list
                    if each != "drop"
                ]
            )
        case SelectorMixin():
            return value.taken(step.get_support(indices=True)[None])
        case preprocessing.FunctionTransformer() if step.func is None:
            return value
        case preprocessing.StandardScaler():
            return _standardised(value, step.mean_ if step.with_mean else 0, step.scale_)
        case preprocessing.RobustScaler():
            return _standardised(value, step.center_ if step.with_centering else 0, step.scale_)
        case preprocessing.MinMaxScaler():
            return _clipped(step, value.scaled(step.scale_, step.min_), step.feature_range, graph)
        case preprocessing.MaxAbsScaler():
            return _clipped(step, value.scaled(1 / step.scale_), (-1, 1), graph)
        case preprocessing.PowerTransformer():
            powers = [[step.method, float(each)] for each in step.lambdas_]
            value = _each(step, value, graph, lambda i, column: [after(column, powers[i])])
            return transformed(step._scaler, value, graph) if step.standardize else value
        case impute.SimpleImputer():
            filled = _each(step, value, graph, lambda i, column: _filled(step, i, column))
            if step.indicator_ is None or not len(step.indicator_.features_):
                return filled
            return Affine.joined([filled, transformed(step.indicator_, value, graph)])
    if isinstance(step, _PROJECTIONS):
        points = dense(step.transform(np.vstack([np.zeros(value.size), np.eye(value.size)])))
        return value.mapped((points[1:] - points[0]).T, (1, points.shape[1])).scaled(1, points[0])
    return _each(step, value, graph, _column_step(step))


def _standardised(value: Affine, centre: Any, scale: Any) -> Affine:
    gain = 1 if scale is None else 1 / scale.astype(float)
    return value.scaled(gain, -centre * gain)


def with_gaps(value: Affine, key: Any, graph: Graph) -> Affine:
    """Makes the client treat the key as a missing value. A centred column has it only by chance."""
    parts = [value.taken(np.array([[i]])) for i in range(value.size)]
    for i, part in enumerate(parts):
        if part.is_raw and not part.bias.any():
            (column,) = graph.columns_of(part, "XGBoost's 'missing'")
            parts[i] = graph.add_columns(
                [after(column, ["fill", key, None], is_whole=column.is_whole)]
            )
    return Affine.joined(parts)


def _parts(step: Any, value: Affine, graph: Graph) -> Iterator[Affine]:
    weights = step.transformer_weights or {}
    for name, each, _ in step.transformers_:
        if not len(places := step._transformer_to_input_indices[name]):
            continue
        part = value.taken(np.array([places]))
        if each == "drop":
            graph.drop(part)
        else:
            yield transformed(each, part, graph).scaled(weights.get(name, 1))


def _each(
    step: Any, value: Affine, graph: Graph, make: Callable[[int, Column], list[Column]]
) -> Affine:
    columns = graph.columns_of(value, type(step).__name__)
    return graph.add_columns([new for i, each in enumerate(columns) for new in make(i, each)])


def _clipped(step: Any, value: Affine, ends: tuple[float, float], graph: Graph) -> Affine:
    if not getattr(step, "clip", False):
        return value
    return _each(step, value, graph, lambda _, column: [after(column, ["clip", *map(float, ends)])])


def _missing(step: Any) -> Any:
    value = step.missing_values
    return plain(value) if isinstance(value, int | float | str | np.generic) else None


def _filled(step: Any, index: int, column: Column) -> list[Column]:
    # It drops a column that had no value at all.
    if (value := plain(step.statistics_[index])) is None:
        return []
    return [after(column, ["fill", _missing(step), value])]


def _column_step(step: Any) -> Callable[[int, Column], list[Column]]:
    match step:
        case impute.MissingIndicator():
            test = ["equals", _missing(step)]
            return lambda i, column: (
                [after(column, test, label="missing", is_whole=True)] if i in step.features_ else []
            )
        case preprocessing.Binarizer():
            return lambda _, column: [
                after(column, ["above", float(step.threshold)], is_whole=True)
            ]
        case preprocessing.KBinsDiscretizer():
            return lambda i, column: _binned(step, i, column)
        case preprocessing.QuantileTransformer():
            last: list[Step] = [["probit"]] * (step.output_distribution == "normal")
            return lambda i, column: [
                after(column, ["rank", step.quantiles_[:, i].tolist()], *last)
            ]
        case preprocessing.FunctionTransformer() if step.func in _FUNCTIONS:
            return lambda _, column: [after(column, [_FUNCTIONS[step.func]])]
    if isinstance(step, _ENCODERS):
        return lambda i, column: _encoded(step, i, column)
    raise Error(
        f"cannot convert the step {step}: it is none of the scalers, imputers, encoders, selectors "
        "or projections that lutc knows; apply it to the data first"
    )


def _binned(step: Any, index: int, column: Column) -> list[Column]:
    column = after(column, ["bin", step.bin_edges_[index][1:-1].tolist()], is_whole=True)
    if step.encode == "ordinal":
        return [column]
    bins = range(step.n_bins_[index])
    return [after(column, ["equals", each], label=f"bin {each}", is_whole=True) for each in bins]


def _encoded(step: Any, index: int, column: Column) -> list[Column]:
    """Learns what the encoder does, by showing it each category and then a stranger."""
    step = copy.copy(step)
    vars(step).pop("feature_names_in_", None)
    known = step.categories_[index]
    categories = [plain(each) for each in known]
    stranger = "\0" if known.dtype.kind in "OU" else np.nanmax(np.append(known, 0)) + 1
    rows = np.tile(np.array([each[0] for each in step.categories_], object), (len(known) + 1, 1))
    rows[:, index] = [*known, stranger]
    if all(each.dtype.kind in "biuf" for each in step.categories_):
        rows = rows.astype(float)
    is_strict = getattr(step, "handle_unknown", None) == "error"
    stems = [f"{i}:" for i in range(rows.shape[1])]
    codes = dense(step.transform(rows[:-1] if is_strict else rows)).astype(float)

    columns, check = [], [["known", categories]] * is_strict
    for name, values in zip(step.get_feature_names_out(stems), codes.T, strict=True):
        stem, _, label = name.partition(":")
        if int(stem) != index:
            continue
        otherwise = 0 if is_strict else plain(values[-1])
        pairs = [[key, plain(each)] for key, each in zip(categories, values, strict=False)]
        lookup = ["lookup", [pair for pair in pairs if pair[1] != otherwise], otherwise]
        is_whole = not (values % 1 > 0).any()
        columns.append(after(column, *check, lookup, label=label.lstrip("_"), is_whole=is_whole))
        check = []
    return columns
