import html
import re
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pytest

import lutc

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def identity() -> lutc.Program:
    types = {
        "byte": "u8",
        "word": "u64",
        "wide": "i100",
        "half": "fix<4, 1>",
        "fine": "ufix<1, 70>",
        "text": "[u8; 3]",
        "pairs": "[(bool, [i4; 2]); 3]",
    }
    entries = (f"pub fn {name}(x: {type}) -> {type} {{ x }}" for name, type in types.items())
    return lutc.compile("\n".join(entries))


@pytest.mark.parametrize("mode", ["clear", "simulate", "encrypted"])
def test_modes_agree(square: lutc.Program, mode: Literal["clear", "simulate", "encrypted"]) -> None:
    results = square.run({"x": np.arange(4), "plus": 7}, mode=mode)
    assert results.dtype == np.int64
    assert results.tolist() == [7, 8, 11, 16]


def test_a_file_and_one_row() -> None:
    risk = lutc.compile_file(EXAMPLES / "risk.lut")
    assert risk.run({"readings": [1.25, 0.75, 0.5], "limit": 0.75}) == (0.859375, True)


@pytest.mark.parametrize(
    ("entry", "given", "expected", "dtype"),
    [
        ("byte", np.array([3.0, 255.0], np.float32), [3, 255], np.int64),
        ("word", [2**64 - 1, 2**53 + 1], [2**64 - 1, 2**53 + 1], np.uint64),
        ("wide", [2**63 + 1, -1, -(2**99)], [2**63 + 1, -1, -(2**99)], object),
        ("half", [0.25, -0.25, Fraction(-4, 3), "2.5"], [0.5, 0, -1.5, 2.5], np.float64),
        ("fine", [1 + Fraction(1, 2**70), 0.1], [1 + Fraction(1, 2**70), Fraction(0.1)], object),
        ("text", b"oak", [111, 97, 107], np.int64),
    ],
)
def test_values_are_exact(
    identity: lutc.Program, entry: str, given: Any, expected: list[Any], dtype: type
) -> None:
    result = identity.run({"x": given}, entry=entry)
    assert result.tolist() == expected
    assert result.dtype == dtype


def test_an_array_of_tuples_is_a_tuple_of_arrays(identity: lutc.Program) -> None:
    numbers = np.arange(-6, 6).reshape(2, 3, 2)
    flags, same = identity.run({"x": ([True, False, True], numbers)}, entry="pairs")
    assert flags.dtype == bool
    assert flags.tolist() == [[True, False, True]] * 2
    assert same.tolist() == numbers.tolist()


@pytest.mark.parametrize(
    ("entry", "inputs", "words"),
    [
        ("byte", {"x": [1, 256]}, "row 2: 'x' is '256', outside the range of u8"),
        ("byte", {"x": 1.5}, "'x' must be an integer"),
        ("byte", {"x": np.nan}, "'x' must be a number"),
        ("byte", {"x": np.ma.array([1, 2], mask=[False, True])}, "row 2: 'x' has no value"),
        ("byte", {"x": []}, "no rows"),
        ("byte", {}, "'x' is missing"),
        ("byte", {"x": 1, "y": 2}, "no parameter is named 'y'"),
        ("byte", np.arange(3), "inputs must map the names"),
        ("text", {"x": np.zeros((3, 2))}, "shape (3, 2), but needs (3,) or (rows, 3)"),
        ("pairs", {"x": [True, 1]}, "must be a Python tuple"),
        ("pairs", {"x": (np.ones((2, 3)), np.ones((4, 3, 2)))}, "2 rows, but 'x.1' has 4"),
        ("main", {"x": 1}, "no entry point 'main'; the program has byte, word"),
    ],
)
def test_bad_inputs_are_named(identity: lutc.Program, entry: str, inputs: Any, words: str) -> None:
    with pytest.raises(lutc.Error, match=re.escape(words)):
        identity.run(inputs, entry=entry)


def test_a_string_imports_and_loads_its_files() -> None:
    program = lutc.compile(
        'import "weights.lut"; fn main(x: [u1; 2]) -> i4 { dot(W, x) }',
        files={"weights.lut": 'const W: [i3; 2] = load("w.npy");', "w.npy": np.array([3, -2])},
    )
    assert program.run({"x": [[1, 0], [1, 1]]}, mode="clear").tolist() == [3, 1]
    with pytest.raises(lutc.UsageError, match="relative name"):
        lutc.compile("", files={"../w.npy": b""})


def test_the_compilers_messages_come_through() -> None:
    with pytest.raises(lutc.CompileError, match=r"^program.lut:1:23: error: 'x \+ x' can reach"):
        lutc.compile("fn main(x: u8) -> u8 {x + x}")
    with pytest.warns(lutc.LutcWarning, match="'y' is never used"):
        lutc.compile("fn main(x: u1, y: u1) -> u1 { x }")
    with pytest.raises(lutc.UsageError, match="--no-such-option"):
        lutc.compile("fn main(x: u1) -> u1 { x }", no_such_option=3)
    with pytest.raises(lutc.UsageError, match="compile_file"):
        lutc.compile("risk.lut")


def test_options_reach_the_plan_and_the_report() -> None:
    program = lutc.compile_file(
        EXAMPLES / "suite/nand.lut", use=["fftw"], failure="2^-200", composable=True, costs=None
    )
    assert program.interface.data["composable"]
    assert program.run({"a": [True, False], "b": True}).tolist() == [False, True]
    report = program.report()
    assert report.data["failure_log2"] <= -200
    assert "fftw" in report.data["techniques"]
    assert "fftw" in str(report)
    assert report.html.startswith("<!DOCTYPE html>")
    assert f'srcdoc="{html.escape(report.html)}"' in report._repr_html_()


def test_an_edited_file_is_not_mistaken_for_the_compiled_one(tmp_path: Path) -> None:
    path = tmp_path / "edited.lut"
    path.write_text("fn main(x: u1) -> u1 { x }")
    program = lutc.compile_file(path)
    path.write_text("fn main(x: u1) -> u1 { 1 - x }")
    with pytest.raises(lutc.Error, match="has changed since it was compiled"):
        program.run({"x": 1}, mode="clear")
    assert program.run({"x": 1}) == 1


@pytest.mark.parametrize("chosen", ["", "no-such-lutc"])
def test_a_missing_compiler_says_what_to_install(
    monkeypatch: pytest.MonkeyPatch, tmp_path: Path, chosen: str
) -> None:
    monkeypatch.setenv("LUTC", chosen)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(lutc.NotInstalledError, match="tools/dev package"):
        lutc.compile("fn main(x: u1) -> u1 { x }")
