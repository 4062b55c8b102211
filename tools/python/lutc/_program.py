import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._ciphertexts import Ciphertexts
from ._client import EvalKey, keygen
from ._compiler import Option, run_compiler, to_flags
from ._errors import CompileError, Error, UsageError, failure
from ._holders import combine, keygen_shared
from ._job import Progress
from ._library import Library
from ._native import Device, StrPath, copy_file
from ._report import Report
from ._scratch import Scratch
from ._server import Server
from ._values import Inputs, Value, by_parameter, first_row, gather, parse_lines, to_rows

if TYPE_CHECKING:
    import distributed

_SOURCE = "program.lut"


class Program(Library):
    """A compiled program that still has its source. `compile` and `compile_file` make one."""

    def __init__(
        self, path: Path, options: Mapping[str, Option], sources: Scratch | None = None
    ) -> None:
        self._sources = sources
        self._build = Scratch()
        self._folder = Path.cwd()
        self._argument = os.path.join(".", path) if str(path).startswith("-") else str(path)
        self._flags = to_flags(options, self._build.path)
        library = self._build.path / "libprogram.so"
        run_compiler(
            ["build", self._argument, *self._flags, "--emit=shared", f"--output={library}"],
            folder=self._folder,
            kind=CompileError,
            warn=True,
        )
        self._text = (self._folder / path).read_bytes()
        super().__init__(library)

    def _ask(self, command: str, entry: str, flags: list[str], rows: str = "") -> str:
        source = self._folder / self._argument
        if not source.is_file() or source.read_bytes() != self._text:
            raise Error(f"{source} has changed since it was compiled; compile it again")
        arguments = [command, self._argument, f"--entry={entry}", *flags]
        return run_compiler(arguments, folder=self._folder, kind=Error, rows=rows)

    def report(self, entry: str | None = None) -> Report:
        name = self.interface.signature(entry).name
        return Report(lambda form: self._ask("report", name, [*self._flags, f"--format={form}"]))

    def _new_keys(
        self, threads: int | None
    ) -> tuple[Callable[..., Ciphertexts], EvalKey, Callable[[Ciphertexts], Value]]:
        # The caller chose the budget when compiling.
        budget = f"2^{self.interface.data['failure_budget_log2']}"
        if "shared_secret" not in self.interface.data["keys"]:
            client, key = keygen(self.interface, threads=threads, failure=budget)
            return client.encrypt, key, client.decrypt
        shares, key, public = keygen_shared(
            self.interface, holders=2, needed=2, threads=threads, failure=budget
        )
        return public.encrypt, key, lambda rows: combine(rows, [s.decrypt(rows) for s in shares])

    def run(
        self,
        inputs: Inputs,
        *,
        mode: Literal["encrypted", "simulate", "clear"] = "encrypted",
        entry: str | None = None,
        threads: int | None = None,
        device: Device | None = None,
        cluster: "distributed.Client | None" = None,
        progress: Progress | None = None,
    ) -> Value:
        """The result, with a first axis of rows if any input has one. Each call makes new keys."""
        signature = self.interface.signature(entry)
        rows = to_rows(signature, inputs)
        inputs = by_parameter(signature, inputs)
        if missing := [each.name for each in signature.parameters if each.name not in inputs]:
            raise Error(f"'{missing[0]}' is missing; the entry point is {signature}")
        if mode == "encrypted":
            public = {each.name: inputs[each.name] for each in signature.parameters if each.public}
            hidden = {name: inputs[name] for name in inputs.keys() if name not in public}
            encrypt, key, decrypt = self._new_keys(threads)
            encrypted = [encrypt(hidden, entry=entry)] if hidden else []
            with Server(self, key, threads=threads, device=device, cluster=cluster) as server:
                results = server.evaluate(*encrypted, public=public, entry=entry, progress=progress)
            value = decrypt(results)
        elif cluster is not None:
            raise UsageError(f"only the mode 'encrypted' runs on a cluster, not '{mode}'")
        else:
            flags = [*self._flags, f"--mode={mode}", "--input=-"]
            lines = parse_lines(self._ask("run", signature.name, flags, rows.lines))
            value = gather(lines, signature.result, (len(lines),))
        return first_row(value) if rows.count is None else value

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes the compiled code, for `lutc.load`. Only `force` replaces what is no library."""
        if not force and os.path.isfile(path):
            with open(path, "rb") as old:
                if old.read(4) != b"\x7fELF":
                    raise failure(Error, f"{path} exists and is no library; choose another name")
        copy_file(self._path, path, force=force)

    def __repr__(self) -> str:
        return f"<lutc.Program {'; '.join(map(str, self.interface.entries.values()))}>"


def compile(
    source: str,
    /,
    *,
    files: Mapping[str, str | bytes | NDArray[Any]] | None = None,
    **options: Option,
) -> Program:
    """Compiles a program's text. `files` holds what it imports or loads, with arrays as `.npy`.

    Each option is the command line's: `max_key_size="35M"` is `--max-key-size 35M`, True is a flag,
    and a list repeats the option.
    """
    if not isinstance(source, str) or (source.endswith(".lut") and "{" not in source):
        raise UsageError("'compile' takes a program's text; for a path, call 'compile_file'")
    folder = Scratch()
    for name, content in (files or {}).items():
        path = folder.path / name
        if Path(name).is_absolute() or ".." in Path(name).parts or path == folder.path / _SOURCE:
            raise UsageError(f"'{name}' must be a relative name without '..', and not {_SOURCE}")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            with path.open("wb") as file:
                np.save(file, content, allow_pickle=False)
    (folder.path / _SOURCE).write_text(source, encoding="utf-8")
    return Program(folder.path / _SOURCE, options, folder)


def compile_file(path: StrPath, /, **options: Option) -> Program:
    """Compiles a `.lut` file, with the options of `compile`."""
    return Program(Path(path), options)
