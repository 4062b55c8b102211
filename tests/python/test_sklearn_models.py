"""Each kind of model, and each output, on scikit-learn's own data."""

from typing import Any

import numpy as np
import pytest
from converting import predict
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import datasets, decomposition, ensemble, linear_model, svm
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRegressor

import lutc
from lutc.sklearn import convert

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CANCER, WINE, DIGITS, DIABETES = (
    train_test_split(*load(return_X_y=True), random_state=0)
    for load in (
        datasets.load_breast_cancer,
        datasets.load_wine,
        datasets.load_digits,
        datasets.load_diabetes,
    )
)
FEW: dict[str, Any] = {"n_estimators": 6, "max_depth": 3, "random_state": 0}


def scaled(*steps: Any) -> Any:
    return make_pipeline(StandardScaler(), *steps)


def regressor_network(**options: Any) -> Any:
    return scaled(
        MLPRegressor(hidden_layer_sizes=(8,), learning_rate_init=0.05, random_state=0, **options)
    )


CLASSIFIERS = {
    "logistic": scaled(linear_model.LogisticRegression()),
    "discriminant": LinearDiscriminantAnalysis(),
    "boosting": ensemble.GradientBoostingClassifier(**FEW),
    "histograms": ensemble.HistGradientBoostingClassifier(max_iter=6),
    "xgboost": XGBClassifier(**FEW),
    "lightgbm": LGBMClassifier(**FEW, verbose=-1),
    "forest": ensemble.RandomForestClassifier(**FEW),
    "network": scaled(MLPClassifier((12, 6), random_state=0)),
    "tanh": scaled(MLPClassifier((8,), activation="tanh", random_state=0)),
    "components": scaled(decomposition.PCA(4), ensemble.RandomForestClassifier(**FEW)),
    "search": GridSearchCV(
        scaled(linear_model.LogisticRegression()), {"logisticregression__C": [1, 9]}
    ),
}


@pytest.mark.parametrize("data", [CANCER, WINE], ids=["cancer", "wine"])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classes_and_probabilities_agree(name: str, data: Any) -> None:
    training, unseen, classes, _ = data
    model = clone(CLASSIFIERS[name]).fit(training, classes)
    converted = convert(model, training)
    assert converted.agreement >= 0.99
    assert np.mean(predict(converted, unseen) == model.predict(unseen)) >= 0.99

    converted = convert(model, training, output="probability")
    errors = np.abs(predict(converted, unseen) - model.predict_proba(unseen)).max(axis=1)
    assert np.mean(errors <= 0.01) >= 0.975 and errors.max() <= converted.max_error


@pytest.mark.parametrize("name", ["logistic", "network"])
def test_digits_agree(name: str) -> None:
    training, unseen, classes, _ = DIGITS
    model = clone(CLASSIFIERS[name]).fit(training, classes)
    assert np.mean(predict(convert(model, training), unseen) == model.predict(unseen)) >= 0.99


@pytest.mark.parametrize("data", [CANCER, WINE], ids=["cancer", "wine"])
@pytest.mark.parametrize("model", [scaled(svm.LinearSVC()), CLASSIFIERS["boosting"]])
def test_scores_are_the_decision_function(model: Any, data: Any) -> None:
    training, unseen, classes, _ = data
    converted = convert(model.fit(training, classes), training, output="score")
    errors = np.abs(predict(converted, unseen) - model.decision_function(unseen))
    assert errors.max() <= converted.max_error and converted.error < 0.05


@pytest.mark.parametrize(
    ("model", "is_proved"),
    [
        (linear_model.Lasso(0.5), True),
        (linear_model.TweedieRegressor(alpha=0), True),
        (scaled(linear_model.PoissonRegressor()), False),
        (ensemble.GradientBoostingRegressor(**FEW), True),
        (ensemble.HistGradientBoostingRegressor(max_iter=6), True),
        (ensemble.HistGradientBoostingRegressor(max_iter=6, loss="poisson"), False),
        (XGBRegressor(**FEW), True),
        (XGBRegressor(**FEW, objective="count:poisson"), False),
        (LGBMRegressor(**FEW, verbose=-1), True),
        (regressor_network(), False),
        (regressor_network(activation="logistic"), False),
    ],
)
def test_regressors_keep_within_their_stated_error(model: Any, is_proved: bool) -> None:
    training, unseen, target, _ = DIABETES
    converted = convert(model.fit(training, target), training)
    errors = np.abs(predict(converted, unseen) - model.predict(unseen))
    assert converted.tolerance and converted.error <= converted.tolerance < 1
    assert errors.max() <= converted.max_error and np.mean(errors <= converted.tolerance) >= 0.98
    assert converted.max_error <= converted.tolerance or not is_proved


@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestRegressor(**FEW),
        ensemble.HistGradientBoostingRegressor(max_iter=6),
        XGBRegressor(**FEW),
        LGBMRegressor(**FEW, verbose=-1),
    ],
)
def test_missing_values_go_down_a_tree_as_in_the_model(model: Any) -> None:
    training, unseen, target, _ = (each.copy() for each in DIABETES)
    random = np.random.default_rng(0)
    # That it is missing says much. The model has seen no gap in the other columns.
    training[(target > 200) & (random.random(len(target)) < 0.7), 2] = np.nan
    training[random.random(len(target)) < 0.2, 8] = np.nan
    unseen[random.random(unseen.shape) < 0.3] = np.nan
    converted = convert(model.fit(training, target), training)
    assert (
        np.abs(predict(converted, unseen) - model.predict(unseen)).max() <= converted.max_error < 1
    )


@pytest.mark.parametrize(
    "model",
    [
        ensemble.HistGradientBoostingRegressor(max_iter=9),
        XGBRegressor(**FEW),
        LGBMRegressor(**FEW, verbose=-1),
    ],
)
def test_values_beside_a_threshold_go_as_in_the_model(model: Any) -> None:
    training = np.repeat(np.arange(1, 8, 2) / 10, 30)[:, None]
    near = np.arange(1, 8) / 10
    rows = np.concatenate([near, np.nextafter(near, 0), np.nextafter(near, 1), near - 3e-8])[
        :, None
    ]
    converted = convert(model.fit(training, 100 * training[:, 0]), training)
    assert np.abs(predict(converted, rows) - model.predict(rows)).max() <= converted.max_error < 1


def test_only_the_trees_before_an_early_stop_count() -> None:
    training, unseen, target, unseen_target = DIABETES
    model = XGBRegressor(max_depth=3, early_stopping_rounds=3)
    model.fit(training, target, eval_set=[(unseen, unseen_target)], verbose=False)
    converted = convert(model, training)
    assert (
        np.abs(predict(converted, unseen) - model.predict(unseen)).max() <= converted.max_error < 1
    )


def test_less_agreement_takes_fewer_bits() -> None:
    training, _, classes, _ = CANCER
    model = clone(CLASSIFIERS["network"]).fit(training, classes)
    coarse, fine = (convert(model, training, agreement=each) for each in (0.9, 0.999))
    assert 0.9 <= coarse.agreement < 0.999 <= fine.agreement
    assert all(coarse.widths[knob] < bits for knob, bits in fine.widths.items())


def test_a_network_runs_encrypted_and_reports_on_itself() -> None:
    training, unseen, classes, _ = WINE
    model = scaled(MLPClassifier((3,), learning_rate_init=0.05, random_state=0))
    converted = convert(model.fit(training, classes), training, agreement=0.9)
    results = converted.compile().run(converted.inputs(unseen[:3]))
    assert results.tolist() == predict(converted, unseen[:3]).tolist()
    assert f"predicted time: {converted.predicted_seconds:.3g} s" in converted.report()
    assert 0.05 < converted.predicted_seconds < 2


def test_boosted_trees_with_a_probability_are_quick() -> None:
    training, _, classes, _ = CANCER
    model = XGBClassifier(n_estimators=100, max_depth=4).fit(training, classes)
    assert convert(model, training, output="probability").predicted_seconds <= 3


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (linear_model.Ridge(), {"output": "class"}, "a regressor has no class"),
        (linear_model.RidgeClassifier(), {"output": "probability"}, "gives no probabilities"),
        (linear_model.RidgeClassifier(), {"output": "label"}, "'output' is 'label'"),
        (linear_model.RidgeClassifier(), {"agreement": 99}, "'agreement' is 99"),
        (linear_model.RidgeClassifier(), {"n_bits": 4}, "no option 'n_bits'"),
        (XGBClassifier(**FEW), {"weights": "public"}, "not trees"),
    ],
)
def test_bad_options_are_refused(model: Any, options: Any, words: str) -> None:
    training, _, classes, _ = WINE
    with pytest.raises(lutc.Error, match=words):
        convert(model.fit(training, classes), training, **options)
