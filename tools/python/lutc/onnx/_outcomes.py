"""The operators that a model ends with, and the scores that they predict from."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._errors import Error
from .._models.graph import Affine, Forest, Link, Outcome
from ._elementwise import settle
from ._linear import times
from ._node import Curved, Node, Reading, Tensor
from ._trees import tree_sums

_LINKS: dict[str | int, Link | None] = {
    **dict.fromkeys(["NONE", 0]),
    **dict.fromkeys(["SOFTMAX", 1, "SOFTMAX_ZERO", 3], "softmax"),
    **dict.fromkeys(["LOGISTIC", 2], "logistic"),
}
# They change only the form of probabilities or labels.
FORMS = set("Cast Identity Reshape Flatten Squeeze Unsqueeze ZipMap Normalizer".split())


def _link(node: Node) -> Link | None:
    if (name := node.get("post_transform", "NONE")) not in _LINKS:
        node.refuse(f"with the transform {name}")
    return _LINKS[name]


def _labels(node: Node) -> tuple[object, ...]:
    (labels,) = [each for name, each in node.attributes.items() if name.startswith("classlabels_")]
    return tuple(labels)


def _linear_sums(node: Node) -> Affine:
    value = settle(node.inputs[0], node.reading)
    weights = np.reshape(node.get("coefficients"), (-1, value.size))
    return times(replace(value, shape=(1, value.size)), weights.T).scaled(
        1, node.get("intercepts", 0)
    )


def _classifier(node: Node) -> list[Tensor]:
    labels, link = _labels(node), _link(node)
    if node.op == "LinearClassifier":
        return [Outcome(_linear_sums(node), True, link, labels)] * 2
    scores = tree_sums(node, len(labels))
    forest = node.reading.graph.owners[-1]
    assert isinstance(forest, Forest)
    if not link and (forest.leaves >= 0).all() and not forest.base.any():
        link = "shares"
    return [Outcome(scores, True, link, labels)] * 2


def _regressor(node: Node) -> Tensor:
    scores = _linear_sums(node) if node.op == "LinearRegressor" else tree_sums(node)
    if link := _link(node):
        return Outcome(scores, True, link)
    node.reading.regresses |= node.op != "TreeEnsemble"
    return scores


def _over_classes(node: Node) -> Outcome:
    value = node.inputs[0]
    if isinstance(value, Outcome) and node.op == "ArgMax":
        return value
    scores = (isinstance(value, Curved) and value.logits) or settle(value, node.reading)
    axis = node.get("axis", 0 if node.op == "ArgMax" else -1)
    if scores.shape[axis] != scores.size or node.get("select_last_index"):
        node.refuse("unless it goes over all of a row's scores")
    return Outcome(scores, True, None if node.op == "ArgMax" else "softmax")


def two_probabilities(node: Node) -> Outcome | None:
    """Sees 1 - p beside p."""
    match node.inputs:
        case [Curved() as first, Curved() as second] if second.logits and first.base is second.base:
            points = np.arange(-3, 4, dtype=np.float64)
            total = first.curve.function(points) + second.curve.function(points)
            if second.logits.size == 1 and np.allclose(total, 1):
                return Outcome(second.logits, True, "logistic")
    return None


def with_labels(node: Node) -> Outcome | None:
    """Sees an index of a class being turned into its label."""
    match node.inputs:
        case [np.ndarray() as labels, Outcome() as outcome] if labels.ndim == 1:
            return replace(outcome, labels=tuple(labels.tolist()))
    return None


def outcome_of(outputs: list[Tensor], reading: Reading, classifies: bool | None) -> Outcome:
    """A model that only gives scores classifies if it has several, unless told otherwise."""
    if classifies is not False:
        outputs = [
            Outcome(each.logits, True, "logistic")
            if isinstance(each, Curved) and each.logits
            else each
            for each in outputs
        ]
    reading.are_probabilities = [isinstance(e, Outcome) and bool(e.link) for e in outputs]
    outcomes = [each for each in outputs if isinstance(each, Outcome)]
    labels = next((each.labels for each in outcomes if each.labels), None)
    if outcomes:
        outcome = replace(max(outcomes, key=lambda each: bool(each.link)), labels=labels)
    elif len(outputs) > 1:
        raise Error(f"the model has {len(outputs)} outputs, but a program can be made of only one")
    else:
        scores = settle(outputs[0], reading)
        if classifies is None:
            classifies = scores.size > 1
        classifies &= not reading.regresses
        link: Link = "softmax" if scores.size > 1 else "logistic"
        outcome = Outcome(scores, classifies, link if classifies else None)
    return _with_one_score(
        replace(outcome, scores=replace(outcome.scores, shape=(1, outcome.scores.size)))
    )


def _with_one_score(outcome: Outcome) -> Outcome:
    """Two classes need only one."""
    scores, link = outcome.scores, outcome.link
    if not outcome.classifies or scores.size == 1:
        return replace(outcome, link="logistic" if link == "softmax" else link)
    total = scores.mapped(np.ones((1, scores.size)), (1, 1))
    are_opposite = scores.size == 2 and not total.matrix.count_nonzero() and not total.bias.any()
    if scores.size > 2 or link == "logistic" and not are_opposite:
        # Several sigmoids are not the probabilities of one choice.
        return replace(outcome, link=None if link == "logistic" else link)
    weights = [0, 1] if link == "shares" or (are_opposite and link != "softmax") else [-1, 1]
    link = "logistic" if link == "softmax" else link
    return replace(outcome, scores=scores.mapped([weights], (1, 1)), link=link)


OPERATORS: dict[str, Callable[[Node], Tensor | list[Tensor]]] = {
    **dict.fromkeys(["LinearClassifier", "TreeEnsembleClassifier"], _classifier),
    **dict.fromkeys(["LinearRegressor", "TreeEnsembleRegressor", "TreeEnsemble"], _regressor),
    **dict.fromkeys(["Softmax", "LogSoftmax", "ArgMax"], _over_classes),
}
