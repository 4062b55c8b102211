"""Spells the operators on quantised integers out, as real arithmetic between two roundings."""

from collections.abc import Iterable, Iterator

import onnx
from onnx.helper import make_node

# For each: the real operator, the inputs of its operands (each with its scale and its zero point),
# unless any number of them follow the result's, and where the scale of its result is.
_QUANTISED: dict[str, tuple[str, tuple[int, ...], int]] = {
    "QLinearMatMul": ("MatMul", (0, 3), 6),
    "QLinearConv": ("Conv", (0, 3), 6),
    "QLinearAdd": ("Add", (0, 3), 6),
    "QLinearMul": ("Mul", (0, 3), 6),
    "QLinearConcat": ("Concat", (), 0),
    "QLinearSigmoid": ("Sigmoid", (0,), 3),
    "QLinearLeakyRelu": ("LeakyRelu", (0,), 3),
    "QLinearSoftmax": ("Softmax", (0,), 3),
    "QLinearAveragePool": ("AveragePool", (0,), 3),
    "QLinearGlobalAveragePool": ("GlobalAveragePool", (0,), 3),
    "QGemm": ("Gemm", (0, 3), 7),
}
# The input that is a bias, in steps of the product of the operands' scales.
_BIASES = {"QLinearConv": 8, "QGemm": 6}


def _spelled_out(node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
    op, operands, result = _QUANTISED[node.op_type]
    operands = operands or tuple(range(2, len(node.input), 3))
    inputs, stem = [*node.input, "", "", ""], node.output[0]
    attributes = [each for each in node.attribute if each.name not in ("channels_last", "opset")]
    is_transposed = op == "Conv" or any(each.name == "transB" and each.i for each in attributes)
    names = [f"{stem}/operand{i}" for i in operands]
    for i, name in zip(operands, names, strict=True):
        axis = 0 if i and is_transposed else 1
        yield make_node("DequantizeLinear", inputs[i : i + 3], [name], node.name, axis=axis)
    if (bias := _BIASES.get(node.op_type)) and inputs[bias]:
        names.append(f"{stem}/bias")
        yield make_node("Mul", [inputs[1], inputs[4]], [f"{stem}/scale"])
        yield make_node("DequantizeLinear", [inputs[bias], f"{stem}/scale"], names[-1:], axis=0)
    real = make_node(op, names, [f"{stem}/real" if inputs[result] else stem], node.name)
    real.attribute.extend(attributes)
    yield real
    if inputs[result]:
        yield make_node("QuantizeLinear", [real.output[0], *inputs[result : result + 2]], [stem])


def in_reals(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    for node in nodes:
        is_plain = not any(each.name == "channels_last" and each.i for each in node.attribute)
        yield from _spelled_out(node) if node.op_type in _QUANTISED and is_plain else [node]
