"""Tree ensembles."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._fixed import Floats, Indexes
from .._models.graph import IDENTITY, Affine, Forest
from ._elementwise import settle
from ._node import Node

_MODES = "BRANCH_LEQ BRANCH_LT BRANCH_GTE BRANCH_GT BRANCH_EQ BRANCH_NEQ BRANCH_MEMBER".split()


@dataclass(frozen=True)
class _Nodes:
    """As ONNX has them, but in arrays that hold the leaves too."""

    roots: Indexes
    modes: NDArray[np.str_]
    columns: Indexes
    thresholds: NDArray[Any]
    yes: Indexes
    no: Indexes
    missing_is_yes: NDArray[np.bool_]
    leaves: Floats


def numbers(node: Node, name: str) -> NDArray[Any]:
    """An attribute that is a list of floats, or a tensor."""
    if (tensor := node.get(f"{name}_as_tensor")) is not None:
        return np.asarray(tensor)
    return np.array(node.get(name, []), np.float32)


def _missing_is_yes(node: Node, count: int) -> NDArray[np.bool_]:
    return np.array(node.get("nodes_missing_value_tracks_true") or [0] * count, bool)


def _listed_nodes(node: Node, prefix: str, width: int) -> _Nodes:
    trees = node.get("nodes_treeids")
    index = {key: i for i, key in enumerate(zip(trees, node.get("nodes_nodeids"), strict=True))}
    yes, no = (
        np.array([index.get(key, 0) for key in zip(trees, node.get(name), strict=True)])
        for name in ("nodes_truenodeids", "nodes_falsenodeids")
    )
    keys = zip(node.get(f"{prefix}_treeids"), node.get(f"{prefix}_nodeids"), strict=True)
    leaves = np.zeros((len(trees), width))
    places = [index[key] for key in keys], node.get(f"{prefix}_ids")
    np.add.at(leaves, places, numbers(node, f"{prefix}_weights"))
    return _Nodes(
        np.sort(np.unique(trees, return_index=True)[1]),
        np.array(node.get("nodes_modes")),
        np.array(node.get("nodes_featureids")),
        numbers(node, "nodes_values"),
        yes,
        no,
        _missing_is_yes(node, len(trees)),
        leaves,
    )


def _packed_nodes(node: Node) -> _Nodes:
    """`TreeEnsemble` lists its leaves apart from its splits."""
    splits, weights = node.get("nodes_splits"), node.get("leaf_weights")
    leaves = np.zeros((len(splits) + len(weights), node.get("n_targets")))
    leaves[len(splits) + np.arange(len(weights)), node.get("leaf_targetids")] = weights
    yes, no = (
        np.add(
            node.get(f"nodes_{way}nodeids"), np.multiply(node.get(f"nodes_{way}leafs"), len(splits))
        )
        for way in ("true", "false")
    )
    modes = np.array([_MODES[each] for each in node.get("nodes_modes")] + ["LEAF"] * len(weights))
    rest = node.get("nodes_featureids"), splits, yes, no, _missing_is_yes(node, len(splits))
    columns, splits, yes, no, missing = (np.pad(each, (0, len(weights))) for each in rest)
    return _Nodes(
        np.array(node.get("tree_roots")), modes, columns, splits, yes, no, missing, leaves
    )


def _forest(node: Node, nodes: _Nodes, base: Floats) -> Affine:
    # Each tree's nodes come together, with its root first.
    order: list[int] = []
    roots, children = [], []
    for root in nodes.roots.tolist():
        roots.append(at := len(order))
        order.append(root)
        while at < len(order):
            if nodes.modes[order[at]] == "LEAF":
                children.append((at, at))
            else:
                children.append((len(order), len(order) + 1))
                order += [nodes.yes[order[at]], nodes.no[order[at]]]
            at += 1
            if at - roots[-1] > 2 * len(nodes.modes):
                node.refuse("whose trees share their branches, as for categorical splits")
    modes, thresholds = nodes.modes[order], nodes.thresholds[order]
    if set(modes) & set(_MODES[4:]):
        node.refuse("with categorical splits; one-hot encode those columns and fit again")

    is_strict, is_reversed = np.isin(modes, _MODES[1:3]), np.isin(modes, _MODES[2:4])
    # Exporters write the largest number for a split that only sets the missing values apart.
    thresholds = np.where(np.abs(thresholds) > 1e38, np.copysign(np.inf, thresholds), thresholds)
    below = np.nextafter(thresholds, -np.inf, dtype=thresholds.dtype)
    thresholds = np.where(is_strict & np.isfinite(thresholds), below, thresholds)
    yes, no = np.array(children).T

    # The trees read only so many inputs, each of which must be a single atom.
    read, columns = np.unique(nodes.columns[order] * (yes != no), return_inverse=True)
    inputs = settle(node.inputs[0], node.reading)
    if not inputs.single_atoms() or not inputs.is_raw:
        inputs = node.reading.activate(inputs.taken(read[None]), IDENTITY)
    else:
        columns = read[columns]
    node.reading.tree_inputs.append(node.proto.input[0])
    forest = Forest(
        inputs,
        np.array(roots),
        columns,
        thresholds.astype(float),
        np.where(is_reversed, no, yes),
        np.where(is_reversed, yes, no),
        nodes.missing_is_yes[order] != is_reversed,
        nodes.leaves[order] * (yes == no)[:, None],
        base,
        thresholds.dtype.type,
    )
    return node.reading.graph.add_layer(forest, (1, len(base)))


def tree_sums(node: Node, classes: int | None = None) -> Affine:
    """For two classes there may be only one sum."""
    base = numbers(node, "base_values").astype(float)
    if classes:
        nodes = _listed_nodes(node, "class", classes)
        if classes == 2 and len(set(node.get("class_ids"))) == 1:
            nodes, base = replace(nodes, leaves=nodes.leaves.sum(axis=1, keepdims=True)), base[-1:]
    elif node.op == "TreeEnsemble":
        nodes = _packed_nodes(node)
    else:
        nodes = _listed_nodes(node, "target", node.get("n_targets", 1))
    aggregate = node.get("aggregate_function", "SUM")
    if aggregate in ("AVERAGE", 0):
        nodes = replace(nodes, leaves=nodes.leaves / len(nodes.roots))
    elif aggregate not in ("SUM", 1):
        node.refuse("unless it takes the sum or the mean of its trees")
    return _forest(node, nodes, np.zeros(nodes.leaves.shape[1]) + (base if len(base) else 0))
