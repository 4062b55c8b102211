import os
import subprocess
import sys
from pathlib import Path

import pytest

import lutc

# A process opens its GPU once, so each case has a process of its own.
SCRIPT = """
import sys, lutc
program = lutc.compile("fn main(x: u2) -> u4 { x * x }", device=sys.argv[1])
try:
    print(program.run({"x": 3}, device=sys.argv[2] or None))
except lutc.Error as error:
    print(error)
"""


def run(planned: str, asked: str, **settings: str) -> str:
    command = [sys.executable, "-c", SCRIPT, planned, asked]
    package = str(Path(lutc.__file__).parents[1])
    environment = {**os.environ, "PYTHONPATH": package, **settings}
    return subprocess.check_output(command, env=environment, text=True).strip()


def test_a_server_takes_the_device_that_is_asked_for_or_else_planned_for() -> None:
    emulated = Path(os.environ["LUTC"]).parents[1] / "tests" / "emulated"
    assert run("cpu", "cuda", LD_LIBRARY_PATH=str(emulated)) == "9"
    assert run("cuda", "cpu", CUDA_VISIBLE_DEVICES="") == "9"
    assert "the device 'cuda' cannot be used" in run("cuda", "", CUDA_VISIBLE_DEVICES="")


def test_an_unknown_device_is_refused(square: lutc.Program) -> None:
    with pytest.raises(lutc.UsageError, match="'device' is 'gpu'"):
        square.run({"x": 1, "plus": 0}, device="gpu")  # type: ignore[arg-type]
