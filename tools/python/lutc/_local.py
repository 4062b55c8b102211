"""Evaluation on this machine."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ._client import EvalKey
from ._job import Job, Progress
from ._library import Library
from ._native import Handle


class LocalBackend:
    def __init__(self, library: Library, key: EvalKey, threads: int, device: bytes | None) -> None:
        self._server = Handle.make(
            "server", "create_on", library._program, key._handle, device, threads
        )

    def evaluate(self, job: Job, output: Path, progress: Progress) -> None:
        # The work runs on another thread, so that this one can take an interrupt.
        reports: queue.SimpleQueue[tuple[int, int] | None] = queue.SimpleQueue()
        stop = threading.Event()

        def report(done: int, total: int) -> bool:
            reports.put((done, total))
            return stop.is_set()

        with ThreadPoolExecutor(1) as pool:
            try:
                work = pool.submit(job.evaluate, self._server, output, should_stop=report)
                work.add_done_callback(lambda _: reports.put(None))
                while counts := reports.get():
                    progress(*counts)
            finally:
                stop.set()
        work.result()

    def close(self) -> None:
        del self._server
