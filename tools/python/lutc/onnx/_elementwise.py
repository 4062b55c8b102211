"""Operators that treat each element alone."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import ml_dtypes
import numpy as np

from .._fixed import Floats
from .._models.graph import IDENTITY, Activation, Affine, Curve, Maximum, Outcome, after
from ._node import Curved, Node, Reading, Tensor

_LINEAR = {"Add", "Sub", "Sum", "Mean", "Mul", "Div", "Neg", "DequantizeLinear"}
OPERATORS = _LINEAR | set(
    """Abs Acos Acosh And Asin Asinh Atan Atanh Ceil Celu Clip Cos Cosh Elu Equal Erf Exp Floor Gelu
    Greater GreaterOrEqual HardSigmoid HardSwish LeakyRelu Less LessOrEqual Log Max Min Mish Not Or
    Pow PRelu QuantizeLinear Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus
    Softsign Sqrt Swish Tan Tanh ThresholdedRelu Where""".split()
)
Function = Callable[..., Floats]


def _is_linear(curve: Curve) -> bool:
    return bool(curve.line) and math.isinf(curve.lo) and math.isinf(curve.hi)


def settle(value: Tensor | None, reading: Reading) -> Affine:
    """The value as weighted sums, of a new layer if need be."""
    if isinstance(value, np.ndarray):
        return Affine.constant(value)
    if isinstance(value, Affine):
        return value
    if not isinstance(value, Curved):
        raise OutcomeUsed
    if value not in reading.settled:
        reading.settled[value] = _settled(value.base, value.curve, reading)
    return reading.settled[value]


class OutcomeUsed(Exception):
    """An operator computes on probabilities or labels."""


def _settled(base: Affine, curve: Curve, reading: Reading) -> Affine:
    if curve.line and (_is_linear(curve) or _is_on_grid(base, curve, reading)):
        return base.scaled(*curve.line)
    if curve.line and curve.step and _is_scaled_alike(base):
        # A quantised model's inputs are rounded by the client.
        steps = (
            ["scale", 1 / curve.step, -curve.lo / curve.step],
            ["round"],
            ["clip", 0, round((curve.hi - curve.lo) / curve.step)],
        )
        columns = reading.graph.columns_of(base, "QuantizeLinear")
        codes = reading.graph.add_columns([after(each, *steps, is_whole=True) for each in columns])
        return replace(codes, shape=base.shape).scaled(curve.step, curve.lo).scaled(*curve.line)
    return reading.activate(base, curve)


def _is_scaled_alike(base: Affine) -> bool:
    """A gain or an offset for each column may have been learnt, so a client must not see it."""
    single = base.single_atoms()
    return bool(base.is_raw and single and not np.ptp(single[1]) and not np.ptp(base.bias))


def _is_on_grid(base: Affine, curve: Curve, reading: Reading) -> bool:
    """Whether it only rounds again what has been rounded so, as after pooling or reshaping."""
    if not curve.step or not (single := base.single_atoms()):
        return False
    owner = reading.graph.owners[single[0][0]]
    if any(reading.graph.owners[atom] is not owner for atom in single[0]):
        return False
    gains, bias = single[1], base.bias
    if isinstance(owner, Maximum):
        owner = reading.graph.owners[owner.inputs.matrix.indices[0]]
    if not isinstance(owner, Activation) or not owner.curve.step or not owner.curve.line:
        return False
    first, (slope, intercept) = owner.curve, owner.curve.line
    values = np.array([[first.lo], [first.lo + first.step], [first.hi]]) * slope + intercept
    values = values * gains + bias
    rounded = np.round((values - curve.lo) / curve.step) * curve.step + curve.lo
    return bool(np.abs(np.clip(rounded, curve.lo, curve.hi) - values).max() < curve.step / 100)


def _along(given: Any, axis: int, rank: int) -> Floats:
    """A scale or a zero point, so that it broadcasts."""
    values: Floats = np.asarray(given, float)
    if values.size == 1:
        return values.reshape(())
    return values.reshape([-1 if i == axis % rank else 1 for i in range(rank)])


def _quantisation(node: Node, rank: int) -> tuple[Floats, Floats, tuple[float, float]]:
    zero = node.constant(2, np.zeros((), np.uint8))
    if node.get("block_size") or node.get("output_dtype") or zero.dtype.kind == "f":
        node.refuse("by blocks, or to a type that no zero point gives")
    axis, limits = node.get("axis", 1), ml_dtypes.iinfo(zero.dtype)
    scale, zero = (_along(each, axis, rank) for each in (node.constant(1), zero))
    return scale, zero, (float(limits.min), float(limits.max))


def _function(node: Node, rank: int) -> Function:
    """It computes in doubles, whatever the model's types."""
    if node.op in ("QuantizeLinear", "DequantizeLinear"):
        scale, zero, limits = _quantisation(node, rank)
        if node.op == "DequantizeLinear":
            return lambda values, *_: (values - zero) * scale
        return lambda values, *_: np.clip(np.rint(values / scale) + zero, *limits)

    def function(*values: Any) -> Floats:
        given = [
            each if each is None or each.dtype == bool else each.astype(float) for each in values
        ]
        if node.op in ("Where", "Not", "And", "Or"):
            given = [
                each if node.op == "Where" and i else each.astype(bool)
                for i, each in enumerate(given)
            ]
        if node.op == "PRelu":
            return np.where(given[0] > 0, given[0], given[0] * given[1])
        return node.evaluate(*given)[0].astype(float)

    return function


def _line_of(function: Function) -> tuple[Floats, Floats]:
    at_zero = function(np.zeros(()))
    return function(np.ones(())) - at_zero, at_zero


def elementwise(node: Node) -> Tensor:
    reading = node.reading
    variables = [each for each in node.inputs if isinstance(each, Affine | Curved | Outcome)]
    if isinstance(first := variables[0], Outcome):
        is_neutral = node.op in ("QuantizeLinear", "DequantizeLinear") or (
            node.op == "Mul" and len(variables) == 1 and np.all(node.constant(1) == 1)
        )
        if is_neutral:
            return first
        raise OutcomeUsed
    bases = {each.base if isinstance(each, Curved) else each for each in variables}
    if len(bases) > 1:
        return _residual_sum(node)
    (base,) = bases
    assert isinstance(base, Affine)
    operator = _function(node, len(base.shape))
    curves = [
        each.curve if isinstance(each, Curved) else IDENTITY if each is base else None
        for each in node.inputs
    ]

    def with_variables(values: list[Floats]) -> Floats:
        remaining = iter(values)
        return operator(
            *(next(remaining) if c else e for c, e in zip(curves, node.inputs, strict=True))
        )

    inner = [each for each in curves if each]

    def function(values: Floats) -> Floats:
        return with_variables([np.asarray(each.function(values)) for each in inner])

    shape = np.shape(function(np.ones((1,) * len(base.shape))))
    is_linear = node.op in _LINEAR and (node.op not in ("Mul", "Div") or len(inner) == 1)
    is_linear &= node.op != "Div" or bool(curves[0])
    is_scalar = math.prod(shape) == 1
    if is_linear and not is_scalar and len(inner) == 1:
        if _is_linear(inner[0]) or np.broadcast_shapes(shape, base.shape) != base.shape:
            return settle(first, reading).scaled(*_line_of(lambda x: with_variables([x])))
    if np.broadcast_shapes(shape, base.shape) != base.shape:
        node.refuse("where it broadcasts the data to a larger shape")

    names = tuple(dict.fromkeys([name for each in inner for name in each.names]))
    names += (node.op,) * (not is_linear and node.op not in names)
    if len(inner) > 1:
        if is_linear and is_scalar and all(map(_is_linear, inner)):
            slope, intercept = (float(each.item()) for each in _line_of(function))
            return Curved(base, Curve(function, line=(slope, intercept)))
        return Curved(base, Curve(function, names))
    curve = replace(inner[0], function=function, names=names, line=None)
    if inner[0].line and is_scalar:
        curve = _straightened(node, inner[0], curve, is_linear, lambda x: with_variables([x]))
    return Curved(base, curve, settle(first, reading) if node.op == "Sigmoid" else None)


def _straightened(
    node: Node, before: Curve, curve: Curve, is_linear: bool, operator: Function
) -> Curve:
    """Notes where a straight line is only scaled, clamped or rounded, which needs no table."""
    assert before.line
    slope, intercept = before.line
    if is_linear:
        gain, offset = (float(each.item()) for each in _line_of(operator))
        return replace(curve, line=(slope * gain, intercept * gain + offset))
    if slope <= 0 or node.op not in ("Relu", "Clip", "Max", "Min", "QuantizeLinear"):
        return curve
    line, step = before.line, before.step
    ends = np.array([operator(np.array(end)).item() for end in (-np.inf, np.inf)])
    ends[np.abs(ends) > 1e38] *= np.inf
    if node.op == "QuantizeLinear":
        scale, zero, _ = (np.asarray(each) for each in _quantisation(node, 1))
        ends, step = (ends - zero) * scale, float(scale) / slope
        line = slope / float(scale), intercept / float(scale) + float(zero)
    first, last = (ends - intercept) / slope
    lo, hi = max(first, before.lo), min(last, before.hi)
    if before.step:
        is_same = math.isclose(step, before.step, rel_tol=1e-5)
        moves = np.array([first - before.lo, last - before.lo]) / step
        moves = moves[np.isfinite(moves)]
        if not is_same or np.abs(moves - np.round(moves)).max(initial=0) > 0.01:
            return curve
    elif step:
        lo, hi = first + np.round((np.array([lo, hi]) - first) / step) * step
    return replace(curve, lo=lo, hi=hi, step=step, line=line) if lo < hi else curve


def _residual_sum(node: Node) -> Affine:
    if node.op not in ("Add", "Sub", "Sum", "Mean"):
        node.refuse("of two different tensors that both depend on the data")
    total, *rest = (settle(each, node.reading) for each in node.inputs)
    for each in rest:
        total = total.plus(each.scaled(-1) if node.op == "Sub" else each)
    return total.scaled(1 / len(node.inputs)) if node.op == "Mean" else total
