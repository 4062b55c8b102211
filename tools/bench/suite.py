"""Builds and runs the programs of examples/, for the scripts that time them."""

import argparse
import json
import os
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LUTC = ROOT / "build" / "bin" / "lutc"
SUITE = ROOT / "examples" / "suite"
APPS = ROOT / "examples" / "apps"
FOLDERS = (SUITE, APPS, ROOT / "examples", ROOT / "examples" / "models")


class BenchError(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        # That of the command that failed, if one did.
        self.status = status


class ServerStopped(BenchError):
    pass


def exit_with(main: Callable[[], int]) -> None:
    """Ends with the status that `main` gives, or with 1 and a message if a command fails."""
    try:
        sys.exit(main())
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


def call(*command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        words = " ".join(map(str, command))
        message = f"`{words}` ended with status {done.returncode}:\n{done.stderr}"
        raise BenchError(message, done.returncode)
    return done.stdout


def source_of(case: str) -> Path:
    return next(path for folder in FOLDERS if (path := folder / f"{case}.lut").exists())


def parse_results(lines: list[str]) -> str:
    """Exact, and as text so that true does not equal 1."""
    return repr([json.loads(line, parse_int=Fraction, parse_float=Fraction) for line in lines])


@dataclass(frozen=True)
class Evaluation:
    seconds: float
    # With starting, loading the key, and reading and writing the files.
    command_seconds: float
    rotations: int
    input_bytes: int
    result_bytes: int


class Program:
    """A built example, with its keys."""

    def __init__(
        self, lutc: Path, case: str | Path, folder: Path, options: Sequence[str], threads: int
    ) -> None:
        source = case if isinstance(case, Path) else source_of(case)
        self.case = source.stem
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.executable = self.folder / self.case
        self.secret_key = ("--secret-key", str(self.folder / "secret.key"))
        self.eval_key = ("--eval-key", str(self.folder / "eval.key"))
        inputs = source.with_suffix(".in.jsonl").read_text().splitlines()
        results = source.with_suffix(".out.jsonl").read_text().splitlines()
        self.rows = cycle(zip(inputs, results, strict=True))

        options = ["--threads", str(threads), *options]
        call(lutc, "build", source, "-o", self.executable, *options)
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
        start = time.perf_counter()
        call(self.executable, "eval", *self.eval_key, inputs, "-o", results, *options, stdin=text)
        command_seconds = time.perf_counter() - start
        got = call(self.executable, "decrypt", *self.secret_key, results).splitlines()
        wanted = [result for _, result in rows]
        if parse_results(got) != parse_results(wanted):
            raise BenchError(f"{self.case} gave {got}, not {wanted}")
        counts = json.loads(stats.read_text())
        return Evaluation(
            seconds=counts["eval_seconds"],
            command_seconds=command_seconds,
            rotations=counts["blind_rotations"],
            input_bytes=inputs.stat().st_size,
            result_bytes=results.stat().st_size,
        )


class Server:
    """A program that answers each line with some numbers, so that sides can take turns.

    It starts at the first request, and again at the next after it has been stopped.
    """

    def __init__(self, path: Path, *arguments: str | Path, threads: int = 1) -> None:
        self.name = path.name
        self.command = (path, *arguments)
        self.settings = dict.fromkeys(("RAYON_NUM_THREADS", "OMP_NUM_THREADS"), str(threads))
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, line: str) -> list[str]:
        # With no buffer, no reply is hidden from `has_reply`.
        self.process = self.process or subprocess.Popen(
            self.command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **self.settings},
        )
        assert self.process.stdin
        with open(self.process.stdin.fileno(), "w", closefd=False) as requests:
            print(line, file=requests)
        return self.read()

    def has_reply(self, within_seconds: float) -> bool:
        assert self.process and self.process.stdout
        return bool(select.select([self.process.stdout], [], [], within_seconds)[0])

    def read(self) -> list[str]:
        assert self.process and self.process.stdout
        if reply := self.process.stdout.readline():
            return reply.decode().split()
        status = self.process.wait()
        self.stop()
        raise ServerStopped(f"{self.name} ended with status {status}", status)

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def cases_in(folder: Path) -> list[str]:
    return sorted(path.name.removesuffix(".out.jsonl") for path in folder.glob("*.out.jsonl"))


def check_cases(parser: argparse.ArgumentParser, cases: list[str]) -> None:
    known = [case for folder in FOLDERS for case in cases_in(folder)]
    for case in cases:
        if case not in known:
            parser.error(f"there is no case {case!r}; the cases are {', '.join(known)}")


def format_seconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{1 if seconds < 1 else 0}f}"


def format_bytes(count: float) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:.1f} kB"


def print_head(first: str, *numeric: str) -> None:
    print_row(first, *numeric)
    print_row("---", *["---:"] * len(numeric))


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def describe_processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return os.uname().machine
