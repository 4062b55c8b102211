"""Structs as dicts and frames, and variants as their names."""

import enum
from typing import Any

import numpy as np
import pandas as pd
import pytest

import lutc

SOURCE = """
enum Work { Office, Shift, None }
struct Date { year: int<2020, 2023>, marks: (bool, u1) }
struct Person { hired: Date, work: Work }
fn main(person: Person, usual: public Work) -> Person {
    Person { work: if person.work == Work::None { usual } else { person.work }, ..person }
}
pub fn years(dates: [Date; 2]) -> [Date; 2] { [dates[1], dates[0]] }
struct Week { days: [u2; 2], start: Date }
pub fn same(week: Week) -> Week { week }
struct Job { work: Work, hours: u2 }
pub fn overtime(job: Job, extra: public u1) -> Job {
    Job { hours: saturate<u2>(job.hours + extra), ..job }
}
"""
HIRED = {"year": 2021, "marks": (True, 0)}


@pytest.fixture(scope="module")
def program() -> lutc.Program:
    return lutc.compile(SOURCE)


def test_one_row_is_a_dict(program: lutc.Program) -> None:
    work = enum.Enum("work", ["Shift"])
    inputs = {"person": {"hired": HIRED, "work": "None"}, "usual": work.Shift}
    assert program.run(inputs, mode="clear") == {"hired": HIRED, "work": "Shift"}


def test_arrays_of_structs(program: lutc.Program) -> None:
    for dates in (
        [HIRED, {"year": 2023, "marks": (False, 1)}],
        {"year": [2021, 2023], "marks": ([True, False], [0, 1])},
    ):
        result = program.run({"dates": dates}, entry="years", mode="clear")
        assert result["year"].tolist() == [2023, 2021]
        assert [each.tolist() for each in result["marks"]] == [[False, True], [1, 0]]


WEEKS = [{"days": [0, 1], "start": HIRED}, {"days": [2, 3], "start": HIRED}]
FLAT = {"week.start.year": 2021, "week.start.marks.0": True, "week.start.marks[1]": 0}


@pytest.mark.parametrize(
    "inputs",
    [
        {"week": WEEKS},
        {"week": pd.DataFrame(WEEKS)},
        {"week": [row for _, row in pd.DataFrame(WEEKS).iterrows()]},
        pd.DataFrame({"week.days": [[0, 1], [2, 3]], **FLAT}),
        pd.DataFrame({"week.days[1]": [1, 3], "week.days[0]": [0, 2], **FLAT}),
    ],
)
def test_arrays_in_rows(program: lutc.Program, inputs: Any) -> None:
    assert program.run(inputs, entry="same", mode="clear")["days"].tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize(
    ("inputs", "fault"),
    [
        ({"week": [{"days": 1, "start": HIRED}] * 2}, r"needs \(rows, 2\)"),
        ({"week": pd.DataFrame({"days": [0, 1], "start": [HIRED] * 2})}, r"needs \(rows, 2\)"),
        (pd.DataFrame({"week.days": [0, 1], **FLAT}), r"needs \(rows, 2\)"),
        (pd.DataFrame({"week.days[1]": [0, 1], **FLAT}), "has the parts 0 to 1"),
    ],
)
def test_a_column_is_not_one_array(program: lutc.Program, inputs: Any, fault: str) -> None:
    with pytest.raises(lutc.Error, match=fault):
        program.run(inputs, entry="same", mode="clear")


JOBS = pd.DataFrame({"hours": [3, 1], "work": pd.Categorical(["Shift", "Office"])})


@pytest.mark.parametrize(
    "inputs",
    [
        {"job": JOBS, "extra": 1},
        {"job": JOBS.to_dict("records"), "extra": 1},
        {"job": {"hours": np.array([3, 1]), "work": np.array(["Shift", "Office"])}, "extra": 1},
        {"job": pd.Series(JOBS.to_dict("records"), index=["ann", "bo"]), "extra": 1},
        JOBS.add_prefix("job.").assign(extra=1),
    ],
)
def test_rows_in_every_form(program: lutc.Program, inputs: Any) -> None:
    result = pd.DataFrame(program.run(inputs, entry="overtime", mode="clear"))
    assert result.to_dict("list") == {"work": ["Shift", "Office"], "hours": [3, 2]}


def test_a_frame_runs_encrypted(program: lutc.Program) -> None:
    result = program.run(JOBS.add_prefix("job.").assign(extra=1), entry="overtime")
    assert pd.DataFrame(result).to_dict("list") == {"work": ["Shift", "Office"], "hours": [3, 2]}


@pytest.mark.parametrize(
    ("job", "fault"),
    [
        ({"hours": 1}, "'job.work' is missing"),
        ({"hours": 1, "work": "Shift", "pay": 3}, "'job' has no field 'pay'"),
        ({"hours": 1, "work": "Night"}, "the variants of Work are Office, Shift, None"),
        ({"hours": 1, "work": None}, "'job.work' has no value"),
        ({"hours": [1, 2], "work": ["Shift"] * 3}, "'job.work' has 3 rows, but 'job.hours' has 2"),
        (("Shift", 1), "'job' must be a dict with the fields work, hours"),
    ],
)
def test_faults(program: lutc.Program, job: Any, fault: str) -> None:
    with pytest.raises(lutc.Error, match=fault):
        program.run({"job": job, "extra": 0}, entry="overtime", mode="clear")
