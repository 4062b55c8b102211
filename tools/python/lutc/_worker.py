"""What runs on a Dask worker."""

import shutil
import threading
import uuid
from pathlib import Path
from typing import cast

from distributed import Worker, WorkerPlugin, get_worker

from . import _native
from ._client import EvalKey
from ._job import Job
from ._library import Library
from ._native import Handle
from ._scratch import Scratch

LIBRARY, KEY, PUBLIC_ROWS = "libprogram.so", "eval.key", "public.jsonl"

_lock = threading.Lock()
_runtime_folder: Scratch | None = None


def _load_runtime(folder: Path) -> None:
    """A process keeps its first runtime, whose files must outlive the program that brought them."""
    global _runtime_folder
    if not _runtime_folder:
        # Dask clears a worker's own folder, even after a kill.
        _runtime_folder = Scratch(str(folder.parent))
        for path in folder.iterdir():
            if path.name not in (LIBRARY, KEY):
                shutil.copy(path, _runtime_folder.path)
    _native.runtime(near=_runtime_folder.path)


class Files(WorkerPlugin):
    """Dask hands a plug-in once to each worker, also to one that joins or restarts later."""

    name: str

    def __init__(self, contents: dict[str, bytes]) -> None:
        self.name = f"lutc-{uuid.uuid4().hex}"
        self._contents = contents

    def setup(self, worker: Worker) -> None:
        self._scratch = Scratch(worker.local_directory)
        self.folder = self._scratch.path
        while self._contents:
            name, content = self._contents.popitem()
            (self.folder / name).write_bytes(content)

    def teardown(self, worker: Worker) -> None:
        self._scratch.remove()


class ProgramFiles(Files):
    """The runtime, a library and an evaluation key."""

    def __init__(self, contents: dict[str, bytes], device: bytes | None) -> None:
        super().__init__(contents)
        self._device = device
        self._server: Handle | None = None

    def server(self, threads: int) -> Handle:
        # Made by the first task, since `setup` would hold up the worker's event loop.
        with _lock:
            if not self._server:
                _load_runtime(self.folder)
                library = Library(self.folder / LIBRARY, Scratch(str(self.folder)))
                key = EvalKey.load(library.interface, self.folder / KEY)
                self._server = Handle.make(
                    "server", "create_on", library._program, key._handle, self._device, threads
                )
            return self._server


def evaluate_rows(rows: range, *, program: str, inputs: str, job: Job, threads: int) -> bytes:
    """A file of results. `program` and `inputs` name plug-ins; the second has the job's files."""
    plugins = get_worker().plugins
    folder = cast(Files, plugins[inputs]).folder
    server = cast(ProgramFiles, plugins[program]).server(threads)
    output = folder / f"results-{uuid.uuid4().hex}"
    job.moved(folder.joinpath, (folder / PUBLIC_ROWS).read_text()).evaluate(server, output, rows)
    try:
        return output.read_bytes()
    finally:
        output.unlink()
