"""Prepares the models of XGBoost and LightGBM for onnxmltools, which misreads some settings."""

import copy
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

_XGBOOST_OBJECTIVES = """binary:logistic multi:softprob multi:softmax reg:squarederror
    reg:squaredlogerror reg:absoluteerror reg:pseudohubererror reg:quantileerror reg:gamma
    reg:tweedie count:poisson""".split()
_LIGHTGBM_OBJECTIVES = """binary multiclass regression regression_l1 huber quantile gamma tweedie
    poisson""".split()


def _refuse(is_odd: Any, setting: str) -> None:
    if is_odd:
        raise ValueError(f"it has {setting}")


def _check_objective(objective: str, known: list[str]) -> None:
    _refuse(objective not in known, f"the objective {objective!r}, and not one of {known}")


def plain_xgboost(model: Any) -> Any:
    """A copy with the same trees."""
    booster = model.get_booster().copy()
    learner = json.loads(booster.save_config())["learner"]
    trees, sizes = learner["gradient_booster"], learner["learner_model_param"]
    objective = learner["objective"]["name"]
    _refuse(trees["name"] != "gbtree", f"the booster {trees['name']!r}, and not 'gbtree'")
    _check_objective(objective, _XGBOOST_OBJECTIVES)
    _refuse(callable(model.objective) and hasattr(model, "classes_"), "an objective of its own")
    _refuse(int(sizes["num_target"]) > 1, "several outputs; fit one model for each")
    _refuse("c" in (booster.feature_types or ()), "categorical columns; one-hot encode them")
    is_forest = int(trees["gbtree_model_param"]["num_parallel_tree"]) > 1
    _refuse(is_forest and int(sizes["num_class"]), "parallel trees for more than two classes")

    model = copy.copy(model)
    model._Booster, model.missing = booster, np.nan
    model.objective = objective.replace("softmax", "softprob")
    # onnxmltools reads only the default names and types of features.
    booster.feature_names = booster.feature_types = None
    return model


def plain_lightgbm(model: Any, dump: dict[str, Any]) -> Any:
    """A copy with the same trees. `dump` is its booster's."""
    objective, *details = dump.get("objective", "custom").split()
    _check_objective(objective, _LIGHTGBM_OBJECTIVES)
    for each in details:
        _refuse(each != "sigmoid:1" and not each.startswith("num_class"), f"the setting {each!r}")
    _refuse(dump["average_output"], "the boosting type 'rf'")
    _refuse(
        any(each["missing_type"] == "Zero" for each in lightgbm_splits(dump)), "zero_as_missing"
    )
    _refuse("leaf_coeff" in json.dumps(dump["tree_info"]), "linear_tree")

    model = copy.copy(model)
    if hasattr(model, "classes_"):
        # Labels play no part, and onnxmltools takes only some types of them.
        model._classes = np.arange(len(model.classes_))
    return model


def lightgbm_splits(dump: dict[str, Any]) -> Iterator[dict[str, Any]]:
    waiting = [each["tree_structure"] for each in dump["tree_info"]]
    while waiting:
        if "threshold" in (node := waiting.pop()):
            _refuse(node["decision_type"] != "<=", "categorical splits; one-hot encode the columns")
            waiting += [node["left_child"], node["right_child"]]
            yield node
