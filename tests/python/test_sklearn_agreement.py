"""A converted model predicts what its model does, on rows that it has not seen."""

import re
from typing import Any

import numpy as np
import pytest
from converting import predict, run_source
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Perceptron, Ridge
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import lutc
from lutc.sklearn import convert

Rows = NDArray[Any]


def uniform(count: int, seed: int) -> Rows:
    return np.random.default_rng(seed).random((count, 3))


def score(rows: Rows) -> Rows:
    return np.asarray(rows @ [1, 0.7, -0.4] + 0.2 * np.sin(9 * rows[:, 0]) - 0.65)


def with_outliers(rows: Rows, largest: float) -> Rows:
    rows = rows.copy()
    rows[range(5), [0, 1, 2, 0, 1]] = largest * np.array([1, 0.5, 0.8, 0.1, 0.3])
    return rows


TRAINING, UNSEEN = uniform(2000, 0), uniform(1000, 1)


def small_tree() -> Any:
    return DecisionTreeClassifier(max_depth=5, random_state=0)


@pytest.mark.parametrize(
    ("training", "samples"),
    [
        (with_outliers(TRAINING, 120_000), None),
        (with_outliers(TRAINING, 1e14), None),
        (TRAINING, [[0, 0, 0], [1, 1, 1]]),
        (TRAINING, [[0, 0, 0], [120_000, 120_000, 120_000]]),
        (TRAINING, np.round(TRAINING)),
    ],
    ids=["outliers", "huge outliers", "two whole rows", "two rows far apart", "whole rows"],
)
def test_a_tree_takes_its_precision_from_its_thresholds(training: Rows, samples: Any) -> None:
    model = small_tree().fit(training, score(TRAINING) > 0)
    converted = convert(model, training if samples is None else samples)
    expected = model.predict(UNSEEN)
    assert converted.max_error == 0
    assert predict(converted, UNSEEN).tolist() == expected.tolist()
    # The source also stands alone, given the values as they are.
    alone = run_source(converted, {f"x{i}": UNSEEN[:, i] for i in range(3)})
    assert np.mean(alone == expected) >= 0.99


@pytest.mark.parametrize(
    "samples",
    [with_outliers(TRAINING, 120_000), [[0, 0, 0], [1, 1, 1]], np.round(TRAINING)],
    ids=["outliers", "two whole rows", "whole rows"],
)
def test_linear_models_keep_fractions(samples: Any) -> None:
    classifier = LogisticRegression().fit(TRAINING, score(TRAINING) > 0)
    predictions = predict(convert(classifier, samples), UNSEEN)
    assert np.mean(predictions == classifier.predict(UNSEEN)) >= 0.99

    regressor = Ridge().fit(TRAINING, score(TRAINING))
    converted = convert(regressor, samples)
    errors = np.abs(predict(converted, UNSEEN) - regressor.predict(UNSEEN))
    assert errors.max() <= converted.max_error < 0.01


def test_a_value_on_a_threshold_goes_where_float32_sends_it() -> None:
    samples = [[1], [3], [5]]
    model = make_pipeline(StandardScaler(), small_tree()).fit(samples, [0, 1, 2])
    rows = np.array([[2], [4], [2 - 1e-9], [2 + 1e-9], [2 + 1e-6], [4 - 1e-6]])
    assert model.predict(rows)[0] == 0
    assert predict(convert(model, samples), rows).tolist() == model.predict(rows).tolist()
    for converted in (convert(model, samples), convert(model, samples, input_bits=8)):
        alone = run_source(converted, {"x0": np.array([2, 4])})
        assert alone.tolist() == model.predict(rows[:2]).tolist()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("decimals", [0, 1])
def test_a_forest_keeps_every_branch_on_data_that_meet_its_thresholds(
    dtype: type, decimals: int
) -> None:
    rows: Rows = np.round(UNSEEN * 50 / 10**decimals, decimals).astype(dtype)
    forest = RandomForestRegressor(3, max_depth=4, random_state=0)
    model = make_pipeline(StandardScaler(), MinMaxScaler(), forest)
    converted = convert(model.fit(rows[:40], score(UNSEEN[:40])), rows[:40])
    rows = np.concatenate([rows, (UNSEEN * 50 / 10**decimals).astype(dtype)])
    expected = model.predict(rows)
    assert np.abs(predict(converted, rows) - expected).max() <= converted.max_error < 0.01
    assert model.predict(converted.rounded(rows)).tolist() == expected.tolist()


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), LinearSVC(random_state=0)),
        Perceptron(),
        RandomForestClassifier(4, max_depth=3, random_state=0),
    ],
)
def test_classes_agree_on_the_breast_cancer_data(model: Any) -> None:
    data = datasets.load_breast_cancer(return_X_y=True)
    training, unseen, classes, _ = train_test_split(*data, random_state=0)
    converted = convert(model.fit(training, classes), training)
    assert np.mean(predict(converted, unseen) == model.predict(unseen)) >= 0.99


@pytest.mark.parametrize("bits", [{}, {"input_bits": 4}, {"weight_bits": 3}])
@pytest.mark.parametrize(
    "model",
    [
        RandomForestRegressor(3, max_depth=4, random_state=0),
        make_pipeline(StandardScaler(), Ridge()),
    ],
)
def test_max_error_covers_the_rounding_of_inputs(model: Any, bits: Any) -> None:
    converted = convert(model.fit(TRAINING, score(TRAINING)), TRAINING, **bits)
    errors = np.abs(predict(converted, UNSEEN) - model.predict(UNSEEN))
    assert errors.max() <= converted.max_error
    # What is asked for rules, even where it is too coarse.
    assert errors.max() > 0.01 if bits else converted.max_error < 0.01


def test_an_outlying_target_does_not_coarsen_the_other_leaves() -> None:
    target = np.append(1e6, score(TRAINING)[1:])
    model = DecisionTreeRegressor(max_leaf_nodes=16, random_state=0).fit(TRAINING, target)
    converted = convert(model, TRAINING)
    errors = np.abs(predict(converted, UNSEEN) - model.predict(UNSEEN))
    assert errors.max() <= converted.max_error < 0.01


@pytest.mark.parametrize("model", [small_tree(), LogisticRegression()])
def test_rows_a_little_beyond_the_samples_are_taken(model: Any) -> None:
    converted = convert(model.fit(TRAINING - 0.5, score(TRAINING) > 0), TRAINING - 0.5)
    rows = (UNSEEN - 0.5) * 1.8
    assert np.mean(predict(converted, rows) == model.predict(rows)) >= 0.99


def test_clipping_changes_no_branch_even_if_thresholds_lie_beyond_the_samples() -> None:
    model = small_tree().fit(TRAINING * 100, score(TRAINING) > 0)
    rows = UNSEEN * 400 - 150
    predictions = predict(convert(model, TRAINING), rows, clip=True)
    assert predictions.tolist() == model.predict(rows).tolist()


def test_ordinary_features_stay_narrow() -> None:
    def types(rows: Rows, **bits: Any) -> list[str]:
        source = convert(small_tree().fit(rows, score(TRAINING) > 0), rows, **bits).source
        return re.findall(r"x\d: (.*),", source)

    assert types(np.round(TRAINING)) == ["u1"] * 3
    assert types(np.floor(TRAINING * 11)) == ["u4"] * 3
    assert types(TRAINING * 0.99, input_bits=5) == ["ufix<1, 5>"] * 3
    assert max(sum(map(int, re.findall(r"\d+", each))) for each in types(TRAINING)) <= 12


@pytest.mark.parametrize("model", [small_tree(), LogisticRegression()])
def test_a_feature_that_needs_too_many_bits_is_named(model: Any) -> None:
    model.fit(TRAINING, score(TRAINING) > 0)
    model.feature_names_in_ = np.array(["age", "income", "debt"])
    samples = np.vstack([TRAINING, [0.5, 1e30, 0.5]])
    with pytest.raises(lutc.Error, match="the feature 'income' needs"):
        convert(model, samples)
