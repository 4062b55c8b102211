"""Converts fitted models of scikit-learn, XGBoost and LightGBM to lutc programs."""

from .._models.converted import ConvertedModel
from ._convert import convert

__all__ = ["ConvertedModel", "convert"]
