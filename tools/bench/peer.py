"""Runs the suite and the applications on a peer's server, and checks each result."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import cycle
from pathlib import Path

from suite import SUITE, BenchError, Server, call, source_of

# The files that a case's constants are in.
CONSTANTS = {
    **{case: (case,) for case in ("table4", "table6", "table12", "sbox", "dense")},
    "aes128": ("sbox",),
    "sha256": ("sha256_k", "sha256_h"),
    "forest": ("forest_nodes", "forest_leaves"),
}
# The peers have no fixed point. They read these as tables: of so many bits, at the fraction bits of
# the input, with entries at those of the result.
FIXED_POINT = {"sigmoid8": (8, 4, 8), "tanh16": (16, 12, 15)}


def flatten(value: object) -> list[Fraction]:
    if isinstance(value, dict):
        return flatten(list(value.values()))
    if isinstance(value, list):
        return [leaf for item in value for leaf in flatten(item)]
    assert isinstance(value, int | Fraction)
    return [Fraction(value)]


def numbers_of(text: str) -> list[Fraction]:
    return flatten(json.loads(text, parse_float=Fraction))


def encode(case: str, text: str, is_result: bool) -> list[int]:
    if case not in FIXED_POINT:
        return [int(number) for number in numbers_of(text)]
    bits, *fraction_bits = FIXED_POINT[case]
    return [int(x * (1 << fraction_bits[is_result])) % (1 << bits) for x in numbers_of(text)]


def is_comparable(case: str, row: str) -> bool:
    """A quotient by zero is 0 here, and all ones in the peers."""
    divisors = {"div16": slice(1, 2), "swap": slice(0, 3, 2)}
    return case not in divisors or any(numbers_of(row)[divisors[case]])


@cache
def constants_of(case: str, lutc: Path) -> list[int]:
    if case not in FIXED_POINT:
        paths = (source_of(case).with_name(f"{name}.json") for name in CONSTANTS.get(case, ()))
        return [int(number) for path in paths for number in numbers_of(path.read_text())]
    bits, fraction_bits, _ = FIXED_POINT[case]
    signed = (word - (word >> bits - 1 << bits) for word in range(1 << bits))
    rows = "".join(f'{{"x": {x / (1 << fraction_bits):.{fraction_bits}f}}}\n' for x in signed)
    table = call(lutc, "run", SUITE / f"{case}.lut", "--mode", "clear", "--input", "-", stdin=rows)
    return [entry for line in table.splitlines() for entry in encode(case, line, True)]


@dataclass(frozen=True)
class Timing:
    seconds: float
    # If so, the evaluation would have taken longer.
    was_stopped: bool = False
    was_wrong: bool = False


class Peer:
    """Speaks to tfhe-rs/src/main.rs, or to a server with the same requests and replies."""

    def __init__(self, server: Server, lutc: Path, may_be_wrong: bool = False) -> None:
        self.server, self.lutc, self.may_be_wrong = server, lutc, may_be_wrong
        self.rows: dict[str, Iterator[tuple[str, str]]] = {}

    def ask(self, routine: str, row: list[int], case: str) -> list[str]:
        words = (routine, *row, "|", *constants_of(case, self.lutc))
        return self.server.ask(" ".join(map(str, words)))

    def time(self, case: str, limit: float | None = None, routine: str | None = None) -> Timing:
        """Evaluates the case's next row. The limit is on the evaluation alone."""
        if case not in self.rows:
            sides = (
                source_of(case).with_suffix(f".{side}.jsonl").read_text().splitlines()
                for side in ("in", "out")
            )
            rows = zip(*sides, strict=True)
            self.rows[case] = cycle(row for row in rows if is_comparable(case, row[0]))
        row, result = next(self.rows[case])
        _, repeats = self.ask(routine or case, encode(case, row, False), case)
        if limit is not None and not self.server.has_reply(limit * int(repeats)):
            self.server.stop()
            return Timing(limit, was_stopped=True)
        seconds, *got = self.server.read()
        wanted = encode(case, result, True)
        is_wrong = [int(word) for word in got] != wanted
        if is_wrong and not self.may_be_wrong:
            raise BenchError(f"{self.server.name} gave {got} on {routine or case}, not {wanted}")
        return Timing(float(seconds), was_wrong=is_wrong)
