"""A model with unusual settings or data is converted right, or refused with the cause."""

from typing import Any

import numpy as np
import pandas as pd
import pytest
from converting import predict, run_source
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor, XGBRFClassifier

import lutc
from lutc.sklearn import convert

ROWS, THREE = datasets.load_wine(return_X_y=True)
ROWS, TWO = ROWS[:, [0, 6, 9]], THREE == 1
XGB: dict[str, Any] = {"n_estimators": 3, "max_depth": 2}
LGBM: dict[str, Any] = {**XGB, "verbose": -1}


def assert_close(model: Any, rows: Any, unseen: Any = None) -> None:
    unseen = rows if unseen is None else unseen
    classifies = hasattr(model, "predict_proba")
    converted = convert(model, rows, output="probability" if classifies else "score")
    expected = model.predict_proba(unseen) if classifies else model.predict(unseen)
    assert np.abs(predict(converted, unseen) - expected).max() <= converted.max_error < 0.1


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (XGBClassifier(**XGB, objective="multi:softmax"), THREE),
        (XGBRFClassifier(**XGB), TWO),
        (XGBRegressor(**XGB, objective="reg:absoluteerror"), THREE),
        (XGBRegressor(**XGB, objective="reg:squaredlogerror"), THREE),
        (XGBRegressor(**XGB, objective="reg:quantileerror", quantile_alpha=0.7), ROWS[:, 1]),
        (XGBRegressor(**XGB, missing=ROWS[0, 0]), THREE),
        (LGBMClassifier(**LGBM), TWO),
        (LGBMClassifier(**LGBM, boosting_type="dart"), THREE),
        (LGBMRegressor(**LGBM, objective="l1"), THREE),
        (GradientBoostingClassifier(**XGB, init="zero"), THREE),
    ],
)
def test_unusual_settings(model: Any, target: Any) -> None:
    assert_close(model.fit(ROWS, target), ROWS)


@pytest.mark.parametrize(
    ("model", "target", "words"),
    [
        (XGBClassifier(**XGB, booster="dart"), TWO, "the booster 'dart'"),
        (XGBClassifier(booster="gblinear"), TWO, "the booster 'gblinear'"),
        (XGBClassifier(**XGB, objective="binary:hinge"), TWO, "the objective 'binary:hinge'"),
        (XGBRFClassifier(**XGB), THREE, "parallel trees"),
        (XGBRegressor(**XGB), ROWS, "several outputs"),
        (LGBMClassifier(**LGBM, linear_tree=True), TWO, "linear_tree"),
        (LGBMClassifier(**LGBM, zero_as_missing=True), TWO, "zero_as_missing"),
        (LGBMClassifier(**LGBM, sigmoid=2), TWO, "'sigmoid:2'"),
        (LGBMClassifier(**LGBM, objective="multiclassova"), THREE, "'multiclassova'"),
        (LGBMRegressor(**LGBM, reg_sqrt=True), THREE, "'sqrt'"),
        (LGBMRegressor(**LGBM, boosting_type="rf", colsample_bytree=0.5), THREE, "'rf'"),
        (make_pipeline(StandardScaler(), SGDClassifier("log_loss")), THREE, "sigmoid or softmax"),
    ],
)
def test_other_settings_are_refused_by_name(model: Any, target: Any, words: str) -> None:
    with pytest.raises(lutc.Error, match=words):
        assert_close(model.fit(ROWS, target), ROWS)


def test_xgboost_takes_flags_and_sparse_samples() -> None:
    frame = pd.DataFrame({"strong": ROWS[:, 0] > 13, "hue": ROWS[:, 2]})
    assert_close(XGBRegressor(**XGB).fit(frame, THREE), frame)
    rows = sparse.csr_matrix(np.where(TWO[:, None], 0, ROWS - ROWS.mean(axis=0)))
    assert_close(XGBClassifier(**XGB).fit(rows, TWO), rows)


def test_columns_are_found_by_name_and_only_those_that_are_read() -> None:
    frame = pd.DataFrame(ROWS, columns=["a", "b", "unread"])
    model = make_pipeline(make_column_transformer((StandardScaler(), ["b", "a"])), Ridge())
    converted = convert(model.fit(frame, THREE), frame)
    errors = predict(converted, frame[["b", "a"]]) - model.predict(frame)
    assert np.abs(errors).max() <= converted.max_error < 0.1

    columns = {name: frame[name].tolist() for name in frame}
    assert "unread: " in convert(Ridge().fit(ROWS, THREE), columns).source


def test_none_is_a_category() -> None:
    frame = pd.DataFrame({"kind": pd.Series(["a", None, "b"] * 9, dtype=object)})
    assert_close(make_pipeline(OneHotEncoder(), Ridge()).fit(frame, [0, 2, 1] * 9), frame)


def test_a_client_rounds_no_fraction_across_a_threshold_between_whole_numbers() -> None:
    rows = np.arange(40.0)[:, None] % 5
    model = XGBRegressor(n_estimators=3).fit(rows, rows[:, 0])
    converted = convert(model, rows)
    assert predict(converted, [[2.6]]) == pytest.approx(model.predict([[2.6]]), abs=0.01)
    with pytest.raises(lutc.Error, match="column 0 holds 2.6, but all the model's samples"):
        converted.preprocessor.inputs([[2.6]])


@pytest.mark.parametrize("value", [2.6, -99])
def test_gaps_are_filled_though_the_samples_have_none(value: float) -> None:
    rows, imputer = (
        np.arange(40.0)[:, None] % 5,
        SimpleImputer(strategy="constant", fill_value=value),
    )
    model = make_pipeline(imputer, XGBRegressor(n_estimators=3)).fit(rows, rows[:, 0])
    converted = convert(model, rows)
    results = run_source(converted, converted.preprocessor.inputs([[np.nan]]))
    assert results == pytest.approx(model.predict([[np.nan]]), abs=0.01)


def test_another_fill_value_counts_though_the_samples_have_no_gaps() -> None:
    def filling(value: float) -> Any:
        imputer = SimpleImputer(strategy="constant", fill_value=value)
        return make_pipeline(imputer, Ridge()).fit(ROWS, THREE)

    with pytest.raises(lutc.Error, match="prepare column 0 as the earlier model did"):
        convert(filling(5), ROWS, like=convert(filling(3), ROWS))
