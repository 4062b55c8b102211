"""One operator of a model, with the values that it is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.reference import ReferenceEvaluator

from .._errors import Error
from .._models.graph import Activation, Affine, Curve, Graph, Outcome

Constant = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Curved:
    """A function of each element of a tensor. It becomes a layer only when a later operator mixes
    elements, so that a chain of any length, as GELU is, takes one table."""

    base: Affine
    curve: Curve
    # What it is the sigmoid of, if it is one.
    logits: Affine | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.base.shape


# The first axis of what depends on the data has length 1, and stands for the rows.
Tensor = Constant | Affine | Curved | Outcome


@dataclass
class Reading:
    graph: Graph
    opsets: dict[str, int]
    # How many rows the model takes at once, or 0 if that is open.
    batch: int
    settled: dict[Curved, Affine] = field(default_factory=dict)
    # The names of the tensors that trees read.
    tree_inputs: list[str] = field(default_factory=list)
    # Whether an operator has said that the model is a regressor.
    regresses: bool = False
    # For each of the model's outputs.
    are_probabilities: list[bool] = field(default_factory=list)

    def activate(self, inputs: Affine, curve: Curve) -> Affine:
        return self.graph.add_layer(Activation(inputs, curve), inputs.shape)


@dataclass(frozen=True)
class Node:
    proto: onnx.NodeProto
    # None is an optional input that is left out.
    inputs: list[Tensor | None]
    reading: Reading

    @property
    def op(self) -> str:
        return str(self.proto.op_type)

    @cached_property
    def attributes(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, onnx.TensorProto):
                return onnx.numpy_helper.to_array(value)
            if isinstance(value, list) and value and isinstance(value[0], bytes):
                return [each.decode() for each in value]
            return value.decode() if isinstance(value, bytes) else value

        return {a.name: plain(onnx.helper.get_attribute_value(a)) for a in self.proto.attribute}

    def get(self, name: str, default: Any = None) -> Any:
        return self.attributes.get(name, default)

    def refuse(self, how: str = "") -> NoReturn:
        place = f" (node {self.proto.name!r})" if self.proto.name else ""
        raise Error(f"cannot convert the operator {self.op}{place}{' ' * bool(how)}{how}")

    def constant(self, index: int, default: Any = None) -> Any:
        value = self.inputs[index] if index < len(self.inputs) else None
        if value is not None and not isinstance(value, np.ndarray):
            self.refuse(f"where its input {self.proto.input[index]!r} depends on the data")
        return default if value is None else value

    @cached_property
    def evaluate(self) -> Callable[..., list[Constant]]:
        """ONNX's own definition of it, on arrays that stand for its inputs."""
        proto = onnx.NodeProto()
        proto.CopyFrom(self.proto)
        names = [name and f"input{i}" for i, name in enumerate(proto.input)]
        proto.input[:] = names
        inputs, outputs = (
            [onnx.helper.make_empty_tensor_value_info(name) for name in each if name]
            for each in (names, proto.output)
        )
        # ONNX has only the later definitions of these, which extend the earlier ones.
        opsets = self.reading.opsets | ({"": 21} if self.op.endswith("uantizeLinear") else {})
        try:
            graph = onnx.helper.make_graph([proto], self.op, inputs, outputs)
            evaluator = ReferenceEvaluator(graph, opsets=opsets)
        except (NotImplementedError, RuntimeError):
            self.refuse()

        def evaluate(*values: Any) -> list[Constant]:
            with np.errstate(all="ignore"):
                results = evaluator.run(None, dict(zip(names, values, strict=True)))
            return [np.asarray(each) for each in results]

        return evaluate
