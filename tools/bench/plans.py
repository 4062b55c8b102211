"""Checks the planner against the clock, on one row and one thread, and prints a Markdown table.

`times` compares predicted with measured time, with and without --composable. `choices` compares
the automatic plan with those forced by one --use, --avoid or --digit-bits. Programs that take over
3 s are left out. The exit status is 1 if any other misses its target.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from suite import (
    LUTC,
    SUITE,
    BenchError,
    Program,
    call,
    cases_in,
    check_cases,
    describe_processor,
    exit_with,
    format_seconds,
    print_row,
    source_of,
)

LONGEST_SECONDS = 3
# Far over that limit, and slow even to plan.
LONG_CASES = ("aes128", "sha256")
TIME_TOLERANCE = 0.2
CHOICE_TOLERANCE = 0.1
DIGIT_BITS = range(1, 8)
# These move work to the client and multiply what it sends, so the planner never picks them itself.
ON_REQUEST = ("input-ggsw", "input-ggsw-packed")
# A plan that is predicted to take this many times as long as another is not timed against it.
HOPELESS_PREDICTION = 1.6
# Nor is it timed again once it has measured this many times as long.
HOPELESS_MEASUREMENT = 1.3
# Short runs are noisier and cheaper, so they get twice as many repeats.
SHORT_SECONDS = 0.1


@dataclass
class Plan:
    options: list[str]
    predicted: float
    # The report, less the parts that only tell how the search went.
    identity: str
    measured: float = math.inf

    def measure(self, program: Program) -> None:
        self.measured = min(self.measured, program.evaluate(threads=1).seconds)


@dataclass(frozen=True)
class Checker:
    lutc: Path
    common_options: list[str]
    runs: int
    # Only planning and building run side by side. Nothing runs beside a measurement.
    pool: ThreadPoolExecutor

    def plan(self, case: str, options: list[str]) -> Plan:
        source = source_of(case)
        text = call(self.lutc, "report", source, "--format", "json", *self.common_options, *options)
        report = json.loads(text)
        del report["alternatives"], report["chosen"]
        return Plan(options, report["predicted_seconds"], json.dumps(report, sort_keys=True))

    def plan_unless_refused(self, case: str, options: list[str]) -> Plan | None:
        try:
            return self.plan(case, options)
        except BenchError as error:
            if error.status not in (1, 2) or "internal error" in str(error):
                raise
            return None

    def build(self, case: str, plans: list[Plan], folder: str) -> list[Program]:
        def build_one(plan: Plan) -> Program:
            return Program(self.lutc, case, Path(folder), self.common_options + plan.options, 1)

        return list(self.pool.map(build_one, plans))

    def runs_for(self, plan: Plan) -> int:
        return self.runs * (2 if plan.predicted < SHORT_SECONDS else 1)

    def check_times(self, cases: list[str]) -> Iterator[bool]:
        """Prints a row for each case and interface, and yields whether it meets the target."""
        timed: list[tuple[Plan, Program]] = []
        with tempfile.TemporaryDirectory(prefix="lutc-plans-") as folder:
            for case in cases:
                both = self.pool.map(self.plan, [case] * 2, [[], ["--composable"]])
                plans = [plan for plan in both if is_worth_timing(plan)]
                timed += zip(plans, self.build(case, plans, folder), strict=True)
            # A slow spell of the machine then spoils one run of many programs, not all of one.
            for _ in range(self.runs):
                for plan, program in timed:
                    plan.measure(program)
        for plan, program in timed:
            if plan.measured <= LONGEST_SECONDS:
                ratio = plan.predicted / plan.measured
                times = map(format_time, (plan.predicted, plan.measured))
                is_met = abs(ratio - 1) <= TIME_TOLERANCE
                name = " ".join([program.case, *plan.options])
                print_row(name, *times, format_ratio(ratio, is_met))
                yield is_met

    def find_rivals(self, case: str, automatic: Plan) -> list[Plan]:
        techniques = json.loads(call(self.lutc, "techniques", "--format", "json"))
        forcings = [["--digit-bits", str(bits)] for bits in DIGIT_BITS]
        names = [each["name"] for each in techniques if each["name"] not in ON_REQUEST]
        forcings += [[flag, name] for flag in ("--use", "--avoid") for name in names]
        distinct = {automatic.identity: automatic}
        for plan in self.pool.map(lambda each: self.plan_unless_refused(case, each), forcings):
            if plan and plan.predicted <= HOPELESS_PREDICTION * automatic.predicted:
                distinct.setdefault(plan.identity, plan)
        return list(distinct.values())[1:]

    def check_choices(self, cases: list[str]) -> Iterator[bool]:
        for case in cases:
            yield from self.check_choice(case)

    def check_choice(self, case: str) -> Iterator[bool]:
        """Prints the case's row, and yields whether it meets the target."""
        automatic = self.plan(case, [])
        if not is_worth_timing(automatic):
            return
        rivals = self.find_rivals(case, automatic)
        with tempfile.TemporaryDirectory(prefix="lutc-plans-") as folder:
            plans = [automatic, *rivals]
            racing = list(zip(plans, self.build(case, plans, folder), strict=True))
            for _ in range(self.runs_for(automatic) if rivals else 1):
                for plan, program in racing:
                    plan.measure(program)
                limit = HOPELESS_MEASUREMENT * automatic.measured
                racing = [(plan, program) for plan, program in racing if plan.measured <= limit]
        if automatic.measured > LONGEST_SECONDS:
            return
        best = min(rivals, key=lambda plan: plan.measured, default=automatic)
        ratio = automatic.measured / best.measured
        is_met = ratio <= 1 + CHOICE_TOLERANCE
        print_row(
            case,
            format_time(automatic.measured),
            str(len(rivals)),
            " ".join(best.options),
            format_time(best.measured) if rivals else "",
            format_ratio(ratio, is_met),
        )
        yield is_met


def is_worth_timing(plan: Plan) -> bool:
    return plan.predicted <= HOPELESS_PREDICTION * LONGEST_SECONDS


def format_time(seconds: float) -> str:
    return f"{1000 * seconds:.3f}" if seconds < 0.001 else format_seconds(seconds)


def format_ratio(ratio: float, is_met: bool) -> str:
    return f"{ratio:.2f}" if is_met else f"**{ratio:.2f}**"


def run_cases(args: argparse.Namespace, costs: Path | None, pool: ThreadPoolExecutor) -> bool:
    options = (["--costs", str(costs)] if costs else []) + ["--composable"] * args.composable
    checker = Checker(args.lutc, options, args.runs, pool)
    if args.mode == "times":
        check, target = checker.check_times, f"{TIME_TOLERANCE:.0%} of the measured time"
        columns = ["Predicted, ms", "Measured, ms", "Ratio"]
    else:
        check, target = checker.check_choices, f"{CHOICE_TOLERANCE:.0%} of the best forced plan"
        columns = ["Automatic, ms", "Rivals", "Best rival", "Its time, ms", "Ratio"]
    print(f"{describe_processor()}; one thread; the least of {args.runs} or more runs.\n")
    print_row("Case", *columns)
    print_row("---", *["---:"] * len(columns))
    cases = args.cases or [case for case in cases_in(SUITE) if case not in LONG_CASES]
    results = list(check(cases))
    print(f"\n{sum(results)} of {len(results)} are within {target}.")
    return all(results)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev plans", description=__doc__)
    parser.add_argument("mode", choices=["times", "choices"])
    parser.add_argument("cases", nargs="*", metavar="CASE", help="programs in examples/")
    parser.add_argument(
        "--costs", type=Path, help="default: `times` calibrates, `choices` has the built-in costs"
    )
    parser.add_argument("--composable", action="store_true", help="for `choices`")
    parser.add_argument("--runs", type=int, default=3, help="of each plan (default: 3)")
    parser.add_argument("--lutc", type=Path, default=LUTC)
    args = parser.parse_intermixed_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if args.composable and args.mode == "times":
        parser.error("`times` always checks both with and without --composable")
    check_cases(parser, args.cases)
    return args


def main() -> int:
    args = parse_arguments()
    with (
        tempfile.TemporaryDirectory(prefix="lutc-plans-") as folder,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        costs = args.costs
        if not costs and args.mode == "times":
            costs = Path(folder) / "costs.json"
            subprocess.run([args.lutc, "calibrate", "-o", costs], check=True)
        return 0 if run_cases(args, costs, pool) else 1


if __name__ == "__main__":
    exit_with(main)
