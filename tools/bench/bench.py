"""Times lutc beside TFHE-rs, and prints a Markdown table.

Each time is the median of several evaluations of one row, with the keys already loaded. The two
sides take turns, so a noisy machine slows both alike, and every result is decrypted and checked.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path
from statistics import geometric_mean, median

ROOT = Path(__file__).resolve().parents[2]
SUITE = ROOT / "examples" / "suite"
# The cases that tfhe-rs/src/main.rs knows. Any other is timed for lutc alone.
PEER_CASES = (
    "nand table4 table6 add8 add32 add64 mul8 mul32 div16 greater32 negative21 max8 relu8"
).split()
SCALING_CASE = "table4"
SCALING_ROWS = 64
# Keeps one lopsided case from deciding the mean.
LARGEST_RATIO = 100


class BenchError(Exception):
    pass


def call(*command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        words = " ".join(map(str, command))
        raise BenchError(f"`{words}` ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def parse_results(lines: list[str]) -> str:
    """Exact, and as text so that true does not equal 1."""
    return repr([json.loads(line, parse_int=Fraction, parse_float=Fraction) for line in lines])


@dataclass(frozen=True)
class Evaluation:
    seconds: float
    rotations: int
    input_bytes: int
    result_bytes: int


class Program:
    """A built case of the suite, with its keys."""

    def __init__(self, lutc: Path, case: str, folder: Path, threads: int, composable: bool) -> None:
        self.case = case
        self.folder = folder / ("composable" if composable else "one-shot")
        self.folder.mkdir()
        self.executable = self.folder / case
        self.secret_key = ("--secret-key", str(self.folder / "secret.key"))
        self.eval_key = ("--eval-key", str(self.folder / "eval.key"))
        inputs = (SUITE / f"{case}.in.jsonl").read_text().splitlines()
        results = (SUITE / f"{case}.out.jsonl").read_text().splitlines()
        self.rows = cycle(zip(inputs, results, strict=True))

        options = ["--threads", str(threads), *(["--composable"] if composable else [])]
        call(lutc, "build", SUITE / f"{case}.lut", "-o", self.executable, *options)
        start = time.perf_counter()
        call(self.executable, "keygen", *self.secret_key, *self.eval_key, "--threads", str(threads))
        self.keygen_seconds = time.perf_counter() - start
        self.key_bytes = (self.folder / "eval.key").stat().st_size

    def evaluate(self, threads: int, count: int = 1) -> Evaluation:
        """Takes the case's next `count` rows through encrypt, eval and decrypt."""
        rows = list(islice(self.rows, count))
        text = "".join(f"{row}\n" for row, _ in rows)
        inputs, results, stats = (self.folder / name for name in ("in", "out", "stats.json"))
        call(self.executable, "encrypt", *self.secret_key, "--input", "-", "-o", inputs, stdin=text)
        options = ("--input", "-", "--threads", str(threads), "--stats", str(stats))
        call(self.executable, "eval", *self.eval_key, inputs, "-o", results, *options, stdin=text)
        got = call(self.executable, "decrypt", *self.secret_key, results).splitlines()
        wanted = [result for _, result in rows]
        if parse_results(got) != parse_results(wanted):
            raise BenchError(f"{self.case} gave {got}, not {wanted}")
        counts = json.loads(stats.read_text())
        return Evaluation(
            seconds=counts["eval_seconds"],
            rotations=counts["blind_rotations"],
            input_bytes=inputs.stat().st_size,
            result_bytes=results.stat().st_size,
        )


def time_peer(peer: subprocess.Popen[str], case: str) -> float:
    assert peer.stdin and peer.stdout
    print(case, file=peer.stdin, flush=True)
    reply = peer.stdout.readline()
    if not reply:
        raise BenchError(f"TFHE-rs stopped on {case}")
    return float(reply)


def format_seconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{1 if seconds < 1 else 0}f}"


def format_bytes(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:.1f} kB"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def compare(
    program: Program, one_shot: Program, peer: subprocess.Popen[str], runs: int, threads: int
) -> float | None:
    """Prints the case's row of the table. Returns how many times as fast lutc is."""
    has_peer = program.case in PEER_CASES
    ours, alone, theirs = [], [], []
    for _ in range(runs):
        if has_peer:
            theirs.append(time_peer(peer, program.case))
        ours.append(program.evaluate(threads))
        alone.append(one_shot.evaluate(threads))
    seconds = median(run.seconds for run in ours)
    ratio = median(theirs) / seconds if has_peer else None
    print_row(
        program.case,
        format_seconds(seconds),
        format_seconds(median(theirs)) if has_peer else "",
        f"{ratio:.2f}" if ratio else "",
        f"{ours[0].rotations:,}",
        f"{format_seconds(median(run.seconds for run in alone))} ({alone[0].rotations:,})",
        format_bytes(program.key_bytes),
        format_bytes(ours[0].input_bytes),
        format_bytes(ours[0].result_bytes),
        f"{program.keygen_seconds:.2f}",
    )
    return ratio


def describe_scaling(program: Program, runs: int) -> str:
    pairs = [
        [program.evaluate(threads, SCALING_ROWS).seconds for threads in (1, 2)] for _ in range(runs)
    ]
    one, two = (median(times) for times in zip(*pairs, strict=True))
    return (
        f"{SCALING_ROWS} rows of {program.case} take {format_seconds(one)} ms on one thread and "
        f"{format_seconds(two)} ms on two: {one / two:.2f} times the throughput."
    )


def describe_processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return os.uname().machine


def run_cases(args: argparse.Namespace, peer: subprocess.Popen[str]) -> None:
    print(f"{describe_processor()}; threads: {args.threads}; median of {args.runs} runs.\n")
    columns = ["lutc, ms", "TFHE-rs, ms", "Ratio", "Rotations", "One-shot, ms (rotations)"]
    columns += ["Evaluation key", "Input", "Result", "Key generation, s"]
    print_row("Case", *columns)
    print_row("---", *["---:"] * len(columns))
    ratios, notes = [], []
    for case in args.cases or PEER_CASES:
        with tempfile.TemporaryDirectory(prefix="lutc-bench-") as folder:
            program = Program(args.lutc, case, Path(folder), args.threads, composable=True)
            one_shot = Program(args.lutc, case, Path(folder), args.threads, composable=False)
            if ratio := compare(program, one_shot, peer, args.runs, args.threads):
                ratios.append(min(ratio, LARGEST_RATIO))
            if case == SCALING_CASE:
                notes.append(describe_scaling(program, args.runs))
    if ratios:
        notes.insert(0, f"The geometric mean of the ratios is {geometric_mean(ratios):.2f}.")
    print("", *notes, sep="\n")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="programs in examples/suite")
    parser.add_argument("--threads", type=int, default=1, help="for both sides (default: 1)")
    parser.add_argument("--runs", type=int, default=5, help="of each case (default: 5)")
    parser.add_argument("--lutc", type=Path, default=ROOT / "build/bin/lutc")
    parser.add_argument("--peer", type=Path, default=ROOT / "build/tfhe-rs/release/tfhe-peer")
    parser.add_argument("--check-arguments", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_intermixed_args()
    if min(args.threads, args.runs) < 1:
        parser.error("--threads and --runs must be at least 1")
    known = sorted(path.name.removesuffix(".out.jsonl") for path in SUITE.glob("*.out.jsonl"))
    for case in args.cases:
        if case not in known:
            parser.error(f"there is no case {case!r}; the cases are {', '.join(known)}")
    return args


def main() -> int:
    args = parse_arguments()
    if args.check_arguments:
        return 0
    environment = {**os.environ, "RAYON_NUM_THREADS": str(args.threads)}
    try:
        with subprocess.Popen(
            [args.peer], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        ) as peer:
            run_cases(args, peer)
    except (BenchError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
