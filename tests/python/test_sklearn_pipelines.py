"""The steps before a model, and the file from which a client does them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from converting import predict, run_source
from lightgbm import LGBMRegressor
from sklearn import preprocessing
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, Ridge
from sklearn.pipeline import make_pipeline, make_union
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

import lutc
from lutc.sklearn import convert


def people(count: int, seed: int) -> tuple[Any, Any]:
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "name": [f"person {i}" for i in range(count)],
            "age (years)": random.integers(18, 90, count),
            "income": random.lognormal(10, 0.5, count),
            "town": random.choice(["Åre", "St. Ives", "<none>"], count),
            "return": random.normal(size=count),
        }
    )
    target = frame["age (years)"] + frame["income"] / 900 + 30 * (frame["town"] == "Åre")
    frame.loc[random.random(count) < 0.1, "income"] = np.nan
    frame.loc[random.random(count) < 0.1, "town"] = np.nan
    return frame, target.to_numpy()


(TRAINING, TARGET), (UNSEEN, _) = people(300, 0), people(200, 1)
NUMBERS = ["age (years)", "income", "return"]


def prepared(numbers: Any, town: Any, model: Any, **options: Any) -> Any:
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), numbers), NUMBERS),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), town), ["town"]),
        **options,
    )
    return make_pipeline(steps, model).fit(TRAINING, TARGET)


def assert_close(model: Any, training: Any, unseen: Any) -> None:
    converted = convert(model, training)
    errors = np.abs(predict(converted, unseen) - model.predict(unseen))
    assert errors.max() <= converted.max_error < 0.5


@pytest.mark.parametrize(
    "numbers",
    [
        preprocessing.StandardScaler(),
        preprocessing.MinMaxScaler(clip=True),
        preprocessing.PowerTransformer(),
        preprocessing.QuantileTransformer(n_quantiles=20),
        preprocessing.QuantileTransformer(n_quantiles=20, output_distribution="normal"),
        preprocessing.KBinsDiscretizer(3, strategy="uniform", encode="onehot-dense"),
        preprocessing.Binarizer(threshold=0.5),
        make_pipeline(preprocessing.RobustScaler(), PCA(2)),
        make_union(SelectKBest(f_regression, k=1), preprocessing.MaxAbsScaler()),
    ],
)
def test_steps_on_numbers(numbers: Any) -> None:
    assert_close(prepared(numbers, preprocessing.OneHotEncoder(), Ridge()), TRAINING, UNSEEN)


@pytest.mark.parametrize(
    "town",
    [
        preprocessing.OneHotEncoder(handle_unknown="ignore"),
        preprocessing.OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=2),
        preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        preprocessing.TargetEncoder(target_type="continuous"),
    ],
)
@pytest.mark.parametrize("model", [Ridge(), RandomForestRegressor(3, max_depth=4, random_state=0)])
def test_encoders_treat_strangers_as_in_the_model(town: Any, model: Any) -> None:
    unseen = UNSEEN.replace("St. Ives", "Nowhere")
    assert_close(prepared("passthrough", town, model), TRAINING, pd.concat([UNSEEN, unseen]))


@pytest.mark.parametrize(
    "model", [XGBRegressor(n_estimators=5, max_depth=3), LGBMRegressor(n_estimators=5, verbose=-1)]
)
def test_boosters_on_frames_and_on_sparse_rows(model: Any) -> None:
    assert_close(model.fit(TRAINING[NUMBERS], TARGET), TRAINING[NUMBERS], UNSEEN[NUMBERS])
    assert "age_years: " in convert(model, TRAINING[NUMBERS]).source
    # XGBoost takes what a sparse matrix leaves out to be missing.
    encoder = preprocessing.OneHotEncoder()
    assert_close(prepared("passthrough", encoder, model, sparse_threshold=1), TRAINING, UNSEEN)


def test_a_client_prepares_rows_from_its_file(tmp_path: Path) -> None:
    encoder = preprocessing.OneHotEncoder(drop="first")
    model = prepared(preprocessing.StandardScaler(), encoder, Ridge())
    converted = convert(model, TRAINING)
    converted.save(tmp_path)
    client = lutc.Preprocessor.load(tmp_path / "preprocessor.json")
    assert client == converted.preprocessor
    inputs = client.inputs({name: UNSEEN[name].tolist() for name in reversed(UNSEEN.columns)})
    assert list(inputs) == "age_years income income_missing town_St_Ives town_re x_return".split()
    errors = np.abs(client.predictions(run_source(converted, inputs)) - model.predict(UNSEEN))
    assert errors.max() <= converted.max_error

    with pytest.raises(lutc.Error, match="the column 'town' holds 'Nowhere', but its categories"):
        client.inputs(UNSEEN.assign(town="Nowhere"))
    with pytest.raises(lutc.Error, match="the column 'income' must hold numbers"):
        client.inputs(UNSEEN.assign(income="much"))
    with pytest.raises(lutc.Error, match="lack the column 'income'"):
        client.inputs(UNSEEN.drop(columns="income"))
    with pytest.raises(lutc.Error, match="is not a model's preprocessor"):
        lutc.Preprocessor.load(tmp_path / "conversion.json")


@pytest.mark.parametrize("kind", [Lasso, lambda: DecisionTreeRegressor(max_depth=2)])
def test_the_clients_file_does_not_show_what_the_model_reads(kind: Any) -> None:
    rows = np.random.default_rng(0).normal(size=(200, 3))
    models = [kind().fit(rows, 9 * rows[:, column]) for column in (0, 2)]
    first, second = (convert(each, rows) for each in models)
    steps = [[f.type.fraction_bits for f in each.preprocessor.features] for each in (first, second)]
    assert len(set(np.subtract(steps[0], steps[1]))) == 1
    assert convert(models[1], rows, like=first).preprocessor == first.preprocessor


def test_saving_replaces_no_other_model(tmp_path: Path) -> None:
    rows = TRAINING[["age (years)", "return"]]
    first, second = (convert(Ridge().fit(rows, TARGET * each), rows) for each in (1, 2))
    first.save(tmp_path)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    with pytest.raises(lutc.Error, match="exists"):
        second.save(tmp_path)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before
    second.save(tmp_path, force=True)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} != before


def test_a_clients_step_cannot_follow_one_that_mixes_columns() -> None:
    model = prepared(
        make_pipeline(PCA(2), preprocessing.Binarizer()), preprocessing.OrdinalEncoder(), Ridge()
    )
    with pytest.raises(lutc.Error, match="Binarizer here: it runs on the client"):
        convert(model, TRAINING)
