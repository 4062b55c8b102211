"""Runs programs through a command and compares what it prints with their right results.

NAME.lut has its rows in NAME.in.jsonl and its results in NAME.out.jsonl. A program with an
`// error` comment must instead be refused, with a message that points at that line.
"""

import argparse
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path


def spelled(value: object) -> object:
    """Python counts true as equal to 1, so a bool is compared by its name."""
    if isinstance(value, list):
        return [spelled(item) for item in value]
    return repr(value) if isinstance(value, bool) else value


def values_of(lines: list[str]) -> list[object]:
    return [spelled(json.loads(line, parse_float=Decimal)) for line in lines]


def refusal_fault(program: Path, line: int) -> str:
    done = subprocess.run(["lutc", "check", program], capture_output=True, text=True)
    if done.returncode == 1 and f"{program.name}:{line}:" in done.stderr:
        return ""
    return f"expected an error at line {line}, not status {done.returncode}: {done.stderr}"


def result_fault(program: Path, rows: int | None, options: list[str]) -> str:
    inputs, expected = (
        program.with_suffix(suffix).read_text().splitlines()[:rows]
        for suffix in (".in.jsonl", ".out.jsonl")
    )
    done = subprocess.run(
        ["lutc", "run", str(program), "--input", "-", *options],
        input="\n".join(inputs),
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        return f"status {done.returncode}: {done.stderr}"
    printed = done.stdout.splitlines()
    return "" if values_of(printed) == values_of(expected) else f"{printed}, not {expected}"


def fault_of(program: Path, rows: int | None, options: list[str]) -> str:
    for number, line in enumerate(program.read_text().splitlines(), 1):
        if "// error" in line:
            return refusal_fault(program, number)
    return result_fault(program, rows, options)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="programs, or folders of them")
    parser.add_argument("--rows", type=int, help="use only so many rows")
    parser.add_argument("--options", default="", help="for lutc run, separated by spaces")
    parser.add_argument(
        "--techniques", action="store_true", help="force each on its example, below the one path"
    )
    arguments = parser.parse_args()

    options = arguments.options.split()
    if arguments.techniques:
        listed = json.loads(subprocess.check_output(["lutc", "techniques", "--format", "json"]))
        if "--composable" in options:
            listed = [each for each in listed if each["kind"] != "input encoding"]
        root = arguments.paths[0]
        cases = [(root / each["example"], [*options, "--use", each["name"]]) for each in listed]
    else:
        cases = [
            (program, options)
            for path in arguments.paths
            for program in (sorted(path.glob("*.lut")) if path.is_dir() else [path])
            if not program.name.endswith(".inc.lut")
        ]

    faults = 0
    for program, flags in cases:
        if fault := fault_of(program, arguments.rows, flags):
            print(program.name, *flags, fault)
            faults += 1
    print(f"{len(cases) - faults} of {len(cases)} right")
    return 1 if faults or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
