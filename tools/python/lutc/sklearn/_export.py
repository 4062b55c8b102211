"""Turns the last step of a pipeline into ONNX."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from sklearn import ensemble, neural_network, tree
from sklearn.base import is_classifier

from .._errors import Error
from ._boosters import lightgbm_splits, plain_lightgbm, plain_xgboost
from ._steps import dense

INPUT = "X"

_HISTOGRAMS = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
_MEANS = tree.DecisionTreeRegressor, ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor
_VOTES = tree.DecisionTreeClassifier, ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier
_BOOSTING = ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor
_ACTIVATIONS = {"relu": "Relu", "tanh": "Tanh", "logistic": "Sigmoid", "exp": "Exp"}


def is_from(model: Any, *libraries: str) -> bool:
    return any(each.__module__.partition(".")[0] in libraries for each in type(model).__mro__)


def export(model: Any) -> tuple[onnx.ModelProto, float]:
    """With the relative error of the numbers in it, or of the model's own arithmetic."""
    if getattr(model, "n_outputs_", 1) > 1 and not isinstance(model, neural_network.MLPClassifier):
        raise Error("cannot convert a model with several outputs; fit one for each")
    if isinstance(model, neural_network.MLPClassifier | neural_network.MLPRegressor):
        return _network(model), float(np.finfo(model.coefs_[0].dtype).eps)
    is_boosted = is_from(model, "xgboost", "lightgbm")
    if hasattr(model, "coef_") and hasattr(model, "intercept_") and not is_boosted:
        dtype = np.result_type(model.coef_.dtype, np.float32)
        return _linear(model), float(np.finfo(dtype).eps)
    if not is_boosted and not isinstance(model, _MEANS + _VOTES + _BOOSTING + _HISTOGRAMS):
        raise Error(
            f"cannot convert {type(model).__name__}; it must be a decision tree, a forest, "
            "gradient boosting, a linear model or an MLP"
        )
    try:
        exported = _trees(model)
    except (RuntimeError, ValueError, NotImplementedError, KeyError) as error:
        raise Error(f"cannot convert this {type(model).__name__}: {error}") from None
    return exported, float(np.finfo(np.float64 if isinstance(model, _MEANS) else np.float32).eps)


def _layers(layers: list[tuple[Any, Any, str | None]]) -> onnx.ModelProto:
    """Each has weights, biases and an activation. skl2onnx would round these to float32, and knows
    only the models and link functions on its list."""
    nodes, constants, value = [], [], INPUT
    for i, (weights, biases, activation) in enumerate(layers):
        arrays = {f"weights{i}": weights, f"biases{i}": biases}
        constants += [numpy_helper.from_array(np.array(v, float), k) for k, v in arrays.items()]
        nodes.append(helper.make_node("Gemm", [value, *arrays], [value := f"sums{i}"]))
        if activation:
            nodes.append(helper.make_node(activation, [value], [value := f"values{i}"]))
    first, last = ([helper.make_empty_tensor_value_info(name)] for name in (INPUT, value))
    return helper.make_model(helper.make_graph(nodes, "model", first, last, constants))


def _network(model: Any) -> onnx.ModelProto:
    if model.n_outputs_ > 1 and model.out_activation_ != "softmax":
        raise Error("cannot convert a model with several outputs; fit one for each")
    last = None if is_classifier(model) else _ACTIVATIONS.get(model.out_activation_)
    activations = [_ACTIVATIONS.get(model.activation)] * (len(model.coefs_) - 1) + [last]
    return _layers(list(zip(model.coefs_, model.intercepts_, activations, strict=True)))


def _linear(model: Any) -> onnx.ModelProto:
    weights = np.atleast_2d(dense(model.coef_))
    biases = np.broadcast_to(model.intercept_, len(weights))
    origin = np.zeros((1, weights.shape[1]))
    prediction = np.asarray(model.predict(origin))
    if prediction.size > 1:
        raise Error("cannot convert a model with several outputs; fit one for each")
    # SVC has a score for each pair of classes.
    if hasattr(model, "decision_function_shape") and len(weights) > 1:
        raise Error(f"cannot convert {type(model).__name__}: it votes, not by weighted sums alone")
    # exp(b) exceeds b by at least 1, so this tells a generalised linear model's link.
    is_logarithmic = (
        not is_classifier(model) and prediction.item() - biases[0] > 0.5 + abs(biases[0]) * 1e-5
    )
    return _layers([(weights.T, biases, "Exp" if is_logarithmic else None)])


def _trees(model: Any) -> onnx.ModelProto:
    # These are slow to import.
    import onnxmltools
    import skl2onnx
    from onnxmltools.convert.common.data_types import FloatTensorType

    count = model.n_features_in_
    types = [(INPUT, FloatTensorType([None, count]))]
    exported: onnx.ModelProto
    if is_from(model, "xgboost"):
        exported = onnxmltools.convert_xgboost(plain_xgboost(model), initial_types=types)
        return exported
    if is_from(model, "lightgbm"):
        dump = model.booster_.dump_model()
        model = plain_lightgbm(model, dump)
        exported = onnxmltools.convert_lightgbm(model, initial_types=types, zipmap=False)
        splits = [(each["split_feature"], each["threshold"]) for each in lightgbm_splits(dump)]
        return _with_thresholds(exported, splits)

    model = copy.copy(model)
    if is_classifier(model):
        # Labels play no part, and skl2onnx takes only some types of them.
        model.classes_ = np.arange(len(model.classes_))
    options = {"zipmap": False} if is_classifier(model) else None
    exported = skl2onnx.to_onnx(model, np.zeros((1, count), np.float32), options=options)
    if isinstance(model, _BOOSTING):
        return exported
    if not isinstance(model, _HISTOGRAMS):
        return _with_details(exported, [e.tree_ for e in getattr(model, "estimators_", [model])])
    if model.is_categorical_ is not None:
        raise ValueError("it has categorical splits; one-hot encode those columns and fit again")
    if model.loss in ("poisson", "gamma"):
        (output,) = exported.graph.output
        exported.graph.node.append(helper.make_node("Exp", [output.name], ["mean"]))
        output.name = "mean"
    nodes = np.concatenate([each.nodes for trees in model._predictors for each in trees])
    return _with_thresholds(
        exported, nodes[nodes["is_leaf"] == 0][["feature_idx", "num_threshold"]].tolist()
    )


def _ensemble(model: onnx.ModelProto) -> tuple[onnx.NodeProto, dict[str, onnx.AttributeProto]]:
    (node,) = [each for each in model.graph.node if each.op_type.startswith("TreeEnsemble")]
    return node, {each.name: each for each in node.attribute}


def _add_doubles(node: onnx.NodeProto, name: str, values: Any) -> None:
    tensor = numpy_helper.from_array(np.array(values, float))
    node.attribute.append(helper.make_attribute(f"{name}_as_tensor", tensor))


def _with_details(model: onnx.ModelProto, trees: list[Any]) -> onnx.ModelProto:
    """skl2onnx leaves out where missing values go. It also rounds leaves to float32, and one that
    is far out would then spoil the bound on all the others."""
    node, attributes = _ensemble(model)

    def places(prefix: str) -> Iterator[tuple[int, int]]:
        return zip(*(attributes[f"{prefix}_{e}ids"].ints for e in ("tree", "node")), strict=True)

    ways = [each.missing_go_to_left.tolist() for each in trees]
    attributes["nodes_missing_value_tracks_true"].ints[:] = [ways[t][n] for t, n in places("nodes")]
    if "target_weights" in attributes:
        leaves = [each.value.ravel() / len(trees) for each in trees]
        _add_doubles(node, "target_weights", [leaves[t][n] for t, n in places("target")])
    return model


def _with_thresholds(model: onnx.ModelProto, splits: list[tuple[int, float]]) -> onnx.ModelProto:
    """Puts back the doubles that these trees compare with. The exporters round them to float32, and
    a value such as 4.85 often lies between the two."""
    exact = defaultdict(list)
    for column, threshold in splits:
        exact[column].append(min(threshold, 1e300))
    node, attributes = _ensemble(model)
    values = np.minimum(np.array(attributes["nodes_values"].floats, float), 1e300)
    for column, doubles in ((column, np.unique(each)) for column, each in exact.items()):
        nodes = np.equal(attributes["nodes_featureids"].ints, column)
        values[nodes] = doubles[np.searchsorted((doubles[1:] + doubles[:-1]) / 2, values[nodes])]
    _add_doubles(node, "nodes_values", values)
    return model
