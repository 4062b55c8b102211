"""Fits a decision tree of eight comparisons, and writes it and its held-out rows beside this file.

The measurements are Anderson's, from Fisher, "The Use of Multiple Measurements in Taxonomic
Problems", as scikit-learn ships them.
"""

import json
import math
from itertools import count
from pathlib import Path
from typing import Any

from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

HERE = Path(__file__).parent
FEATURES = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
COMPARISONS = 8
HELD_OUT = 50
# A feature is a ufix<3, 8>: 11 bits.
STEPS_PER_CM = 256


def quantise(centimetres: float) -> float:
    return math.floor(centimetres * STEPS_PER_CM) / STEPS_PER_CM


def fit() -> tuple[Any, Any, Any]:
    """The tree, and the held-out rows and classes, of the first split that needs all its nodes."""
    rows, classes = load_iris(return_X_y=True)
    for seed in count():
        train, held_out, train_classes, held_out_classes = train_test_split(
            rows, classes, test_size=HELD_OUT, random_state=seed, stratify=classes
        )
        model = DecisionTreeClassifier(max_leaf_nodes=COMPARISONS + 1, random_state=0)
        if model.fit(train, train_classes).get_n_leaves() == COMPARISONS + 1:
            break
    return model, held_out, held_out_classes


def is_leaf(tree: Any, node: int) -> bool:
    return bool(tree.children_left[node] < 0)


def source(tree: Any, node: int, indent: str) -> str:
    if is_leaf(tree, node):
        return f"{indent}{tree.value[node].argmax()}\n"
    return (
        f"{indent}if {FEATURES[tree.feature[node]]} <= {quantise(tree.threshold[node])} {{\n"
        + source(tree, tree.children_left[node], indent + "    ")
        + f"{indent}}} else {{\n"
        + source(tree, tree.children_right[node], indent + "    ")
        + f"{indent}}}\n"
    )


def classify(tree: Any, row: list[float]) -> int:
    node = 0
    while not is_leaf(tree, node):
        is_low = row[tree.feature[node]] <= quantise(tree.threshold[node])
        node = (tree.children_left if is_low else tree.children_right)[node]
    return int(tree.value[node].argmax())


def main() -> None:
    model, held_out, classes = fit()
    rows = [[quantise(value) for value in row] for row in held_out]
    results = [classify(model.tree_, row) for row in rows]
    print(f"float: {model.score(held_out, classes):.0%}")
    print(f"quantised: {(classes == results).mean():.0%}")

    (HERE / "iris.lut").write_text(
        "// Written by train_iris.py. 0 is Iris setosa, 1 versicolor and 2 virginica.\n"
        + "fn main(\n"
        + "".join(f"    {name}: ufix<3, 8>,\n" for name in FEATURES)
        + ") -> u2 {\n"
        + source(model.tree_, 0, "    ")
        + "}\n"
    )
    named = (dict(zip(FEATURES, row, strict=True)) for row in rows)
    (HERE / "iris.in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in named))
    (HERE / "iris.out.jsonl").write_text("".join(f"{result}\n" for result in results))


if __name__ == "__main__":
    main()
