"""Compiles every formulation of a case, and keeps the cheapest by Concrete's own cost model."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from formulations import Case, Formulation, Tensor
from without_torch import fhe

# For each bootstrap, as in TFHE-rs. The second is for cases whose keys are too large at the first.
LOG2_FAILURES = (-128, -40)
LARGEST_KEY_BYTES = 8e9
# Of each of two kinds: every number at one of its bounds, and every number at random.
SAMPLE_ROWS = 32


class Refusal(Exception):
    pass


@dataclass(frozen=True)
class Choice:
    formulation: Formulation
    log2_failure: int
    circuit: Any


def key_bytes(circuit: Any) -> int:
    """Concrete's statistics leave out the packing keys, which tables of over ten bits need."""
    packing_words = sum(
        (key.input_lwe_dimension() + 1)
        * key.level()
        * (key.glwe_dimension() + 1)
        * key.polynomial_size()
        for key in circuit.client.specs.program_info.get_keyset_info().packing_keyswitch_keys()
    )
    return int(circuit.size_of_bootstrap_keys + circuit.size_of_keyswitch_keys + 8 * packing_words)


def sample_rows(case: Case) -> list[Tensor]:
    """Concrete takes the range of every value from these."""
    chance = random.Random(0)
    rows = [*case.extremes, *zip(*case.ranges, strict=True)]
    for _ in range(SAMPLE_ROWS):
        rows.append([chance.choice(bounds) for bounds in case.ranges])
        rows.append([chance.randint(*bounds) for bounds in case.ranges])
    is_wide = max(high for _, high in case.ranges) >> 63
    return [np.array(row, np.uint64 if is_wide else np.int64) for row in rows]


def summarize(error: Exception) -> str:
    """Concrete prints the whole program, and underlines the fault."""
    lines = str(error).splitlines() or [type(error).__name__]
    faults = [line.lstrip("^ ") for line in lines if line.startswith("^^")]
    return faults[-1] if faults else lines[0]


def choose(case: Case, **options: object) -> Choice:
    rows = sample_rows(case)
    reasons = set()
    for log2_failure in LOG2_FAILURES:
        fitting = []
        for way in case.formulations:
            try:
                circuit = compile_way(way, rows, p_error=2.0**log2_failure, **options)
            except (RuntimeError, ValueError) as error:
                reasons.add(summarize(error))
                continue
            if key_bytes(circuit) <= LARGEST_KEY_BYTES:
                fitting.append(Choice(way, log2_failure, circuit))
            else:
                reasons.add(f"keys of over {LARGEST_KEY_BYTES / 1e9:g} GB")
        if fitting:
            return min(fitting, key=lambda choice: choice.circuit.complexity)
    raise Refusal("; ".join(sorted(reasons)))


def compile_way(way: Formulation, rows: list[Tensor], **options: object) -> Any:
    # Concrete reads the parameter's name from the function, and a partial function has none.
    compiler = fhe.Compiler(lambda x: way.function(x), {"x": "encrypted"})
    inputs = [way.encode(row) for row in rows]
    return compiler.compile(
        inputs, dump_artifacts_on_unexpected_failures=False, **way.options, **options
    )
