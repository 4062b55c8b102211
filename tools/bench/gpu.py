"""Times the suite on a GPU, and the processor's threads beside it, and prints Markdown tables.

Every result is decrypted and checked. A time is the median of several runs, each a new process.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from suite import (
    LUTC,
    SUITE,
    Program,
    call,
    cases_in,
    check_cases,
    describe_processor,
    exit_with,
    format_seconds,
    print_head,
    print_row,
    source_of,
)

ON_GPU = ("--device", "cuda")
CORES = len(os.sched_getaffinity(0))
MANY_ROWS = 50_000
ROWS_PER_THREAD = 64


def seconds_of(program: Program, threads: int, rows: int, runs: int) -> float:
    return median(program.evaluate(threads, rows).seconds for _ in range(runs))


def time_one_row(lutc: Path, cases: list[str], folder: Path, runs: int) -> None:
    def prepare(case: str) -> tuple[Program, float]:
        report = call(lutc, "report", source_of(case), "--format", "json", *ON_GPU)
        return Program(lutc, case, folder, ON_GPU, 1), json.loads(report)["predicted_seconds"]

    with ThreadPoolExecutor(CORES) as pool:
        prepared = list(pool.map(prepare, cases))
    print_head("One row of", "Predicted, ms", "Measured, ms")
    for program, predicted in prepared:
        times = (predicted, seconds_of(program, CORES, 1, runs))
        print_row(program.case, *(f"{1000 * seconds:,.2f}" for seconds in times))


def time_many_rows(lutc: Path, folder: Path, runs: int) -> None:
    program = Program(lutc, "table4", folder, ON_GPU, CORES)
    evaluations = [program.evaluate(CORES, MANY_ROWS) for _ in range(runs)]
    print_head(f"{MANY_ROWS:,} rows of table4", "Rows a second")
    for name, times in (
        ("evaluation", [each.seconds for each in evaluations]),
        ("the whole `eval` command", [each.command_seconds for each in evaluations]),
    ):
        print_row(name, f"{MANY_ROWS / median(times):,.0f}")


def time_threads(lutc: Path, folder: Path, runs: int) -> None:
    print_head("Threads", "table4, rows a second", "aes128, ms")
    for threads in sorted({min(2**power, CORES) for power in range(CORES.bit_length() + 1)}):
        table, aes = (Program(lutc, case, folder, (), threads) for case in ("table4", "aes128"))
        rows = ROWS_PER_THREAD * threads
        rate = rows / seconds_of(table, threads, rows, runs)
        print_row(str(threads), f"{rate:,.0f}", format_seconds(seconds_of(aes, threads, 1, runs)))


def main() -> int:
    parts = ("one-row", "many-rows", "threads")
    parser = argparse.ArgumentParser(prog="tools/dev gpu", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="for one row (default: the suite)")
    parser.add_argument("--only", choices=parts, action="append", help="the tables to print")
    parser.add_argument("--runs", type=int, default=5, help="of each (default: 5)")
    parser.add_argument("--lutc", type=Path, default=LUTC)
    args = parser.parse_args()
    check_cases(parser, args.cases)
    runs = max(args.runs, 1)
    card = call("nvidia-smi", "--query-gpu=name", "--format=csv,noheader").splitlines()[0]
    print(f"{card}; {CORES} cores of {describe_processor()}; median of {runs}.")
    with tempfile.TemporaryDirectory(prefix="lutc-gpu-") as name:
        for part in args.only or parts:
            print()
            if part == "one-row":
                time_one_row(args.lutc, args.cases or cases_in(SUITE), Path(name), runs)
            else:
                timer = time_many_rows if part == "many-rows" else time_threads
                timer(args.lutc, Path(name), runs)
    return 0


if __name__ == "__main__":
    exit_with(main)
