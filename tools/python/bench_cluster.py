"""Times one job on local Dask clusters of one and two workers, and again with a worker killed."""

import argparse
import contextlib
import os
import signal
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import dask.config
import distributed
import numpy as np

import lutc

PROGRAM = Path(__file__).parents[2] / "examples/suite/add8.lut"


@contextlib.contextmanager
def local_cluster(workers: int) -> Iterator[distributed.Client]:
    # With any address left unset, Dask would probe for an outside one.
    with (
        dask.config.set({"distributed.worker.multiprocessing-method": "spawn"}),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=512)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    program = lutc.compile_file(PROGRAM)
    a, b = np.random.default_rng(0).integers(256, size=(2, options.rows))
    expected = program.run({"a": a, "b": b}, mode="clear")
    client, key = lutc.keygen(program.interface)
    inputs = client.encrypt({"a": a, "b": b})

    def timed(
        cluster: distributed.Client | None, progress: Callable[[int, int], None] | None = None
    ) -> float:
        """Sending and preparing the key count too."""
        start = time.perf_counter()
        with lutc.Server(program, key, threads=1, cluster=cluster) as server:
            results = server.evaluate(inputs, progress=progress)
        seconds = time.perf_counter() - start
        if not np.array_equal(client.decrypt(results), expected):
            raise SystemExit("wrong results")
        return seconds

    def show(name: str, times: list[float]) -> float:
        rate: float = options.rows / statistics.median(times)
        print(f"{name}: {rate:.1f} rows/s, in {', '.join(f'{t:.2f}' for t in times)} s", flush=True)
        return rate

    show("no cluster, one thread", [timed(None)])
    with local_cluster(1) as cluster:
        one = show("one worker", [timed(cluster) for _ in range(options.runs)])
    with local_cluster(2) as cluster:
        two = show("two workers", [timed(cluster) for _ in range(options.runs)])
        print(f"ratio: {two / one:.2f}")
        victims = [min(cluster.run(os.getpid).values())]

        def kill_halfway(done: int, total: int) -> None:
            if victims and 2 * done >= total:
                os.kill(victims.pop(), signal.SIGKILL)

        show("two workers, one killed halfway", [timed(cluster, kill_halfway)])


if __name__ == "__main__":
    main()
