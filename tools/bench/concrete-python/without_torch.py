"""Imports Concrete without torch, whose pooling functions it names on import."""

import sys
from unittest.mock import Mock

sys.modules["torch"] = Mock(spec=["max_pool1d", "max_pool2d", "max_pool3d"])

from concrete import fhe  # noqa: E402

__all__ = ["fhe"]
