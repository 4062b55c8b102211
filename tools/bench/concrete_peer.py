"""Starts Concrete on a case, through concrete-python/serve.py, and estimates its time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from peer import Peer
from results import ConcretePlan
from suite import Server

SERVER = Path(__file__).with_name("concrete-python") / "serve.py"
# Its keys are small, and its time gives a scale to Concrete's cost model.
SCALE_CASE = "table4"


@contextmanager
def start_concrete(
    environment: Path, lutc: Path, case: str, threads: int
) -> Iterator[tuple[Peer, ConcretePlan]]:
    """Compiles the case. Each has a process of its own, which frees its keys when it ends."""
    python, keys = environment / "bin" / "python", environment / "keys"
    with Server(python, "-B", SERVER, keys, threads=threads) as server:
        # A wrong result is marked, and its time still counts.
        peer = Peer(server, lutc, may_be_wrong=True)
        yield peer, ConcretePlan(**json.loads(" ".join(peer.ask(case, [], case))))


@cache
def seconds_per_complexity(environment: Path, lutc: Path) -> float:
    """On one thread, at best."""
    with start_concrete(environment, lutc, SCALE_CASE, 1) as (peer, plan):
        return min(peer.time(SCALE_CASE).seconds for _ in range(5)) / plan.complexity
