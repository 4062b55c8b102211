"""Concrete ML's side of `tools/dev bench models`, at its default chance of failure."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from concrete import fhe
from concrete.ml import sklearn as models
from concrete.ml.torch.compile import compile_torch_model
from tasks import ALLOWED_LOSS, TREES, Prepared, Rows, Task, serve

sys.path.append(str(Path(__file__).parents[1] / "concrete-python"))
from stopwatch import Stopwatch  # noqa: E402

BITS = range(2, 9)


@dataclass(frozen=True)
class Candidate:
    settings: str
    circuit: Any
    quantise: Callable[[Rows], Rows]
    # From the circuit's results to classes.
    classify: Callable[[Rows], Rows]
    predictions: Rows


def configuration() -> Any:
    return fhe.Configuration(loop_parallelize=False, show_progress=True)


def built_in(task: Task, kind: Any, options: dict[str, Any], least: float) -> Iterator[Candidate]:
    for bits in BITS:
        model = kind(n_bits=bits, **options).fit(task.training, task.training_classes)
        predictions = model.predict(task.held_out)
        if task.accuracy(predictions) >= least:
            circuit = model.compile(task.training, configuration())

            def classify(results: Rows, model: Any = model) -> Rows:
                return np.asarray(model.post_processing(model.dequantize_output(results)).argmax(1))

            yield Candidate(f"n_bits={bits}", circuit, model.quantize_input, classify, predictions)
            return


def imported(task: Task, fitted: Any, least: float) -> Iterator[Candidate]:
    """For each way of rounding, and each width of it, the fewest bits that are accurate enough."""
    layers = [torch.nn.Linear(*each.shape) for each in fitted.coefs_]
    for layer, weights, biases in zip(layers, fitted.coefs_, fitted.intercepts_, strict=True):
        layer.weight.data, layer.bias.data = (
            torch.tensor(weights.T).float(),
            torch.tensor(biases).float(),
        )
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1])
    for method in ("exact", "approximate"):
        for rounding in range(3, 7):
            for bits in range(3, 7):
                module = compile_torch_model(
                    network,
                    task.training.astype(np.float32),
                    configuration=configuration(),
                    n_bits=bits,
                    rounding_threshold_bits={"n_bits": rounding, "method": method},
                )
                predictions = module.forward(task.held_out, fhe="simulate").argmax(axis=1)
                if task.accuracy(predictions) >= least:
                    yield Candidate(
                        f"n_bits={bits}, {method} rounding to {rounding}",
                        module.fhe_circuit,
                        module.quantize_input,
                        lambda results, of=module: of.dequantize_output(results).argmax(1),  # type: ignore[misc]
                        predictions,
                    )
                    break


def prepare(name: str, task: Task) -> Prepared:
    if name == "mlp":
        fitted = task.network()
    else:
        kind, options = (
            (models.XGBClassifier, TREES) if name == "trees" else (models.LogisticRegression, {})
        )
        fitted = kind.sklearn_model_class(**options).fit(task.training, task.training_classes)
    float_accuracy = task.accuracy(fitted.predict(task.held_out))
    least = float_accuracy - ALLOWED_LOSS
    candidates = (
        imported(task, fitted, least) if name == "mlp" else built_in(task, kind, options, least)
    )
    best = min(candidates, key=lambda each: each.circuit.complexity)
    circuit, stopwatch = best.circuit, Stopwatch()
    circuit.keygen()

    def evaluate(row: int) -> tuple[float, bool]:
        inputs = circuit.encrypt(best.quantise(task.held_out[[row]]))
        start = time.perf_counter()
        results = circuit.run(inputs)
        seconds = time.perf_counter() - start
        if circuit.programmable_bootstrap_count:
            seconds = stopwatch.seconds.get()
        return seconds, best.classify(circuit.decrypt(results))[0] == best.predictions[row]

    return Prepared(float_accuracy, task.accuracy(best.predictions), best.settings, evaluate)


if __name__ == "__main__":
    serve(prepare)
