from collections.abc import Callable
from ctypes import c_size_t
from dataclasses import dataclass, replace
from pathlib import Path

from . import _native
from ._interface import Interface
from ._native import Handle, c_path, c_paths

# Gets the rows that are done, and the rows in all.
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Binding:
    """Takes a parameter from a file, or from a member of its value."""

    name: str
    path: Path
    part: str

    def __str__(self) -> str:
        return f"{self.name}=@{self.path}" + (self.part and f":{self.part}")


@dataclass(frozen=True)
class Job:
    """The arguments of one evaluation."""

    entry: str
    inputs: list[Path]
    bindings: list[Binding]
    public_rows: str

    def paths(self) -> set[Path]:
        return {*self.inputs, *(each.path for each in self.bindings)}

    def moved(self, move: Callable[[Path], Path], public_rows: str) -> "Job":
        bindings = [replace(each, path=move(each.path)) for each in self.bindings]
        return Job(self.entry, list(map(move, self.inputs)), bindings, public_rows)

    def _to_c(self) -> _native.Job:
        return _native.Job(
            entry=self.entry.encode(),
            input_paths=c_paths(self.inputs),
            input_count=len(self.inputs),
            bindings=c_paths(list(map(str, self.bindings))),
            binding_count=len(self.bindings),
            public_rows=_native.Rows(self.public_rows.encode()),
        )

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
