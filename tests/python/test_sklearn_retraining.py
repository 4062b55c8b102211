"""Later models run on the first one's keys."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from converting import predict
from sklearn import datasets
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import lutc
from lutc.sklearn import convert

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ROWS, CLASSES = datasets.load_breast_cancer(return_X_y=True)
ROWS = ROWS[:, 20:]
STORED = ROWS[17:23]


def trained(last: Any, seed: int) -> tuple[Any, Any]:
    chosen = np.random.default_rng(seed).permutation(len(ROWS))[:400]
    return make_pipeline(StandardScaler(), last).fit(ROWS[chosen], CLASSES[chosen]), ROWS[chosen]


@pytest.mark.parametrize(
    ("kind", "count"),
    [(LogisticRegression, 2), (lambda: DecisionTreeClassifier(max_depth=4, random_state=0), 10)],
    ids=["linear", "tree"],
)
def test_retrained_models_run_on_stored_inputs(kind: Any, count: int, tmp_path: Path) -> None:
    first = convert(*trained(kind(), 0))
    first.save(tmp_path / "0")
    interface = first.compile().interface
    client, key = lutc.keygen(interface)
    stored = client.encrypt(first.preprocessor.inputs(STORED))
    for week in range(1, count + 1):
        model, rows = trained(kind(), week)
        converted = convert(model, rows, like=tmp_path / str(week - 1))
        converted.save(tmp_path / str(week))
        results = lutc.Server(converted.compile(interface=interface), key).evaluate(stored)
        assert client.decrypt(results).tolist() == model.predict(STORED).tolist()


def test_public_weights_need_no_build() -> None:
    first = convert(*trained(LogisticRegression(), 0), weights="public")
    program = first.compile()
    client, key = lutc.keygen(program.interface)
    stored, server = client.encrypt(first.inputs(STORED)), lutc.Server(program, key)
    opposite = make_pipeline(StandardScaler(), LogisticRegression()).fit(ROWS, 1 - CLASSES)
    for model, rows in (trained(LogisticRegression(C=2), 1), (opposite, ROWS)):
        results = server.evaluate(stored, public=convert(model, rows, like=first).weights)
        assert client.decrypt(results).tolist() == model.predict(STORED).tolist()


@pytest.mark.parametrize("output", ["class", "probability", "score"])
@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_network_with_public_weights_keeps_its_source(activation: str, output: Any) -> None:
    def network(seed: int, size: int = 8) -> tuple[Any, Any]:
        return trained(MLPClassifier((size,), activation=activation, random_state=seed), seed)

    first = convert(*network(0), weights="public", output=output)
    model, rows = network(1)
    second = convert(model, rows, like=first)
    assert second.source == first.source
    results = predict(second, ROWS)
    classes = {"class": results, "probability": results.argmax(-1), "score": results > 0}[output]
    assert np.mean(classes == model.predict(ROWS)) >= 0.99
    with pytest.raises(lutc.Error, match="other layers"):
        convert(*network(1, 9), like=first)


def test_what_the_clients_cannot_send_is_refused() -> None:
    first = convert(*trained(LogisticRegression(), 0))
    with pytest.raises(lutc.Error, match=r"rows of \(10,\), but this one of \(9,\)"):
        convert(LogisticRegression().fit(ROWS[:, 1:] / 99, CLASSES), ROWS[:, 1:], like=first)
    with pytest.raises(lutc.Error, match="the clients know the classes"):
        convert(DecisionTreeClassifier(max_depth=2).fit(ROWS, CLASSES + 1), ROWS, like=first)
    with pytest.raises(lutc.Error, match="within the earlier model's types"):
        convert(DecisionTreeClassifier().fit(ROWS / 999, CLASSES), ROWS / 999, like=first)

    def coded(towns: list[str]) -> tuple[Any, Any]:
        rows = [[each] for each in towns]
        return make_pipeline(OneHotEncoder(), Ridge()).fit(rows, range(len(rows))), rows

    earlier = convert(*coded(["a", "b", "c"]))
    assert predict(convert(*coded(["c", "a"]), like=earlier), [["a"]]) == pytest.approx(0.75, 0.01)
    with pytest.raises(lutc.Error, match="takes 'd' of column 0"):
        convert(*coded(["a", "d"]), like=earlier)

    def filled(value: float) -> tuple[Any, Any]:
        rows = np.where(ROWS[:, :1] > 15, np.nan, ROWS[:, :1])
        imputer = SimpleImputer(strategy="constant", fill_value=value)
        return make_pipeline(imputer, Ridge()).fit(rows, CLASSES), rows

    with pytest.raises(lutc.Error, match="prepare column 0 as the earlier model did"):
        convert(*filled(30), like=convert(*filled(20)))
