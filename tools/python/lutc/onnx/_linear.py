"""Operators that move elements about, or take weighted sums of them."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from .._models.graph import Affine
from ._elementwise import settle
from ._node import Constant, Node, Tensor

# Those that only move the elements of their first input.
_MOVES = "Reshape Flatten Squeeze Unsqueeze Transpose Slice Gather Split Expand Tile Pad".split()
_MOVES += ["ArrayFeatureExtractor", "DepthToSpace", "SpaceToDepth"]


def _numbered(value: Affine, first: int) -> Constant:
    return np.arange(first, first + value.size, dtype=float).reshape(value.shape)


def _move(node: Node) -> list[Tensor]:
    """Has ONNX move the elements' numbers. Padding gets the number 0."""
    value = settle(node.inputs[0], node.reading)
    others = [node.constant(i) for i in range(1, len(node.inputs))]
    if node.op == "Reshape" and others[0][0] == node.reading.batch:
        others[0] = np.append(1, others[0][1:])
    fill = node.get("value", 0)
    if node.op == "Pad" and len(others) > 1 and others[1] is not None:
        fill, others[1] = others[1], None
    if node.op == "Pad" and node.get("value"):
        node.refuse("with a 'value' attribute; export the model for a later opset")
    padded = Affine.joined([Affine.constant(np.array(fill, float)), value])
    return [padded.taken(each) for each in node.evaluate(_numbered(value, 1), *others)]


def concatenate(node: Node) -> Affine:
    parts = [settle(each, node.reading) for each in node.inputs]
    firsts = np.cumsum([0, *(each.size for each in parts)])
    numbers = [_numbered(each, first) for each, first in zip(parts, firsts, strict=False)]
    return Affine.joined(parts).taken(np.concatenate(numbers, axis=node.get("axis", 1)))


def times(value: Affine, weights: Constant) -> Affine:
    """The product with a matrix or a vector, along the last axis."""
    matrix = sparse.csr_array(weights.astype(float).reshape(len(weights), -1).T)
    blocks = sparse.kron(sparse.eye_array(value.size // len(weights)), matrix, format="csr")
    return value.mapped(blocks, (*value.shape[:-1], *weights.shape[1:]))


def _product(node: Node) -> Affine:
    if isinstance(node.inputs[0], np.ndarray) or node.get("transA") or node.constant(1).ndim > 2:
        node.refuse("unless it multiplies the data by a matrix on the right")
    weights = node.constant(1).T if node.get("transB") else node.constant(1)
    product = times(settle(node.inputs[0], node.reading), weights).scaled(node.get("alpha", 1))
    if len(node.inputs) < 3 or node.inputs[2] is None:
        return product
    return product.plus(settle(node.inputs[2], node.reading).scaled(node.get("beta", 1)))


def _normalise(node: Node) -> Affine:
    if node.get("training_mode"):
        node.refuse("in training mode; export the model for inference")
    value = settle(node.inputs[0], node.reading)
    shape = (-1, *(1,) * (len(value.shape) - 2))
    scale, bias, mean, variance = (
        node.constant(i).astype(float).reshape(shape) for i in range(1, 5)
    )
    gain = scale / np.sqrt(variance + node.get("epsilon", 1e-5))
    return replace(value.scaled(gain, bias - mean * gain), is_raw=False)


def _reduce(node: Node) -> Affine:
    value = settle(node.inputs[0], node.reading)
    rank = len(value.shape)
    axes = range(2, rank) if node.op == "GlobalAveragePool" else node.constant(1, node.get("axes"))
    if axes is None or 0 in (axes := [axis % rank for axis in axes]):
        node.refuse("across the rows")
    kept = [1 if axis in axes else size for axis, size in enumerate(value.shape)]
    totals = np.broadcast_to(np.arange(math.prod(kept)).reshape(kept), value.shape).ravel()
    weight = 1 if node.op == "ReduceSum" else math.prod(kept) / value.size
    weights = sparse.csr_array((np.full(value.size, weight), (totals, np.arange(value.size))))
    shape = kept if node.get("keepdims", 1) else np.delete(kept, axes).tolist()
    return value.mapped(weights, tuple(shape))


def _scale(node: Node) -> Affine:
    gain, offset = (
        np.array(node.get(name, default)) for name, default in (("scale", 1), ("offset", 0))
    )
    return settle(node.inputs[0], node.reading).scaled(gain, -offset * gain)


OPERATORS: dict[str, Callable[[Node], Tensor | list[Tensor]]] = {
    **dict.fromkeys(_MOVES, _move),
    **dict.fromkeys(["Concat", "FeatureVectorizer"], concatenate),
    **dict.fromkeys(["Gemm", "MatMul"], _product),
    **dict.fromkeys(["GlobalAveragePool", "ReduceMean", "ReduceSum"], _reduce),
    "BatchNormalization": _normalise,
    "Scaler": _scale,
}
