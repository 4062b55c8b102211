"""What both sides of `tools/dev bench models` share: the data, the models, and how they answer.

A request names a model, and its reply is the held-out accuracy in floats and as converted, and then
the settings. Each later request is the number of a held-out row, and its reply is the seconds that
the row took, and whether its encrypted result was the clear one.
"""

import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

Rows = NDArray[Any]

TREES = {"n_estimators": 100, "max_depth": 4, "learning_rate": 0.3}
# Each side takes its fastest settings that lose at most this much of the held-out accuracy.
ALLOWED_LOSS = 0.01


@dataclass(frozen=True)
class Task:
    training: Rows
    held_out: Rows
    training_classes: Rows
    classes: Rows

    def accuracy(self, predictions: Rows) -> float:
        return float(np.mean(predictions == self.classes))

    def network(self) -> Any:
        network = MLPClassifier((32,), max_iter=500, random_state=0)
        return network.fit(self.training, self.training_classes)


@dataclass(frozen=True)
class Prepared:
    float_accuracy: float
    accuracy: float
    settings: str
    evaluate: Callable[[int], tuple[float, bool]]


def task_of(name: str) -> Task:
    if name == "mlp":
        pixels, classes = datasets.load_digits(return_X_y=True)
        return Task(*train_test_split(pixels / 16, classes, random_state=0))
    training, held_out, *classes = train_test_split(
        *datasets.load_breast_cancer(return_X_y=True), random_state=0
    )
    scaler = StandardScaler().fit(training)
    return Task(scaler.transform(training), scaler.transform(held_out), *classes)


def serve(prepare: Callable[[str, Task], Prepared]) -> None:
    warnings.simplefilter("ignore")
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    # Concrete draws its progress there.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    name = sys.stdin.readline().strip()
    side = prepare(name, task_of(name))
    print(side.float_accuracy, side.accuracy, side.settings, file=replies, flush=True)
    for line in sys.stdin:
        print(*side.evaluate(int(line)), file=replies, flush=True)
