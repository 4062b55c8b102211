"""Converts scikit-learn's trees, forests and linear models to lutc programs."""

from ._convert import ConvertedModel, convert

__all__ = ["ConvertedModel", "convert"]
