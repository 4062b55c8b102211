"""Runs converted models in the clear, which needs no plan and so takes no time."""

import json
import os
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lutc.onnx import ConvertedModel


def _text(value: Any) -> str:
    if np.ndim(value):
        return f"[{','.join(map(_text, value))}]"
    return format(Decimal(float(value)), "f")


def _run(source: Path, inputs: dict[str, Any], weights: dict[str, Any]) -> NDArray[Any]:
    public = [f'"{name}":{_text(values)}' for name, values in weights.items()]
    rows = (
        [f'"{name}":{_text(value)}' for name, value in zip(inputs, row, strict=True)] + public
        for row in zip(*inputs.values(), strict=True)
    )
    command: list[Any] = [os.environ["LUTC"], "run", source, "--mode=clear", "--input=-"]
    text = "".join("{" + ",".join(row) + "}\n" for row in rows)
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert not done.stderr, done.stderr
    return np.array([json.loads(line) for line in done.stdout.splitlines()])


def run_source(model: ConvertedModel, inputs: dict[str, Any]) -> NDArray[Any]:
    """The text that stands alone."""
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "alone.lut")).write_text(model.source)
        return _run(source, inputs, model.weights)


def predict(model: ConvertedModel, rows: Any, clip: bool = False) -> NDArray[Any]:
    """The program as it is saved, with its weights in files."""
    with tempfile.TemporaryDirectory() as folder:
        model.save(folder)
        inputs = model.inputs(rows, clip=clip)
        return model.predictions(_run(Path(folder, "model.lut"), inputs, model.weights))
