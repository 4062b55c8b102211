"""Prints lutc's figures beside the tables of the papers that it follows, in Markdown.

The papers' figures are from their own machines. Ours are medians on one thread, with every result
decrypted and checked. Programs have the planner's keys, at 128 bits and a failure budget of 2^-128;
procedures have the papers' parameters, most of which are less secure and fail more often.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median

import paper_keys
from paper_keys import Json
from peer import Peer
from suite import (
    LUTC,
    ROOT,
    Program,
    Server,
    describe_processor,
    exit_with,
    format_bytes,
    format_seconds,
    print_head,
    print_row,
)

MIB = 1 << 20
# As many as the peer takes the mean of.
GATES = 16


class Bench:
    def __init__(self, args: argparse.Namespace, procedures: Server, folder: Path) -> None:
        self.args, self.procedures, self.folder = args, procedures, folder

    def once(self, name: str, keys: Json, batch: int = 1) -> list[float]:
        """The seconds, the rotation key's bytes in memory, and all keys' bytes in a file."""
        return [float(word) for word in self.procedures.ask(f"{name} {batch} {json.dumps(keys)}")]

    def procedure(self, name: str, keys: Json, batch: int = 1) -> float:
        return median(self.once(name, keys, batch)[0] for _ in range(self.args.runs))

    def program(self, case: str | Path, *options: str) -> tuple[float, Program]:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            built = Program(self.args.lutc, case, Path(folder), options, 1)
            return median(built.evaluate(1).seconds for _ in range(self.args.runs)), built

    def write(self, source: str, rows: Sequence[tuple[Json, object]]) -> Path:
        path = self.folder / "made.lut"
        path.write_text(source + "\n")
        for suffix, side in ((".in.jsonl", 0), (".out.jsonl", 1)):
            path.with_suffix(suffix).write_text(
                "".join(json.dumps(row[side]) + "\n" for row in rows)
            )
        return path


def lee_gates(bench: Bench) -> None:
    print("Lee, Kim and Shin, Table 8: a NAND on ntt16, under their parameters.\n")
    print_head(
        "Gate",
        "Paper, ms",
        "Ours, ms",
        f"In a batch of {GATES}, ms",
        "TFHE-rs here, ms",
        "Ratio",
        "Paper's key, MiB",
        "Ours in memory, MiB",
    )
    with Server(bench.args.peer) as server:
        peer = Peer(server, bench.args.lutc)
        for name, seconds, size in (("ginx", 3.5, 14.4), ("automorphism", 6.0, 11.8)):
            keys = paper_keys.lee_gate(name == "automorphism")
            turns = [
                (
                    mean(bench.once("gate", keys)[0] for _ in range(GATES)),
                    bench.once("gate", keys, GATES)[0] / GATES,
                    peer.time("nand").seconds,
                )
                for _ in range(3 * bench.args.runs)
            ]
            alone, batched, theirs = (median(side) for side in zip(*turns, strict=True))
            times = (f"{1000 * each:.2f}" for each in (alone, batched, theirs))
            print_row(
                f"`{name}`",
                str(seconds),
                *times,
                f"{theirs / alone:.2f}",
                str(size),
                f"{bench.once('gate', keys)[1] / MIB:.1f}",
            )


def lee_moduli(bench: Bench) -> None:
    print("Lee, Kim and Shin, Table 7: rotations on ntt16, over their baseline on fft.\n")
    print_head("Set", "N", "k", "Primes", "Paper: time (estimated)", "Ours", "Paper: key", "Ours")
    base = paper_keys.lee_wide(2048, 1, 0, 2**11.9, (9, 4), (9, 4))
    unit, unit_bytes = bench.procedure("rotate", base), bench.once("rotate", base)[1]
    sets = [
        (2048, 1, 4, 7.4, (14, 2), (16, 2), 1.00, 0.43),
        (2048, 1, 4, 7.4, (14, 3), (12, 3), 1.50, 0.65),
        (2048, 1, 4, 7.4, (11, 4), (12, 3), 1.75, 0.76),
        (2048, 1, 4, 7.4, (9, 5), (10, 4), 2.25, 0.98),
        (1024, 3, 6, 9.8, (21, 2), (21, 1), 1.31, 2.32),
        (1024, 3, 6, 9.8, (21, 2), (21, 2), 1.50, 2.65),
        (1024, 3, 6, 9.8, (21, 3), (21, 2), 2.06, 3.65),
        (512, 3, 3, 6.39, (9, 5), (10, 4), 0.89, 3.1),
    ]
    for number, (degree, rank, primes, sigma, mask, body, time, size) in enumerate(sets, 1):
        keys = paper_keys.lee_wide(degree, rank, primes, sigma, mask, body)
        ratios = (
            time,
            bench.procedure("rotate", keys) / unit,
            size,
            bench.once("rotate", keys)[1] / unit_bytes,
        )
        print_row(*map(str, (number, degree, rank, primes)), *(f"{each:.2f}" for each in ratios))


def guimaraes_functions(bench: Bench) -> None:
    print("Guimarães, Tables 3.4 to 3.8: its set 6_4_6_3, and composable programs.\n")
    print_head("Program", "Paper, ms", "Its log2 failure", "Ours, ms", "Our key")
    for case, milliseconds, failure in (
        ("table6", 457.9, -135),
        ("greater32", 396.4, -130),
        ("relu8", 103.6, -181),
        ("max8", 276.8, -157),
        ("add8", 94.8, -176),
    ):
        seconds, built = bench.program(case, "--composable")
        print_row(
            case,
            str(milliseconds),
            str(failure),
            format_seconds(seconds),
            format_bytes(built.key_bytes),
        )


def guimaraes_procedures(bench: Bench) -> None:
    print("Guimarães, Table 4.4, in ms: its set 4, and for the last three our table4.\n")
    print_head("Procedure", "Paper", "With VAES", "Ours", "With `seeded-keyswitch`")
    kinds = ("product", "seeded")
    plain = [paper_keys.guimaraes(4, kind) for kind in kinds]
    private = [paper_keys.with_bits(each, "keyswitch", (15, 2)) for each in plain]
    traced = [paper_keys.with_bits(each, "trace", (9, 4), (12, 3)) for each in plain]
    for name, paper, procedure, variants in (
        ("key switch", ("", ""), "keyswitch", plain),
        (
            "private key switches, 1 in the paper and our 8",
            ("41.3", "34.1"),
            "convert",
            private[:1],
        ),
        ("circuit bootstrap, `circuit-keyswitch`", ("364.2", "303.3"), "circuit", private),
        ("the same with ring key switches, `circuit-trace`", ("198.9", "168.7"), "circuit", traced),
    ):
        ours = [format_seconds(bench.procedure(procedure, keys)) for keys in variants]
        print_row(name, *paper, *[*ours, ""][:2])
    for technique, paper in (
        ("full-domain-pubmux", ("233.4", "200.0")),
        ("full-domain-product", ("199.1", "166.5")),
        ("full-domain-chain", ("76.7", "76.8")),
    ):
        times = (
            bench.program("table4", "--use", technique + more)[0]
            for more in ("", ",seeded-keyswitch")
        )
        print_row(f"`{technique}`", *paper, *map(format_seconds, times))


def guimaraes_multi_value(bench: Bench) -> None:
    print("Guimarães, Table 4.5: set-up + each table, in ms, with its figures in brackets.\n")
    print_head("Method", *(f"Set {number}" for number in range(1, 5)))

    # At N = 4096 no more than seven tables share a pass. Medians are too noisy to subtract.
    def shared(keys: Json, tables: int = 7) -> tuple[float, float]:
        turns = [
            [bench.once("rotate", keys, count)[0] for count in (1, tables)]
            for _ in range(2 * bench.args.runs)
        ]
        one, all_of_them = map(min, zip(*turns, strict=True))
        each = (all_of_them - one) / (tables - 1)
        return one - each, each

    def row(name: str, measure: Callable[[int], tuple[float, float]], *paper: str) -> None:
        def cell(number: int, theirs: str) -> str:
            setup, each = measure(number)
            return f"{1000 * setup:.1f} + {1000 * each:.2g} ({theirs})"

        print_row(
            name, *(theirs and cell(number, theirs) for number, theirs in enumerate(paper, 1))
        )

    def rotation(number: int) -> float:
        return bench.procedure("rotate", paper_keys.guimaraes(number))

    def unfolded(window: int) -> Callable[[int], tuple[float, float]]:
        return lambda number: shared(paper_keys.guimaraes(number, kind="unfolded", window=window))

    row("`direct`", lambda number: (0, rotation(number)), "0 + 7.6", "0 + 13", "0 + 32", "0 + 33")
    row(
        "`many-lut`",
        lambda number: (rotation(number), 0),
        "7.6 + 0",
        "12.8 + 0",
        "31.5 + 0",
        "33.1 + 0",
    )
    row(
        "`multi-value`",
        lambda number: (
            rotation(number),
            bench.procedure("read", paper_keys.guimaraes(number), 100) / 100,
        ),
        "7.5 + 0.003",
        "12.7 + 0.006",
        "31.4 + 0.013",
        "33.0 + 0.006",
    )
    row(
        "`multi-value-ggsw`",
        lambda number: shared(
            paper_keys.guimaraes(number, monomial=paper_keys.gadget((5, 4))), 1000
        ),
        "",
        "",
        "",
        "212.8 + 0.04",
    )
    row(
        "`multi-value-unfolded`, 2 bits",
        unfolded(2),
        "11.0 + 3.5",
        "16.2 + 5.7",
        "39.0 + 13",
        "54.8 + 15",
    )
    row("4 bits", unfolded(4), "15.2 + 1.7", "20.8 + 2.7", "47.0 + 6.6", "68.5 + 6.9")
    row("8 bits", unfolded(8), "106.6 + 0.84", "133.1 + 1.4", "279.3 + 3.3", "431.2 + 3.3")


def liu(bench: Bench) -> None:
    print("Liu, Micciancio and Polyakov, Table 2: a wide value's sign, and a 3-bit table.\n")
    print_head("Function", "Bits", "Paper, ms", "Ours, ms", "Rotations")

    def row(name: str, bits: int, paper: int, source: Path, *options: str) -> None:
        with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
            built = Program(bench.args.lutc, source, Path(folder), options, 1)
            runs = [built.evaluate(1) for _ in range(bench.args.runs)]
        print_row(
            name,
            str(bits),
            f"{paper:,}",
            format_seconds(median(run.seconds for run in runs)),
            str(runs[0].rotations),
        )

    for bits, paper in (
        (4, 442),
        (8, 1322),
        (12, 2515),
        (16, 3709),
        (17, 4589),
        (18, 5216),
        (20, 5222),
        (21, 6096),
    ):
        values = (-1, 0, -(1 << bits - 1), (1 << bits - 1) - 1)
        source = bench.write(
            f"fn main(x: i{bits}) -> bool {{ x < 0 }}", [({"x": x}, x < 0) for x in values]
        )
        row("`hom-sign`", bits, paper, source, "--use", "hom-sign")
    cubes = [x**3 % 8 for x in range(8)]
    source = bench.write(
        f"const CUBES: [u3; 8] = {cubes};\nfn main(x: u3) -> u3 {{ CUBES[x] }}",
        [({"x": x}, cube) for x, cube in enumerate(cubes)],
    )
    row("`eval-func`", 3, 884, source, "--use", "eval-func")


def wang(bench: Bench) -> None:
    print("Wang et al.: a circuit bootstrap of four levels on ntt16, under their sets.\n")
    print_head(
        "Set",
        "Paper, ms",
        "`automorphism-sparse`, ms",
        "`ginx`, ms",
        "Paper's key, MB",
        "Our key file",
    )
    for name, rotation, trace, milliseconds, size in (
        ("I", (17, 2), (17, 2), 98, 60),
        ("II", (13, 3), (17, 2), 126, 90),
        ("III", (10, 4), (13, 3), 158, 121),
    ):
        ginx, sparse = (
            paper_keys.wang(rotation, trace, kind) for kind in ("ginx", "automorphism-sparse")
        )
        times = [format_seconds(bench.procedure("circuit", keys)) for keys in (ginx, sparse)]
        print_row(
            name,
            str(milliseconds),
            *reversed(times),
            str(size),
            format_bytes(bench.once("circuit", sparse)[2]),
        )


TABLES = {
    "lee8": lee_gates,
    "lee7": lee_moduli,
    "guimaraes3": guimaraes_functions,
    "guimaraes4.4": guimaraes_procedures,
    "guimaraes4.5": guimaraes_multi_value,
    "liu": liu,
    "wang": wang,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev papers", description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--runs", type=int, default=5, help="of each figure (default: 5)")
    parser.add_argument("--lutc", type=Path, default=LUTC)
    parser.add_argument("--peer", type=Path, default=ROOT / "build/tfhe-rs/release/tfhe-peer")
    parser.add_argument("--check-arguments", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_intermixed_args()
    if args.runs < 1 or not set(args.tables) <= set(TABLES):
        parser.error(f"--runs must be at least 1, and the tables are {', '.join(TABLES)}")
    if args.check_arguments:
        # What `tools/dev` must install first.
        print("tfhe-rs" * ("lee8" in (args.tables or TABLES)))
        return 0
    print(f"{describe_processor()}; median of {args.runs} runs.")
    with (
        Server(args.lutc.with_name("procedure-bench")) as procedures,
        tempfile.TemporaryDirectory(prefix="lutc-papers-") as folder,
    ):
        for name in args.tables or TABLES:
            print()
            TABLES[name](Bench(args, procedures, Path(folder)))
    return 0


if __name__ == "__main__":
    exit_with(main)
