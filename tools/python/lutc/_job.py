from collections.abc import Callable
from ctypes import c_size_t
from dataclasses import dataclass
from pathlib import Path

from . import _native
from ._interface import Interface
from ._native import Handle, c_path, c_paths

# Gets the rows that are done, and the rows in all.
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Job:
    """The arguments of one evaluation."""

    entry: str
    inputs: list[Path]
    public_rows: str

    def _to_c(self) -> _native.Job:
        public = _native.Rows(self.public_rows.encode())
        return _native.Job(self.entry.encode(), c_paths(self.inputs), len(self.inputs), public)

    def count_rows(self, interface: Interface) -> int:
        """Also checks the files and the public values."""
        count = c_size_t()
        _native.call("count_rows", interface._handle, self._to_c(), count)
        return count.value

    def evaluate(
        self,
        server: Handle,
        output: Path,
        rows: range | None = None,
        should_stop: Callable[[int, int], bool] | None = None,
    ) -> None:
        job = self._to_c()
        if rows:
            job.first_row, job.row_count = rows.start, len(rows)
        if should_stop:
            job.progress = _native.ProgressFunction(lambda _, done, total: should_stop(done, total))
        _native.call("evaluate", server, job, c_path(output))
