import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.validation import check_is_fitted

from .._errors import Error, UsageError
from .._values import Value
from ._features import describe_features
from ._fixed import Body, Feature
from ._linear import linear_body
from ._trees import classifier_body, regressor_body

_TREES = (DecisionTreeClassifier, DecisionTreeRegressor)
_FORESTS = (
    RandomForestClassifier,
    RandomForestRegressor,
    ExtraTreesClassifier,
    ExtraTreesRegressor,
)


def _as_rows(rows: ArrayLike, count: int, names: list[str] | None) -> NDArray[np.float64]:
    columns = getattr(rows, "columns", None)
    if names and columns is not None and list(columns) != names:
        raise Error(f"the columns must be those that the model was fitted on, in order: {names}")
    array = np.asarray(rows, dtype=np.float64)
    if array.ndim != 2 or array.shape[1] != count or len(array) == 0:
        raise Error(f"the rows have the shape {array.shape}, but the model needs (rows, {count})")
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise Error(f"the value at [{row}, {column}] is {array[row, column]}, not a finite number")
    return array


@dataclass(frozen=True)
class ConvertedModel:
    """A program with a parameter for each feature that the model reads, in the data's own units."""

    source: str
    # What a classifier's result is an index of; None for a regressor.
    classes: NDArray[Any] | None
    # The most that rounding the model's constants can move a prediction or a class's score.
    max_error: float
    _features: list[Feature]
    _used: list[int]
    _columns: list[str] | None

    def rounded(self, rows: ArrayLike, *, clip: bool = False) -> NDArray[np.float64]:
        """The rows as the program sees them. `clip` brings values into their types' ranges."""
        array = _as_rows(rows, len(self._features), self._columns)
        steps, lo, hi = np.array([(f.step, f.lo, f.hi) for f in self._features], dtype=float).T
        array = np.floor(array / steps + 0.5) * steps
        return np.asarray(np.clip(array, lo, hi)) if clip else array

    def inputs(self, rows: ArrayLike, *, clip: bool = False) -> dict[str, NDArray[np.float64]]:
        """The rows, for `Program.run` or `Client.encrypt`."""
        array = self.rounded(rows, clip=clip)
        return {self._features[i].name: array[:, i] for i in self._used}

    def predictions(self, results: Value) -> NDArray[Any]:
        """The program's results, as the model's `predict` would give them."""
        return np.asarray(results, float) if self.classes is None else self.classes[results]


def _linear(model: Any, features: list[Feature], samples: NDArray[np.float64], bits: int) -> Body:
    weights = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    weights = np.atleast_2d(weights).astype(float)
    biases = np.broadcast_to(np.asarray(model.intercept_, float), len(weights))
    classifies = is_classifier(model)
    if len(weights) > 1 and not classifies:
        raise Error("cannot convert a model with several outputs; fit one for each")

    # Some models have coefficients, but pass the sum through a link function or a vote.
    gains, offsets = np.array([(f.gain, f.offset) for f in features], dtype=float).T
    scaled = samples * gains + offsets
    scores = scaled @ weights.T + biases
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        theirs = np.asarray((model.decision_function if classifies else model.predict)(scaled))
        has_one_label = not classifies or model.predict(scaled).ndim == 1
    # SVC has a score for each pair of classes.
    votes = hasattr(model, "decision_function_shape") and len(weights) > 1
    is_plain = has_one_label and not votes and theirs.size == scores.size
    tolerance = 1e-4 * np.abs(scores).max()
    if not is_plain or not np.allclose(theirs.reshape(scores.shape), scores, 0, tolerance):
        raise Error(f"cannot convert {type(model).__name__}: it does not predict by weighted sums")
    return linear_body(weights, biases, features, bits, classifies=classifies)


def _body(model: Any, features: list[Feature], samples: NDArray[np.float64], bits: int) -> Body:
    if isinstance(model, _TREES + _FORESTS):
        if model.n_outputs_ > 1:
            raise Error("cannot convert a model with several outputs; fit one for each")
        trees = [each.tree_ for each in getattr(model, "estimators_", [model])]
        return (classifier_body if is_classifier(model) else regressor_body)(trees, features, bits)
    if hasattr(model, "coef_") and hasattr(model, "intercept_"):
        return _linear(model, features, samples, bits)
    raise Error(
        f"cannot convert {type(model).__name__}; it must be a decision tree, a random forest, "
        "extra trees or a linear model"
    )


def convert(
    model: Any, samples: ArrayLike, *, input_bits: int = 8, weight_bits: int = 8
) -> ConvertedModel:
    """Converts a fitted model, or a pipeline of scalers that ends in one.

    `samples` are rows that span each feature's range, such as the training data. A feature is
    rounded to about `input_bits` bits across that range, and weights and leaves to `weight_bits`.
    """
    if not (1 <= input_bits <= 32 and 1 <= weight_bits <= 32):
        raise UsageError("'input_bits' and 'weight_bits' must be from 1 to 32")
    steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    *scalers, last = steps = [step for step in steps if step not in (None, "passthrough")]
    try:
        for step in steps:
            check_is_fitted(step)
    except (NotFittedError, TypeError):
        raise Error(f"{type(step).__name__} is not a fitted scikit-learn model") from None

    columns = list(getattr(steps[0], "feature_names_in_", [])) or None
    rows = _as_rows(samples, steps[0].n_features_in_, columns)
    features = describe_features(rows, columns, scalers, input_bits)
    body = _body(last, features, rows, weight_bits)
    if not body.used:
        raise Error("the model gives one result for every input, so there is nothing to compute")

    classes = np.asarray(last.classes_) if is_classifier(last) else None
    lines = [f"// Converted from scikit-learn's {type(last).__name__}."]
    if classes is not None:
        lines.append(f"// The result is an index of {classes.tolist()!r}.")
    used = sorted(body.used)
    lines += ["fn main(", *(f"    {features[i].name}: {features[i].type}," for i in used)]
    lines += [f") -> {body.result} {{", *("    " + line for line in body.lines), "}", ""]
    return ConvertedModel("\n".join(lines), classes, float(body.max_error), features, used, columns)
