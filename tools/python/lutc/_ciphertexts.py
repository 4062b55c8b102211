import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native
from ._native import StrPath, c_path, c_paths
from ._scratch import Scratch
from ._types import Type, type_from_json


@dataclass
class Origin:
    """A file's checksum when it was loaded, or when something computed from it was saved there."""

    checksum: str


def _describe(path: StrPath) -> Any:
    return json.loads(_native.call_for_text("describe", c_path(path)))


def _joined_shape(columns: list[dict[str, Any]]) -> dict[str, Any]:
    """The columns of a struct have names like `Date.year`, and those of a tuple have none."""
    name = columns[0]["name"].partition(".")[0]
    if not name:
        return {"kind": "tuple", "members": [each["shape"] for each in columns]}
    fields = [{**each, "name": each["name"].partition(".")[2]} for each in columns]
    return {"kind": "struct", "name": name, "fields": fields}


class Ciphertexts:
    """Encrypted rows. They lie in a temporary file of their own, since results can be large."""

    def __init__(self, write: Callable[[Path], object]) -> None:
        self._scratch = Scratch()
        self._path = self._scratch.path / "ciphertexts"
        write(self._path)
        described = _describe(self._path)
        self._checksum: str = described["checksum"]
        # The files that these were loaded or computed from, by their real paths.
        self._origins: dict[str, Origin] = {}
        self._is_update = False
        self._rows: int = described["rows"]
        self.is_result: bool = described["layout"]["result"]
        columns = described["layout"]["columns"]
        # A result is one value with an empty name, even if each member has a column in the file.
        if self.is_result and len(columns) > 1:
            columns = [{"name": "", "shape": _joined_shape(columns)}]
        self.columns: dict[str, Type] = {
            each["name"]: type_from_json(each["shape"]) for each in columns
        }

    @classmethod
    def load(cls, path: StrPath) -> "Ciphertexts":
        # Taken first, so that a change during the copy counts as one after it.
        origin = Origin(_describe(path)["checksum"])
        loaded = cls(lambda copy: join_files([Path(path)], copy))
        loaded._origins[os.path.realpath(path)] = origin
        return loaded

    @classmethod
    def from_bytes(cls, data: bytes) -> "Ciphertexts":
        return cls(lambda path: path.write_bytes(data))

    @classmethod
    def join(cls, parts: Iterable["Ciphertexts"]) -> "Ciphertexts":
        """The rows of each part in turn. They must have the same keys and columns."""
        kept = list(parts)
        return cls(lambda path: join_files([part._path for part in kept], path))._computed_from(
            kept
        )

    def _computed_from(self, sources: Iterable["Ciphertexts"]) -> "Ciphertexts":
        self._is_update = True
        for source in sources:
            self._origins |= source._origins
        return self

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Only `force` replaces a key, or a file that has changed since these came from it."""
        origin = self._origins.get(os.path.realpath(path))
        expected = origin.checksum if origin and self._is_update and not force else None
        _native.copy_file(self._path, path, force=force, checksum=expected)
        if origin:
            origin.checksum = self._checksum

    def __bytes__(self) -> bytes:
        return self._path.read_bytes()

    def __len__(self) -> int:
        return self._rows

    def __reduce__(self) -> tuple[Any, ...]:
        return Ciphertexts.from_bytes, (bytes(self),)

    def __repr__(self) -> str:
        columns = ", ".join(f"{name or 'result'}: {type}" for name, type in self.columns.items())
        return f"<lutc.Ciphertexts rows={self._rows}, {columns}>"


def join_files(paths: list[Path], output: StrPath) -> None:
    _native.call("join", c_paths(paths), len(paths), c_path(output))
