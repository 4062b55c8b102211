import os
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask.config
import distributed
import numpy as np
import pytest
from distributed.comm.tcp import TCP
from distributed.comm.utils import to_frames

import lutc

Keys = tuple[lutc.Client, lutc.EvalKey]
X, PLUS = np.arange(96) % 4, np.arange(96) % 15
EXPECTED = (X * X + PLUS).tolist()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Any]:
    # With any address left unset, Dask would probe for an outside one.
    with (
        dask.config.set({"distributed.worker.multiprocessing-method": "spawn"}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
            # The workers get all that they need from the client.
            env={"LUTC": "no-such-lutc"},
        ) as local,
        distributed.Client(local) as client,
    ):
        yield client


def test_workers_get_the_key_once_and_never_the_secret(
    square: lutc.Program, keys: Keys, cluster: Any, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    client, key = keys
    key.save(tmp_path / "key")
    key_bytes = (tmp_path / "key").read_bytes()

    # All that the client sends, and all that the scheduler passes on, goes through here.
    sent: list[tuple[str, bytes]] = []
    write: Any = TCP.write

    async def record(comm: Any, message: Any, *arguments: Any, **options: Any) -> Any:
        sent.append((comm.peer_address, b"".join(await to_frames(message))))
        return await write(comm, message, *arguments, **options)

    monkeypatch.setattr(TCP, "write", record)
    with lutc.Server(square, key, cluster=cluster) as server:
        results = server.evaluate(client.encrypt({"x": X}), public={"plus": PLUS})
        again = server.evaluate(client.encrypt({"x": 3}), public={"plus": [0, 1]})
    assert client.decrypt(results).tolist() == EXPECTED
    assert client.decrypt(again).tolist() == [9, 10]

    receivers = [address for address, message in sent if key_bytes[-1000:] in message]
    assert sorted(receivers) == sorted([cluster.scheduler.address, *cluster.nthreads()])
    client.save(tmp_path / "secret")
    secret = (tmp_path / "secret").read_bytes()[-400:-100]
    assert not any(secret in message for _, message in sent)

    folders = cluster.run(lambda dask_worker: dask_worker.local_directory).values()
    left = {path.name for folder in folders for path in Path(folder).glob("lutc-*/*")}
    assert left == {"liblutc.so.0", "libLutcFftwPlugin.so", "liblutc-cuda.so"}


def test_workers_take_another_program_and_its_state(fibonacci: lutc.Program, cluster: Any) -> None:
    client, key = lutc.keygen(fibonacci.interface)
    with lutc.Server(fibonacci, key, cluster=cluster) as server:
        state = server.evaluate(client.encrypt({"a": [1, 0], "b": 2}))
        swapped = server.evaluate(bind={"a": (state, 1), "b": (state, 0)})
    assert np.array(client.decrypt(swapped)).tolist() == [[2, 2], [1, 0]]


def test_a_workers_error_reaches_the_caller(square: lutc.Program, keys: Keys, cluster: Any) -> None:
    foreign = lutc.keygen(square.interface)[0].encrypt({"x": [1, 2]})
    with lutc.Server(square, keys[1], cluster=cluster) as server:
        with pytest.raises(lutc.Error, match="wrong key"):
            server.evaluate(foreign, public={"plus": 0})


def test_killing_a_worker_loses_no_row(square: lutc.Program, cluster: Any) -> None:
    victim = min(cluster.run(os.getpid).values())
    killed_at: list[int] = []

    def kill_once(done: int, total: int) -> None:
        if not killed_at:
            os.kill(victim, signal.SIGKILL)
            killed_at.append(done)

    results = square.run({"x": X, "plus": PLUS}, cluster=cluster, progress=kill_once)
    assert 0 < killed_at[0] < len(X)
    assert results.tolist() == EXPECTED
