"""Times one case on Concrete, for `tools/dev bench`: serve.py KEY-FOLDER.

Requests and replies are those of tfhe-rs/src/main.rs. The first request has no row, and its reply
is JSON that says what Concrete made of the case. Keys are made at the first row, and kept in the
folder. `OMP_NUM_THREADS` sets the threads.
"""

import json
import os
import sys

import numpy as np
from choice import Choice, Refusal, choose, key_bytes
from formulations import CASES, Tensor
from stopwatch import Stopwatch


def parse(line: str) -> tuple[str, Tensor, Tensor]:
    request, constants = (part.split() for part in line.split("|"))
    return request[0], np.array(request[1:], np.int64), np.array(constants, np.int64)


def evaluate(choice: Choice, row: Tensor, stopwatch: Stopwatch) -> list[object]:
    circuit, way = choice.circuit, choice.formulation
    result = circuit.decrypt(circuit.run(circuit.encrypt(way.encode(row))))
    return [stopwatch.seconds.get(), *np.ravel(way.decode(result))]


def main() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    stopwatch = Stopwatch(lambda: print("started 1", file=replies, flush=True))
    name, _, constants = parse(sys.stdin.readline())
    try:
        choice = choose(
            CASES[name](constants),
            loop_parallelize=os.environ["OMP_NUM_THREADS"] != "1",
            show_progress=True,
            enable_unsafe_features=True,
            use_insecure_key_cache=True,
            insecure_key_cache_location=sys.argv[1],
        )
    except Refusal as refusal:
        print(json.dumps({"refusal": str(refusal)}), file=replies, flush=True)
        return
    plan = {
        "formulation": choice.formulation.name,
        "log2_failure": choice.log2_failure,
        "key_bytes": key_bytes(choice.circuit),
        "complexity": choice.circuit.complexity,
    }
    print(json.dumps(plan), file=replies, flush=True)
    for line in sys.stdin:
        print(*evaluate(choice, parse(line)[1], stopwatch), file=replies, flush=True)


if __name__ == "__main__":
    main()
