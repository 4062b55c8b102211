"""Follows an ONNX model from its inputs to its outputs, and builds its graph."""

from collections.abc import Callable, Mapping

import numpy as np
import onnx

from .._models.graph import Affine, Graph, Outcome
from . import _client_steps, _elementwise, _linear, _outcomes, _windows
from ._integers import in_reals
from ._node import Curved, Node, Reading, Tensor

_OPERATORS: dict[str, Callable[[Node], Tensor | list[Tensor]]] = {
    **dict.fromkeys(_elementwise.OPERATORS, _elementwise.elementwise),
    **_linear.OPERATORS,
    **_windows.OPERATORS,
    **_client_steps.OPERATORS,
    **_outcomes.OPERATORS,
}
_KEEPING = "Identity Cast Reshape Flatten Squeeze Unsqueeze QuantizeLinear DequantizeLinear".split()
_FLOATS = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE)


def _apply(node: Node) -> Tensor | list[Tensor]:
    if not any(isinstance(each, Affine | Curved | Outcome) for each in node.inputs):
        return list(node.evaluate(*node.inputs))
    first = node.inputs[0]
    if isinstance(first, Outcome) and node.op in _outcomes.FORMS:
        labels = next((v for k, v in node.attributes.items() if k.startswith("classlabels_")), None)
        return Outcome(first.scores, True, first.link, labels and tuple(labels) or first.labels)
    if isinstance(first, Affine | Curved):
        if node.op in ("Identity", "Dropout", "ZipMap"):
            return first
        if node.op == "Shape":
            return list(node.evaluate(np.empty(first.shape)))
        if node.op == "Cast" and (node.get("to") in _FLOATS or _is_raw(first)):
            return first
    if node.op in ("ArrayFeatureExtractor", "Gather") and (outcome := _outcomes.with_labels(node)):
        return outcome
    if node.op == "ArrayFeatureExtractor" and isinstance(first, Outcome):
        return first
    if node.op == "Concat" and (outcome := _outcomes.two_probabilities(node)):
        return outcome
    if node.op not in _OPERATORS:
        node.refuse()
    try:
        return _OPERATORS[node.op](node)
    except _elementwise.OutcomeUsed:
        node.refuse("after probabilities or a class have been made")


def _is_raw(value: Tensor) -> bool:
    return isinstance(value, Affine) and value.is_raw


def _needed(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    wanted, nodes = {each.name for each in graph.output}, []
    for node in reversed(graph.node):
        if wanted.intersection(node.output):
            wanted.update(node.input)
            nodes.append(node)
    return nodes[::-1]


def _final_value(name: str, nodes: list[onnx.NodeProto], values: dict[str, Tensor]) -> Tensor:
    """A sigmoid is still a probability once it has been reshaped or rounded."""
    source = name
    for node in reversed(nodes):
        if source in node.output and node.op_type in _KEEPING:
            source = node.input[0]
    before = values[source]
    return before if isinstance(before, Curved) and before.logits else values[name]


def read(
    model: onnx.ModelProto, graph: Graph, inputs: Mapping[str, Affine], *, classifies: bool | None
) -> tuple[Outcome, Reading]:
    opsets = {each.domain: each.version for each in model.opset_import}
    # An older model may be given the operators that stand for its quantised ones.
    axes = model.graph.input[0].type.tensor_type.shape.dim
    reading = Reading(graph, {"": 21, **opsets}, axes[0].dim_value if axes else 0)
    values: dict[str, Tensor] = dict(inputs)
    values |= {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    nodes = list(in_reals(_needed(model.graph)))
    for proto in nodes:
        results = _apply(Node(proto, [values.get(name) for name in proto.input], reading))
        values.update(zip(proto.output, results if isinstance(results, list) else [results]))  # noqa: B905
    outputs = [
        values[each.name] if classifies is False else _final_value(each.name, nodes, values)
        for each in model.graph.output
    ]
    return _outcomes.outcome_of(outputs, reading, classifies), reading
