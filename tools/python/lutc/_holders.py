"""A key that no one holds: its shares, and the parts of a decryption that they give."""

import ctypes
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import _native
from ._ciphertexts import Ciphertexts
from ._client import EvalKey, PublicKey
from ._errors import Error, UsageError
from ._interface import Interface
from ._native import Handle, StrPath, c_chance, c_path, c_paths, c_threads
from ._scratch import Scratch
from ._types import Tuple
from ._values import Value, gather, parse_lines

_MOST_HOLDERS = 10


class Part:
    """One holder's part of the decryption of some results. `combine` checks it."""

    def __init__(self, write: Callable[[Path], object]) -> None:
        self._scratch = Scratch()
        self._path = self._scratch.path / "part"
        write(self._path)
        self._name = ""

    @classmethod
    def load(cls, path: StrPath) -> "Part":
        part = cls(lambda copy: _native.copy_file(Path(path), copy, force=False))
        part._name = str(path)
        return part

    @classmethod
    def from_bytes(cls, data: bytes) -> "Part":
        return cls(lambda path: path.write_bytes(data))

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes it with mode 0600. Only `force` replaces a key."""
        _native.copy_file(self._path, path, force=force)

    def __bytes__(self) -> bytes:
        return self._path.read_bytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return Part.from_bytes, (bytes(self),)


class KeyShare:
    """What one holder has, outside Python's memory. It cannot be pickled."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @classmethod
    def load(cls, path: StrPath) -> "KeyShare":
        return cls(Handle.make("key_share", "load", c_path(path)))

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes it with mode 0600. It replaces a file only with `force`."""
        _native.call("key_share_save", self._handle, c_path(path), force)

    def decrypt(self, results: Ciphertexts) -> Part:
        """It refuses inputs and lasting state."""
        with _naming(results, []):
            source = c_path(results._path)
            return Part(lambda to: _native.call("decrypt_part", self._handle, source, c_path(to)))


@contextmanager
def _naming(results: Ciphertexts, parts: list[Part]) -> Iterator[None]:
    """Checks the arguments, and puts their names in place of scratch files in a message."""
    if not isinstance(results, Ciphertexts) or not all(isinstance(each, Part) for each in parts):
        raise UsageError("results must be a lutc.Ciphertexts, and each part a lutc.Part")
    try:
        yield
    except Error as error:
        message = str(error).replace(str(results._path), "'results'")
        # A part that is given twice is named twice, and no part more often than it is given.
        for i, each in enumerate(parts):
            message = message.replace(str(each._path), each._name or f"parts[{i}]", 1)
        raise type(error)(message) from None


def keygen_shared(
    interface: Interface,
    *,
    holders: int,
    needed: int,
    threads: int | None = None,
    failure: str | float | None = None,
) -> tuple[list[KeyShare], EvalKey, PublicKey]:
    """New keys, for a program that was compiled with `shared_key=True`: a share for each holder,
    and the keys for the server and for whoever encrypts. The options are those of `keygen`."""
    if not 2 <= needed <= holders <= _MOST_HOLDERS:
        raise UsageError(
            f"a shared key has from 2 to {_MOST_HOLDERS} holders, of whom at least 2 are needed; "
            f"not {needed} of {holders}"
        )
    pointers = (ctypes.c_void_p * holders)()
    key, public = Handle("eval_key"), Handle("public_key")
    options = holders, needed, c_chance(failure), c_threads(threads)
    _native.call("keygen_shared", interface._handle, *options, pointers, key.out, public.out)
    shares = [KeyShare(Handle("key_share", each)) for each in pointers]
    return shares, EvalKey(key), PublicKey(interface, public)


def combine(results: Ciphertexts, parts: Iterable[Part]) -> Value:
    """The results, as `Client.decrypt` gives them. A lasting member of a tuple is None."""
    kept = list(parts)
    with _naming(results, kept):
        paths = c_paths([each._path for each in kept])
        text = _native.call_for_text("combine", c_path(results._path), paths, len(kept))
    rows, whole = parse_lines(text), results.columns[""]
    if not isinstance(whole, Tuple):
        return gather(rows, whole, (len(rows),))
    members: Any = [
        None if column[0] is None else gather(list(column), member, (len(rows),))
        for column, member in zip(zip(*rows, strict=True), whole.members, strict=True)
    ]
    return tuple(members)
