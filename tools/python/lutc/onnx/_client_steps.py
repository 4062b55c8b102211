"""Operators that a client does in the clear."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._columns import Column, plain
from .._models.graph import Affine, after
from ._elementwise import settle
from ._node import Node, Tensor


def _listed(node: Node, stem: str) -> Any:
    """The attribute, of whichever type it has."""
    (values,) = [each for name, each in node.attributes.items() if name.startswith(stem)] or [None]
    return values.tolist() if isinstance(values, np.ndarray) else values


def _on_columns(make: Callable[[Node, int, Column], list[Column]]) -> Callable[[Node], Tensor]:
    def convert(node: Node) -> Affine:
        value, graph = settle(node.inputs[0], node.reading), node.reading.graph
        columns = graph.columns_of(value, f"the operator {node.op}")
        made = [new for i, each in enumerate(columns) for new in make(node, i, each)]
        shape = (
            (*value.shape, len(made) // value.size) if node.op == "OneHotEncoder" else value.shape
        )
        return replace(graph.add_columns(made), shape=shape)

    return convert


def _impute(node: Node, index: int, column: Column) -> list[Column]:
    values, missing = _listed(node, "imputed_value"), plain(_listed(node, "replaced_value") or 0)
    return [after(column, ["fill", missing, values[index % len(values)]], is_whole=column.is_whole)]


def _one_hot(node: Node, _: int, column: Column) -> list[Column]:
    categories = _listed(node, "cats_")
    check = [] if node.get("zeros", 1) else [["known", categories]]
    return [
        after(column, *check * (not i), ["equals", each], label=str(each), is_whole=True)
        for i, each in enumerate(categories)
    ]


def _encode(node: Node, _: int, column: Column) -> list[Column]:
    keys, values = _listed(node, "keys_"), _listed(node, "values_")
    if not keys or not all(isinstance(each, int | float) for each in values):
        node.refuse("unless it gives numbers")
    kind = "float" if isinstance(values[0], float) else "int64"
    otherwise = node.get(f"default_{kind}", 0.0 if kind == "float" else -1)
    pairs = [[plain(key), plain(value)] for key, value in zip(keys, values, strict=True)]
    is_whole = all(math.isnan(each) or each % 1 == 0 for each in [*values, otherwise])
    return [after(column, ["lookup", pairs, plain(otherwise)], is_whole=is_whole)]


def _binarise(node: Node, _: int, column: Column) -> list[Column]:
    return [after(column, ["above", node.get("threshold", 0)], is_whole=True)]


OPERATORS = {
    "Imputer": _on_columns(_impute),
    "OneHotEncoder": _on_columns(_one_hot),
    "LabelEncoder": _on_columns(_encode),
    "Binarizer": _on_columns(_binarise),
}
