"""Spreads a job's rows over a Dask cluster. Nothing here is ever given a secret key."""

import contextlib
import math
from functools import partial
from pathlib import Path

import distributed

from . import _native
from ._ciphertexts import join_files
from ._client import EvalKey
from ._installation import runtime_files
from ._job import Job, Progress
from ._library import Library
from ._scratch import Scratch
from ._worker import KEY, LIBRARY, PUBLIC_ROWS, Files, ProgramFiles, evaluate_rows

# Enough tasks that all threads finish together and a lost worker costs little, with few enough rows
# that a task's results fit in memory.
_TASKS_PER_THREAD = 16
_MAX_TASK_ROWS = 256


def _program_files(library: Library, key: EvalKey) -> dict[str, bytes]:
    scratch = Scratch()
    key.save(scratch.path / KEY)
    paths = runtime_files(_native.runtime().path) | {
        LIBRARY: library._path,
        KEY: scratch.path / KEY,
    }
    return {name: path.read_bytes() for name, path in paths.items()}


class ClusterBackend:
    def __init__(
        self,
        library: Library,
        key: EvalKey,
        threads: int,
        device: bytes | None,
        cluster: distributed.Client,
    ) -> None:
        self._interface = library.interface
        self._cluster = cluster
        # Dask runs a task on each of a worker's threads.
        self._threads = threads or 1
        self._program = self._send(ProgramFiles(_program_files(library, key), device))

    def _send(self, files: Files) -> str:
        try:
            self._cluster.register_plugin(files)
        except BaseException:
            self._withdraw(files.name)
            raise
        return files.name

    def _withdraw(self, name: str) -> None:
        # A worker that has just died, or a cluster that has closed, must not cost the results.
        with contextlib.suppress(Exception):
            self._cluster.unregister_worker_plugin(name)

    def _split(self, total: int) -> list[range]:
        threads = max(sum(self._cluster.nthreads().values()), 1)
        size = min(math.ceil(total / (threads * _TASKS_PER_THREAD)), _MAX_TASK_ROWS)
        return [range(first, min(first + size, total)) for first in range(0, total, size)]

    def evaluate(self, job: Job, output: Path, progress: Progress) -> None:
        total = job.count_rows(self._interface)
        names = {path: f"input-{i}" for i, path in enumerate(job.paths())}
        contents = {name: path.read_bytes() for path, name in names.items()}
        inputs = self._send(Files(contents | {PUBLIC_ROWS: job.public_rows.encode()}))
        task = partial(
            evaluate_rows,
            program=self._program,
            inputs=inputs,
            job=job.moved(lambda path: Path(names[path]), public_rows=""),
            threads=self._threads,
        )
        scratch, done = Scratch(), 0
        pending: dict[distributed.Future[bytes], range] = {}
        try:
            parts = self._split(total)
            pending.update(zip(self._cluster.map(task, parts, pure=False), parts, strict=True))
            for future in distributed.as_completed(list(pending)):
                (scratch.path / str(pending[future].start)).write_bytes(future.result())
                done += len(pending.pop(future))
                future.release()
                progress(done, total)
        finally:
            with contextlib.suppress(Exception):
                self._cluster.cancel(list(pending))
            self._withdraw(inputs)
        join_files([scratch.path / str(rows.start) for rows in parts], output)

    def close(self) -> None:
        self._withdraw(self._program)
