"""Times lutc beside TFHE-rs, and prints a Markdown table.

Each time is the median of several evaluations of one row, with the keys already loaded. The two
sides take turns, so a noisy machine slows both alike, and every result is decrypted and checked.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

from peer import Peer
from plot import plot_ratios
from suite import (
    ROOT,
    SUITE,
    BenchError,
    Program,
    Server,
    cases_in,
    check_cases,
    describe_processor,
    format_bytes,
    format_seconds,
    print_head,
    print_row,
)

# Those that suit TFHE-rs best, which get a mean of their own.
NATIVE_CASES = "nand table4 table6 add8 add32 add64 mul8 mul32 div16 greater32 max8 relu8".split()
# Those that take TFHE-rs over 20 s on one thread. Its side of them runs only once.
SLOW_CASES = "aes128 dense edit_distance sha256 table12 tanh16".split()
# Every case is also timed beside one bootstrap.
UNIT_CASE = "table4"
SCALING_CASE = "table4"
SCALING_ROWS = 64
# Keeps one lopsided case from deciding the mean.
LARGEST_RATIO = 100


def compare(
    program: Program, one_shot: Program, peer: Peer, runs: int, threads: int, with_peer: bool
) -> float | None:
    """Prints the case's row of the table. Returns how many times as fast lutc is."""
    has_peer = with_peer and program.case in cases_in(SUITE)
    ours, alone, units = [], [], []
    theirs: list[float] = []
    for _ in range(runs):
        units.append(peer.time(UNIT_CASE))
        if has_peer and not (theirs and program.case in SLOW_CASES):
            theirs.append(peer.time(program.case))
        ours.append(program.evaluate(threads))
        alone.append(ours[-1] if one_shot is program else one_shot.evaluate(threads))
    seconds = median(run.seconds for run in ours)
    ratio = median(theirs) / seconds if has_peer else None
    print_row(
        program.case,
        format_seconds(seconds),
        format_seconds(median(theirs)) if has_peer else "",
        f"{ratio:.2f}" if ratio else "",
        f"{seconds / median(units):,.1f}",
        f"{ours[0].rotations:,}",
        f"{format_seconds(median(run.seconds for run in alone))} ({alone[0].rotations:,})",
        format_bytes(program.key_bytes),
        format_bytes(ours[0].input_bytes),
        format_bytes(ours[0].result_bytes),
        f"{program.keygen_seconds:.2f}",
    )
    return ratio


def describe_scaling(program: Program, runs: int) -> str:
    # The counts do not take turns: a virtual machine's second processor is slow for a while after
    # it has been idle.
    one, two = (
        median(program.evaluate(threads, SCALING_ROWS).seconds for _ in range(3 * runs))
        for threads in (1, 2)
    )
    return (
        f"{SCALING_ROWS} rows of {program.case} take {format_seconds(one)} ms on one thread and "
        f"{format_seconds(two)} ms on two: {one / two:.2f} times the throughput."
    )


def run_cases(args: argparse.Namespace, peer: Peer) -> None:
    print(f"{describe_processor()}; threads: {args.threads}; median of {args.runs} runs.\n")
    columns = ["lutc, ms", "TFHE-rs, ms", "Ratio", "In TFHE-rs bootstraps", "Rotations"]
    columns += [
        "One-shot, ms (rotations)",
        "Evaluation key",
        "Input",
        "Result",
        "Key generation, s",
    ]
    print_head("Case", *columns)
    ratios, notes = {}, []
    for case in args.cases:
        with tempfile.TemporaryDirectory(prefix="lutc-bench-") as folder:
            options = [word for technique in args.use for word in ("--use", technique)]
            program = one_shot = Program(args.lutc, case, Path(folder), options, args.threads)
            if not args.one_shot:
                options.append("--composable")
                program = Program(args.lutc, case, Path(folder), options, args.threads)
            if ratio := compare(program, one_shot, peer, args.runs, args.threads, not args.alone):
                ratios[case] = ratio
            if case == SCALING_CASE:
                notes.append(describe_scaling(program, args.runs))
    for name, cases in (
        ("the twelve that suit TFHE-rs best", NATIVE_CASES),
        (f"these {len(ratios)}", list(ratios)),
    ):
        if cases and set(cases) <= set(ratios):
            mean = geometric_mean(min(ratios[case], LARGEST_RATIO) for case in cases)
            notes.insert(0, f"The geometric mean of the ratios of {name} is {mean:.2f}.")
    if ratios and args.plot:
        title = f"Times as fast as TFHE-rs; threads: {args.threads}"
        args.plot.write_text(plot_ratios(ratios, title))
    print("", *notes, sep="\n")


def check_peer(args: argparse.Namespace, peer: Peer) -> None:
    # Its AES cannot run without encryption.
    for case in sorted(set(args.cases) & set(cases_in(SUITE)) - {"aes128"}):
        for _ in range(args.runs):
            peer.time(case)
        print(f"{case} is right", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", help="in examples/ (default: the suite)"
    )
    parser.add_argument("--threads", type=int, default=1, help="for both sides (default: 1)")
    parser.add_argument("--runs", type=int, default=5, help="of each case (default: 5)")
    parser.add_argument(
        "--quick", action="store_true", help="leave out what takes TFHE-rs over 20 s"
    )
    parser.add_argument("--alone", action="store_true", help="time TFHE-rs only on one bootstrap")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the ratios as SVG")
    parser.add_argument(
        "--check-peer",
        action="store_true",
        help="only check TFHE-rs's programs, without encryption",
    )
    parser.add_argument("--one-shot", action="store_true", help="time only without --composable")
    parser.add_argument("--use", action="append", default=[], help="force a technique")
    parser.add_argument("--lutc", type=Path, default=ROOT / "build/bin/lutc")
    parser.add_argument("--peer", type=Path, default=ROOT / "build/tfhe-rs/release/tfhe-peer")
    parser.add_argument("--check-arguments", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_intermixed_args()
    if min(args.threads, args.runs) < 1:
        parser.error("--threads and --runs must be at least 1")
    check_cases(parser, args.cases)
    args.cases = [
        case for case in args.cases or cases_in(SUITE) if not (args.quick and case in SLOW_CASES)
    ]
    return args


def main() -> int:
    args = parse_arguments()
    if args.check_arguments:
        return 0
    try:
        with Server(args.peer, *["--trivial"] * args.check_peer, threads=args.threads) as server:
            (check_peer if args.check_peer else run_cases)(args, Peer(server, args.lutc))
    except (BenchError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
