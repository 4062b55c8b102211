"""Times lutc beside TFHE-rs and Concrete, and prints Markdown tables.

Each time is the median of several evaluations of one row, with the keys already loaded. The sides
take turns, and every result is decrypted and checked. A peer that takes over 100 times as long as
lutc is stopped.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from models import describe_models
from peer import Peer
from plot import plot_ratios
from report import describe_threads, print_result, print_summary, print_tables, start_table
from results import Results, load_results, save_results
from rotation import describe_rotation
from suite import (
    APPS,
    LUTC,
    ROOT,
    SUITE,
    BenchError,
    Program,
    Server,
    cases_in,
    check_cases,
    describe_processor,
    exit_with,
    format_seconds,
)
from turns import Settings, measure

# Those that take TFHE-rs over 20 s on one thread.
SLOW_CASES = "aes128 dense edit_distance sha256 table12 tanh16".split() + cases_in(APPS)
SCALING_CASE = "table4"
SCALING_ROWS = 64


def time_rotation(args: argparse.Namespace) -> str:
    with Server(args.procedures) as procedures, Server(args.peer) as server:
        return describe_rotation(procedures, Peer(server, args.lutc), args.runs)


def time_scaling(args: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory(prefix="lutc-bench-") as folder:
        program = Program(args.lutc, SCALING_CASE, Path(folder), ["--composable"], 1)
        # The counts do not take turns: a virtual machine's second processor is slow for a while
        # after it has been idle.
        one, two = (
            median(program.evaluate(threads, SCALING_ROWS).seconds for _ in range(3 * args.runs))
            for threads in (1, 2)
        )
    return (
        f"{SCALING_ROWS} rows of {SCALING_CASE} take {format_seconds(one)} ms on one thread and "
        f"{format_seconds(two)} ms on two: {one / two:.2f} times the throughput."
    )


def time_models(args: argparse.Namespace) -> str:
    return describe_models(args.lutc, args.concrete_ml, args.runs)


# The cases that are not programs. Each gives a sentence or a table.
NOTES = {"rotation": time_rotation, "scaling": time_scaling, "models": time_models}


def run_cases(args: argparse.Namespace, results: Results) -> None:
    settings = Settings(
        lutc=args.lutc,
        concrete=None if args.without_concrete else args.concrete,
        with_tfhe_rs=not args.alone,
        with_composable=not args.one_shot,
        options=[word for technique in args.use for word in ("--use", technique)],
        runs=args.runs,
        enough_seconds=args.enough,
        limit=args.limit,
    )

    def save() -> None:
        if args.results:
            save_results(args.results, results)

    save()
    for name in sorted(NOTES.keys() & args.cases):
        results.notes[name] = NOTES[name](args)
        save()
    if programs := [case for case in args.cases if case not in NOTES]:
        for threads in args.threads:
            start_table(results.processor, threads)
            with Server(args.peer, threads=threads) as server:
                peer = Peer(server, args.lutc)
                for case in programs:
                    row = measure(settings, peer, case, threads)
                    print_result(row)
                    results.add(row)
                    save()
            print()


def write_plot(path: Path, results: Results) -> None:
    series = {
        describe_threads(threads): {row.case: ratio for row in rows if (ratio := row.ratio())}
        for threads, rows in results.by_threads().items()
    }
    if not any(series.values()):
        raise BenchError("there is nothing to plot, as no case has a peer's time")
    path.write_text(plot_ratios(series, "Times as fast as the faster of TFHE-rs and Concrete"))


def run_and_report(args: argparse.Namespace) -> None:
    is_continued = args.report or (args.results and args.results.exists())
    results = load_results(args.results) if is_continued else Results()
    if args.report:
        print_tables(results)
    elif results.processor != describe_processor():
        raise BenchError(f"{args.results} is from another processor: {results.processor}")
    else:
        run_cases(args, results)
    print_summary(results)
    if args.plot:
        write_plot(args.plot, results)


def check_peer(args: argparse.Namespace) -> None:
    with Server(args.peer, "--trivial", threads=max(args.threads)) as server:
        peer = Peer(server, args.lutc)
        for case in sorted(set(args.cases) & set(cases_in(SUITE) + cases_in(APPS))):
            for _ in range(args.runs):
                peer.time(case)
            print(f"{case} is right", flush=True)


def thread_counts(text: str) -> list[int]:
    return [int(count) for count in text.split(",")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    add = parser.add_argument
    add(
        "cases",
        nargs="*",
        metavar="CASE",
        help=f"in examples/, or {' or '.join(NOTES)} (default: the suite, the apps and those)",
    )
    add("--threads", type=thread_counts, default=[1, 2], help="for all sides (default: 1,2)")
    add("--runs", type=int, default=5, help="of each side (default: 5)")
    add("--enough", type=float, default=30, metavar="SECONDS", help="ends a side's runs (30)")
    add("--limit", type=float, metavar="SECONDS", help="stop a peer then, for a lower bound")
    add("--quick", action="store_true", help="leave out what takes TFHE-rs over 20 s")
    add("--without-concrete", action="store_true", help="compare only with TFHE-rs")
    add("--alone", action="store_true", help="time no peer, but for one bootstrap of TFHE-rs")
    add(
        "--results", type=Path, metavar="FILE", help="add to this JSON; means and plot cover it all"
    )
    add("--report", action="store_true", help="time nothing, and print all of --results")
    add("--plot", type=Path, metavar="FILE", help="draw the ratios as SVG")
    add("--check-peer", action="store_true", help="only check TFHE-rs's programs, unencrypted")
    add("--one-shot", action="store_true", help="time only without --composable")
    add("--use", action="append", default=[], help="force a technique")
    add("--lutc", type=Path, default=LUTC)
    add("--procedures", type=Path, default=ROOT / "build/bin/procedure-bench")
    add("--peer", type=Path, default=ROOT / "build/tfhe-rs/release/tfhe-peer")
    add("--concrete", type=Path, default=ROOT / "build/concrete", help="its Python environment")
    add("--concrete-ml", type=Path, default=ROOT / "build/concrete-ml", help="its environment")
    add("--check-arguments", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_intermixed_args()
    if min(*args.threads, args.runs) < 1:
        parser.error("--threads and --runs must be at least 1")
    if not (args.enough > 0 and (args.limit is None or args.limit > 0)):
        parser.error("--enough and --limit must be above 0")
    if args.report and not args.results:
        parser.error("--report needs --results")
    if args.results and (args.use or args.one_shot):
        parser.error("--results keeps only the usual comparison, without --use and --one-shot")
    check_cases(parser, [case for case in args.cases if case not in NOTES])
    cases = args.cases or [*NOTES, *cases_in(SUITE), *cases_in(APPS)]
    args.cases = [case for case in cases if not (args.quick and case in SLOW_CASES)]
    if args.without_concrete or args.alone or args.quick:
        args.cases = [case for case in args.cases if case != "models"]
    return args


def needs_of(args: argparse.Namespace) -> list[str]:
    """What `tools/dev` must install first."""
    has_programs = bool(set(args.cases) - NOTES.keys())
    needs = {
        "tfhe-rs": has_programs or "rotation" in args.cases,
        "concrete": has_programs and not (args.alone or args.check_peer or args.without_concrete),
        "concrete-ml": "models" in args.cases and not args.check_peer,
    }
    return [name for name, is_needed in needs.items() if is_needed]


def main() -> int:
    args = parse_arguments()
    if args.check_arguments:
        print(*needs_of(args))
        return 0
    (check_peer if args.check_peer else run_and_report)(args)
    return 0


if __name__ == "__main__":
    exit_with(main)
