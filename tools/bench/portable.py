"""Evaluates one file of ciphertexts on each instruction set, and compares the result files."""

import argparse
import hashlib
import tempfile
from pathlib import Path

from suite import (
    LUTC,
    ROOT,
    BenchError,
    Program,
    call,
    check_cases,
    exit_with,
    print_head,
    print_row,
    source_of,
)

ARM = ROOT / "build" / "arm64"
ARM_LIBRARIES = ARM / "root" / "usr" / "lib" / "aarch64-linux-gnu"
# Between them they have lookups, packing, circuit bootstraps, CMUXes, lifts and tensor products.
USUAL_CASES = ("nand", "add8", "table6", "table12", "mul8")
X86 = ("scalar", "SSE4", "AVX2", "AVX512")


def build_for_arm(case: str, folder: Path) -> Path:
    """Compiled code is tables and calls, whose layout is the same on both processors."""
    code, executable = folder / "program.ll", folder / "arm"
    call(LUTC, "build", source_of(case), "--deterministic", "--emit", "llvm", "-o", code)
    lines = code.read_text().splitlines(keepends=True)
    code.write_text("".join(line for line in lines if not line.startswith("target ")))
    call(
        "clang++-22",
        "--target=aarch64-linux-gnu",
        "-fuse-ld=lld-22",
        "-Wno-override-module",
        code,
        *sorted((ARM / "lib").glob("*.a")),
        f"-L{ARM_LIBRARIES}",
        "-lcrypto",
        "-lgmp",
        "-lhwy",
        "-l:libicuuc.a",
        "-l:libicudata.a",
        "-o",
        executable,
    )
    return executable


def compare(case: str, folder: Path) -> bool:
    program = Program(LUTC, case, folder, ["--deterministic"], 1)
    # This checks the result, and leaves the files.
    program.evaluate(1)
    row = source_of(case).with_suffix(".in.jsonl").read_text().splitlines()[0]

    def digest(threads: int, *command: str | Path) -> str:
        inputs, results = program.folder / "in", program.folder / "again"
        options = ("--input", "-", "--threads", str(threads))
        try:
            call(*command, "eval", *program.eval_key, inputs, "-o", results, *options, stdin=row)
        except BenchError as error:
            if "but this processor has only" in str(error):
                return "untested"
            raise
        return hashlib.sha256(results.read_bytes()).hexdigest()[:12]

    qemu = (
        "qemu-aarch64",
        "-L",
        "/usr/aarch64-linux-gnu",
        "-E",
        f"LD_LIBRARY_PATH={ARM_LIBRARIES}",
    )
    digests = [digest(1, "env", f"LUTC_SIMD={name}", program.executable) for name in X86]
    digests.append(digest(1, "env", "LUTC_SIMD=NEON", *qemu, build_for_arm(case, folder)))
    digests.append(digest(2, program.executable))
    print_row(case, *digests)
    checked = hashlib.sha256((program.folder / "out").read_bytes()).hexdigest()[:12]
    return set(digests) <= {checked, "untested"}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev portable", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="programs in examples/")
    cases = parser.parse_args().cases
    check_cases(parser, cases)
    print_head("SHA-256 of the result", *X86, "NEON", "Two threads")
    differing = []
    for case in cases or USUAL_CASES:
        with tempfile.TemporaryDirectory(prefix="lutc-portable-") as folder:
            if not compare(case, Path(folder)):
                differing.append(case)
    print(f"\nThese differ: {', '.join(differing)}" if differing else "\nAll are the same.")
    return 1 if differing else 0


if __name__ == "__main__":
    exit_with(main)
