"""Convolutions and pooling."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from .._fixed import Floats, Indexes
from .._models.graph import IDENTITY, Activation, Affine, Maximum
from ._elementwise import settle
from ._node import Node, Tensor

# What a window holds in place of an element: padding, or nothing, beyond the padding.
_PADDING, _BEYOND = -1, -2


def _windows(node: Node, sizes: Sequence[int], kernel: Sequence[int]) -> tuple[Indexes, list[int]]:
    """For each place in the output, the places in one channel that it reads; and its shape."""
    rank = len(sizes)
    strides, dilations = node.get("strides", [1] * rank), node.get("dilations", [1] * rank)
    pads, mode = node.get("pads", [0] * 2 * rank), node.get("auto_pad", "NOTSET")
    places, marks = np.zeros((1, 1), np.intp), np.zeros((1, 1), np.intp)
    shape = []
    for i, size in enumerate(sizes):
        extent, stride = (kernel[i] - 1) * dilations[i] + 1, strides[i]
        before, after = pads[i], pads[i + rank]
        if mode.startswith("SAME"):
            total = max((math.ceil(size / stride) - 1) * stride + extent - size, 0)
            before = total // 2 if mode == "SAME_UPPER" else total - total // 2
            after = total - before
        rounded = math.ceil if node.get("ceil_mode") else math.floor
        count = rounded((size + before + after - extent) / stride) + 1
        if node.get("ceil_mode") and (count - 1) * stride >= size + before:
            count -= 1
        along = np.arange(count)[:, None] * stride + np.arange(kernel[i]) * dilations[i] - before
        mark = np.where(along >= size + after, _BEYOND, _PADDING * ((along < 0) | (along >= size)))
        shape.append(count)
        places = (places[:, None, :, None] * size + along[:, None]).reshape(math.prod(shape), -1)
        marks = np.minimum(marks[:, None, :, None], mark[:, None]).reshape(places.shape)
    return np.where(marks < 0, marks, places), shape


def _in_channels(windows: Indexes, channels: Indexes, area: int) -> Indexes:
    """The windows in each of the channels. The axes of those come first."""
    return np.where(windows < 0, windows, channels[..., None, None] * area + windows)


def _sums(value: Affine, reads: Indexes, weights: Floats, shape: Sequence[int]) -> Affine:
    """The last axis of `reads` and `weights` is a sum's terms, and the others are the sums."""
    weights = np.broadcast_to(weights, reads.shape).reshape(-1, reads.shape[-1])
    reads = reads.reshape(weights.shape)
    rows, terms = np.nonzero(reads >= 0)
    entries = weights[rows, terms], (rows, reads[rows, terms])
    return value.mapped(sparse.csr_array(entries, (len(reads), value.size)), tuple(shape))


def _convolve(node: Node) -> Affine:
    value, kernels = settle(node.inputs[0], node.reading), node.constant(1).astype(float)
    count, depth, *kernel = kernels.shape
    windows, shape = _windows(node, value.shape[2:], kernel)
    groups = np.arange(count) // (count // node.get("group", 1))
    channels = groups[:, None] * depth + np.arange(depth)
    reads = _in_channels(windows, channels, math.prod(value.shape[2:])).swapaxes(1, 2)
    # A weight of 0 would drop out of the matrix, and give its kernel a shape of its own.
    weights = np.where(kernels == 0, 1e-100, kernels).reshape(count, 1, -1)
    sums = _sums(value, reads.reshape(count, len(windows), -1), weights, (1, count, *shape))
    return sums.scaled(1, node.constant(2, np.zeros(count)).reshape(-1, *(1,) * len(shape)))


def _pool(node: Node) -> Affine:
    value, graph = settle(node.inputs[0], node.reading), node.reading.graph
    _, depth, *sizes = value.shape
    windows, shape = _windows(node, sizes, node.get("kernel_shape", sizes))
    reads = _in_channels(windows, np.arange(depth), math.prod(sizes))
    if node.op == "AveragePool":
        counted = reads >= (_PADDING if node.get("count_include_pad") else 0)
        return _sums(value, reads, 1 / counted.sum(axis=-1, keepdims=True), (1, depth, *shape))

    if len([name for name in node.proto.output if name]) > 1:
        node.refuse("with the indexes of its maxima")
    reads = reads.reshape(-1, reads.shape[-1])
    reads = np.where(reads < 0, reads.max(axis=1, keepdims=True), reads)
    if not _has_one_scale(node, value, reads):
        value = node.reading.activate(value, IDENTITY)
    maxima = graph.add_layer(Maximum(value, reads), (1, depth, *shape))
    gains, offsets = (
        each[reads[:, 0]].reshape(maxima.shape) for each in (value.matrix.data, value.bias)
    )
    return maxima.scaled(gains, offsets)


def _has_one_scale(node: Node, value: Affine, reads: Indexes) -> bool:
    """Whether each window holds units of one channel of an activation, in the order of their
    values, so that the program can compare them as they are."""
    if not (single := value.single_atoms()):
        return False
    (atoms, gains), owners = single, node.reading.graph.owners
    layer = owners[atoms[0]]
    if not isinstance(layer, Activation) or any(owners[atom] is not layer for atom in atoms):
        return False
    first = next(atom for atom, owner in enumerate(owners) if owner is layer)
    channels = (atoms - first) // math.prod(layer.inputs.shape[2:])
    is_alike = all(
        (each[reads] == each[reads[:, :1]]).all() for each in (channels, gains, value.bias)
    )
    is_by_place = (
        np.size(layer.curve.function(np.zeros((1,) * len(layer.inputs.shape))))
        > layer.inputs.shape[1]
    )
    return is_alike and not is_by_place and (layer.curve.line or (1, 0))[0] > 0


OPERATORS: dict[str, Callable[[Node], Tensor]] = {
    "Conv": _convolve,
    **dict.fromkeys(["AveragePool", "MaxPool", "GlobalMaxPool"], _pool),
}
