"""The role of whoever computes, which needs no secret key."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

from ._ciphertexts import Ciphertexts
from ._client import EvalKey
from ._errors import UsageError
from ._job import Binding, Job, Progress
from ._library import Library
from ._local import LocalBackend
from ._native import Device, c_device, c_threads
from ._values import Inputs, to_rows

if TYPE_CHECKING:
    import distributed


class _Backend(Protocol):
    def evaluate(self, job: Job, output: Path, progress: Progress) -> None: ...
    def close(self) -> None: ...


class Server:
    """Computes on ciphertexts: on this machine, or on the workers of a Dask `cluster`.

    Without a `device`, it takes the one that the program was compiled for.
    """

    def __init__(
        self,
        library: Library,
        key: EvalKey,
        *,
        threads: int | None = None,
        device: Device | None = None,
        cluster: "distributed.Client | None" = None,
    ) -> None:
        if not isinstance(key, EvalKey):
            raise UsageError(f"a server takes an EvalKey, not a {type(key).__name__}")
        self.interface = library.interface
        self._backend: _Backend | None
        if cluster is None:
            self._backend = LocalBackend(library, key, c_threads(threads), c_device(device))
        elif not hasattr(cluster, "register_plugin"):
            raise UsageError(f"'cluster' is a {type(cluster).__name__}, not a distributed.Client")
        else:
            from ._cluster import ClusterBackend

            self._backend = ClusterBackend(
                library, key, c_threads(threads), c_device(device), cluster
            )

    def evaluate(
        self,
        *inputs: Ciphertexts,
        bind: Mapping[str, Ciphertexts | tuple[Ciphertexts, int | str]] | None = None,
        public: Inputs | None = None,
        entry: str | None = None,
        progress: Progress | None = None,
    ) -> Ciphertexts:
        """The inputs together hold each encrypted parameter once. One row serves for every row.

        `bind` takes a parameter from ciphertexts of another name, or from a member of their value.
        `progress` gets the rows that are done, and the rows in all.
        """
        if not (backend := self._backend):
            raise UsageError("this server is closed")
        bound = {
            name: to if isinstance(to, tuple) else (to, "") for name, to in (bind or {}).items()
        }
        sources = [*inputs, *(source for source, _ in bound.values())]
        if not all(isinstance(each, Ciphertexts) for each in sources):
            raise UsageError("'evaluate' takes Ciphertexts, and values in the clear as 'public'")
        signature = self.interface.signature(entry)
        rows = to_rows(signature, {} if public is None else public, public=True)
        bindings = [Binding(name, each._path, str(part)) for name, (each, part) in bound.items()]
        job = Job(signature.name, [each._path for each in inputs], bindings, rows.lines)
        report = progress or (lambda *_: None)
        return Ciphertexts(lambda path: backend.evaluate(job, path, report))._computed_from(sources)

    def close(self) -> None:
        """Frees the key, on a cluster's workers too."""
        backend, self._backend = self._backend, None
        if backend:
            backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
