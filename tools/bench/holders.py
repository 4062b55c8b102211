"""Evaluates programs under a shared key, and has each two or three holders try to decrypt."""

import argparse
import json
import tempfile
from itertools import combinations
from pathlib import Path

from suite import (
    LUTC,
    SUITE,
    BenchError,
    call,
    cases_in,
    check_cases,
    exit_with,
    format_bytes,
    format_seconds,
    parse_results,
    print_head,
    print_row,
    source_of,
)

HOLDERS, NEEDED = 5, 3
WIDER_THAN_32_BITS = {"add64", "aes128", "sha256", "transfer"}


def check(case: str, folder: Path) -> None:
    source, program = source_of(case), folder / case
    row, wanted = (
        source.with_suffix(f".{side}.jsonl").read_text().splitlines()[0] for side in ("in", "out")
    )
    key, inputs, results, stats = (folder / name for name in ("key", "in", "out", "stats"))
    public, evaluation = ("--public-key", folder / "public"), ("--eval-key", folder / "eval")
    quorum = (f"--holders={HOLDERS}", f"--needed={NEEDED}")
    call(LUTC, "build", source, "--shared-key", "-o", program)
    call(program, "keygen", *quorum, "--secret-key", key, *public, *evaluation)
    call(program, "encrypt", *public, "--input=-", "-o", inputs, stdin=row)
    call(
        program,
        "eval",
        *evaluation,
        inputs,
        "-o",
        results,
        "--input=-",
        "--stats",
        stats,
        stdin=row,
    )
    parts = [folder / f"part.{holder + 1}" for holder in range(HOLDERS)]
    for part in parts:
        call(program, "decrypt", "--secret-key", key.with_suffix(part.suffix), results, "-o", part)

    for enough in combinations(parts, NEEDED):
        got = call(program, "combine", results, *enough)
        if parse_results([got]) != parse_results([wanted]):
            raise BenchError(f"{case} gave {got.strip()}, not {wanted}")
    for too_few in combinations(parts, NEEDED - 1):
        try:
            call(program, "combine", results, *too_few)
        except BenchError as error:
            if "too few parts" in str(error):
                continue
        raise BenchError(f"too few parts of {case} were not refused as such")
    seconds = json.loads(stats.read_text())["eval_seconds"]
    print_row(case, format_seconds(seconds), format_bytes(evaluation[1].stat().st_size))


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev holders", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="programs in examples/")
    cases = parser.parse_args().cases
    check_cases(parser, cases)
    print_head("Case", "Evaluation, ms", "Evaluation key")
    for case in cases or sorted(set(cases_in(SUITE)) - WIDER_THAN_32_BITS):
        with tempfile.TemporaryDirectory(prefix="lutc-holders-") as folder:
            check(case, Path(folder))
    return 0


if __name__ == "__main__":
    exit_with(main)
