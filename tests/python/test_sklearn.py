from typing import Any

import numpy as np
import pytest
from converting import predict
from sklearn import datasets, ensemble, linear_model, neighbors, preprocessing, svm, tree
from sklearn.pipeline import make_pipeline

import lutc
from lutc.sklearn import convert

WINE, CULTIVAR = datasets.load_wine(return_X_y=True)
NAMES = np.array(["barolo", "grignolino", "barbera"])[CULTIVAR]
# Features that are negative, fractional, large and whole, and the alcohol as a target.
FEATURES = np.column_stack([WINE[:, 6] - 3, WINE[:, 7], WINE[:, 9], WINE[:, 12]])
ALCOHOL = WINE[:, 0]


def run(model: Any, target: Any) -> tuple[Any, float]:
    """The program's predictions, and its bound on the error."""
    converted = convert(model.fit(FEATURES, target), FEATURES)
    return predict(converted, FEATURES), converted.max_error


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(preprocessing.MinMaxScaler(), tree.DecisionTreeClassifier(random_state=0)),
        ensemble.RandomForestClassifier(3, random_state=0),
    ],
)
def test_pure_leaves_are_exact(model: Any) -> None:
    predictions, error = run(model, NAMES)
    assert error == 0
    assert predictions.tolist() == model.predict(FEATURES).tolist()


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (ensemble.ExtraTreesClassifier(3, max_depth=3, random_state=0), NAMES),
        (make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression()), NAMES),
        (linear_model.RidgeClassifier(), CULTIVAR == 1),
    ],
)
def test_classes_agree_unless_scores_are_within_the_bound(model: Any, target: Any) -> None:
    predictions, error = run(model, target)
    scores = (getattr(model, "decision_function", None) or model.predict_proba)(FEATURES)
    margins = np.abs(scores) if scores.ndim == 1 else np.diff(np.sort(scores))[:, -1] / 2
    is_clear = margins > error
    assert is_clear.mean() > 0.9
    assert predictions[is_clear].tolist() == model.predict(FEATURES)[is_clear].tolist()


@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestRegressor(2, max_depth=2, random_state=0),
        make_pipeline(preprocessing.RobustScaler(), linear_model.Ridge()),
    ],
)
def test_regressors_keep_within_the_bound(model: Any) -> None:
    predictions, error = run(model, ALCOHOL)
    assert np.abs(predictions - model.predict(FEATURES)).max() <= error + 1e-9
    assert error < 0.02 * np.ptp(ALCOHOL)


def test_a_named_tree_runs_encrypted() -> None:
    rows, classes = datasets.load_iris(return_X_y=True)
    model = tree.DecisionTreeClassifier(max_depth=2, random_state=0).fit(rows[:, 3:], classes)
    expected = model.predict(rows[::50, 3:]).tolist()
    model.feature_names_in_ = np.array(["petal width (cm)"])
    converted = convert(model, rows[:, 3:])
    assert "petal_width_cm: ufix<2, " in converted.source
    program = lutc.compile(converted.source)
    assert program.run(converted.inputs(rows[::50, 3:])).tolist() == expected == [0, 1, 2]
    with pytest.raises(lutc.Error, match="outside the range"):
        program.run(converted.inputs([[40]]), mode="clear")
    assert program.run(converted.inputs([[40]], clip=True), mode="clear").tolist() == [2]


@pytest.mark.parametrize(
    ("model", "target", "words"),
    [
        (neighbors.KNeighborsRegressor(), ALCOHOL, "cannot convert KNeighborsRegressor"),
        (svm.SVC(kernel="linear", C=0.001), NAMES, "weighted sums"),
        (linear_model.Ridge(), WINE[:, :2], "several outputs"),
        (tree.DecisionTreeRegressor(), np.ones(len(WINE)), "one result for every input"),
        (make_pipeline(preprocessing.Normalizer(), linear_model.Ridge()), ALCOHOL, "Normalizer"),
    ],
)
def test_other_models_are_refused(model: Any, target: Any, words: str) -> None:
    with pytest.raises(lutc.Error, match=words):
        convert(model.fit(FEATURES, target), FEATURES)


def test_bad_samples_are_refused() -> None:
    with pytest.raises(lutc.Error, match="not a fitted"):
        convert(linear_model.Ridge(), FEATURES)
    model = linear_model.Ridge().fit(FEATURES, ALCOHOL)
    with pytest.raises(lutc.Error, match=r"needs \(rows, 4\)"):
        convert(model, WINE)
    with pytest.raises(lutc.Error, match=r"\[0, 1\] is nan"):
        convert(model, [[0, np.nan, 0, 0]])
