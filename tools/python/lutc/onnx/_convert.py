import math
import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import onnx
import onnx.inliner
import onnxruntime
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from .._columns import Cells, Column, Layout, names_of
from .._errors import Error, UsageError
from .._models.conversion import convert_model
from .._models.converted import ConvertedModel
from .._models.features import identifier
from .._models.graph import Affine, Graph, Link, Outcome
from .._models.options import Options, record_of
from .._models.original import Answers, Original
from .._models.outputs import by_class
from .._models.samples import TRIAL_ROWS
from .._native import StrPath
from ._reader import read


@dataclass(frozen=True)
class _Input:
    name: str
    # With 1 for the axis of rows.
    shape: tuple[int, ...]
    dtype: Any
    # How many rows it must have, if that is fixed.
    rows: int


def _inputs(model: onnx.ModelProto, rows: Any) -> list[_Input]:
    constants = {each.name for each in model.graph.initializer}
    inputs = []
    given = [each for each in model.graph.input if each.name not in constants]
    for each in given:
        type = each.type.tensor_type
        count, *shape = [axis.dim_value for axis in type.shape.dim] or [0, 0]
        if not all(shape):
            # Its sizes are open, so the samples decide.
            shape = list(np.shape(rows)[1:]) if len(given) == 1 else [1] * len(shape)
        dtype = onnx.helper.tensor_dtype_to_np_dtype(type.elem_type)
        inputs.append(_Input(each.name, (1, *shape), dtype, count))
    return inputs


def _layout(inputs: list[_Input], rows: Any) -> Layout:
    names, size = names_of(rows), sum(math.prod(each.shape) for each in inputs)
    if len(inputs) == 1:
        shape = inputs[0].shape[1:] or (1,)
        return Layout(shape, names if names and (len(names),) == shape else None)
    if size > len(inputs):
        raise Error("cannot convert a model with several inputs, unless each is one column")
    # Exporters replace the characters of a column's name that C would not take.
    by_key = {identifier(name): name for name in names or ()}
    return Layout((size,), tuple(by_key.get(identifier(e.name), e.name) for e in inputs))


@dataclass(frozen=True)
class _Runtime:
    """Runs the model as it is."""

    model: onnx.ModelProto
    inputs: list[_Input]
    outcome: Outcome
    # For each output.
    are_probabilities: list[bool]
    tree_input: str | None

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        if self.tree_input:
            model.graph.output.append(onnx.helper.make_empty_tensor_value_info(self.tree_input))
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        return onnxruntime.InferenceSession(model.SerializeToString(), options)

    def _run(self, table: list[Cells]) -> list[NDArray[Any]]:
        count, columns = len(table[0]), iter(table)
        feeds = {
            each.name: np.column_stack([next(columns) for _ in range(math.prod(each.shape))])
            .astype(each.dtype)
            .reshape(count, *each.shape[1:])
            for each in self.inputs
        }
        size, parts = self.inputs[0].rows or count, []
        try:
            for start in range(0, count, size):
                rows = np.arange(start, start + size) % count
                parts.append(self._session.run(None, {k: v[rows] for k, v in feeds.items()}))
        # Its errors have no base class of their own.
        except Exception as error:
            raise Error(f"ONNX Runtime cannot run the model: {error}") from None
        return [
            np.concatenate([_as_rows(part, size) for part in each])[:count]
            for each in zip(*parts, strict=True)
        ]

    def answer(self, table: list[Cells]) -> Answers:
        answers = Answers()
        for output, is_linked in zip(self._run(table), self.are_probabilities, strict=False):
            if output.dtype.kind != "f" and self.outcome.classifies and output.shape[1] == 1:
                labels = self.outcome.labels
                classes = [labels.index(each) for each in output[:, 0]] if labels else output[:, 0]
                answers = replace(answers, classes=np.array(classes))
            elif is_linked:
                # `LogSoftmax` gives their logarithms.
                shares = np.exp(output) if output.min() < -0.01 else output
                answers = replace(answers, probabilities=shares.astype(float))
            else:
                answers = replace(answers, scores=output.astype(float))
        numbers = answers.scores if answers.probabilities is None else answers.probabilities
        if answers.classes is not None or numbers is None or not self.outcome.classifies:
            return answers
        link: Link | None = "shares" if numbers is answers.probabilities else None
        return replace(answers, classes=by_class(numbers, link).argmax(axis=1))

    def tree_inputs(self, table: list[Cells]) -> NDArray[Any]:
        return self._run(table)[-1]


def _refuse_probabilities(runtime: _Runtime, table: list[Cells], output: str | None) -> None:
    """Plain numbers are taken for logits, which would be wrong if they are probabilities."""
    if any(runtime.are_probabilities) or not runtime.outcome.link:
        return
    scores = runtime.answer([cells[:TRIAL_ROWS] for cells in table]).scores
    if scores is None or scores.min() < 0 or scores.max() > 1:
        return
    if scores.shape[1] == 1 or output == "probability":
        raise Error(
            "the model's numbers lie between 0 and 1, but it ends in no Sigmoid or Softmax, so "
            "they may be logits or probabilities; ask for its 'score' to get them as they are"
        )


def _as_rows(output: Any, count: int) -> NDArray[Any]:
    if isinstance(output, list):
        # `ZipMap` gives a mapping from labels to probabilities for each row.
        return np.array([list(row.values()) for row in output])
    return np.asarray(output).reshape(count, -1)


def _load(model: onnx.ModelProto | StrPath) -> onnx.ModelProto:
    if not isinstance(model, onnx.ModelProto | str | os.PathLike):
        raise UsageError(f"'convert' takes an ONNX model or its path, not a {type(model).__name__}")
    name = "the model" if isinstance(model, onnx.ModelProto) else os.fspath(model)
    try:
        loaded = (
            model if isinstance(model, onnx.ModelProto) else onnx.load(model, format="protobuf")
        )
        onnx.checker.check_model(loaded)
    except OSError as error:
        raise Error(f"cannot read {name}: {error.strerror}") from None
    except (DecodeError, onnx.checker.ValidationError) as error:
        raise Error(f"{name} is not a valid ONNX model: {error}") from None
    return onnx.inliner.inline_local_functions(loaded)


def convert(
    model: onnx.ModelProto | StrPath, samples: Any, **options: Unpack[Options]
) -> ConvertedModel:
    """Converts trees, a linear model, or a network of dense and convolution layers.

    `samples` are rows like those that it will get, such as the training data. They set the range
    of each input, and the precision that it takes to agree with the model.
    """
    loaded, graph = _load(model), Graph()
    inputs = _inputs(loaded, samples)
    layout = _layout(inputs, samples)
    columns = graph.add_columns([Column(i) for i in range(math.prod(layout.shape))])
    tensors: dict[str, Affine] = {}
    for each in inputs:
        first = sum(known.size for known in tensors.values())
        tensors[each.name] = columns.taken(
            first + np.arange(math.prod(each.shape)).reshape(each.shape)
        )
        if each.dtype.kind == "O":
            graph.drop(tensors[each.name])
    output = options.get("output")
    if not output and (like := options.get("like")):
        output = record_of(like).preprocessor.output
    outcome, reading = read(loaded, graph, tensors, classifies=output and output != "score")
    tree_input = next(iter(reading.tree_inputs), None)
    runtime = _Runtime(loaded, inputs, outcome, reading.are_probabilities, tree_input)
    _refuse_probabilities(runtime, layout.split(samples), output)
    original = Original(
        "the ONNX model",
        layout,
        graph,
        outcome,
        float(np.finfo(np.float64 if inputs[0].dtype == np.float64 else np.float32).eps),
        runtime.answer,
        runtime.tree_inputs,
        identifier(inputs[0].name) if len(layout.shape) > 1 else None,
    )
    return convert_model(original, samples, options)
