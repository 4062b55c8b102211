"""The runtime's C API, as <lutc/runtime.h> declares it. Its calls release the GIL."""

import ctypes
import os
import threading
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeAlias, get_args

from ._errors import Error, NotInstalledError, UsageError, failure
from ._installation import find_runtime

StrPath = str | os.PathLike[str]
Device: TypeAlias = Literal["cpu", "cuda"]

# The layout of the structs below holds for runtimes of this version.
_RUNTIME_VERSION = "0.1."

ProgressFunction = ctypes.CFUNCTYPE(c_int, c_void_p, c_size_t, c_size_t)


class Rows(ctypes.Structure):
    _fields_ = [("text", c_char_p), ("values", c_void_p), ("value_count", c_size_t)]


class Job(ctypes.Structure):
    _fields_ = [
        ("entry", c_char_p),
        ("input_paths", POINTER(c_char_p)),
        ("input_count", c_size_t),
        ("bindings", POINTER(c_char_p)),
        ("binding_count", c_size_t),
        ("public_rows", Rows),
        ("first_row", c_size_t),
        ("row_count", c_size_t),
        ("threads", c_int),
        ("progress", ProgressFunction),
        ("user", c_void_p),
    ]


_OUT = POINTER(c_void_p)
_RETURNING_STATUS: dict[str, list[Any]] = {
    "interface_of": [c_void_p, _OUT],
    "interface_load": [c_char_p, _OUT],
    "interface_save": [c_void_p, c_char_p],
    "keygen_accepting": [c_void_p, c_char_p, c_int, _OUT, _OUT],
    "secret_key_load": [c_void_p, c_char_p, _OUT],
    "secret_key_save": [c_void_p, c_char_p, c_int],
    "eval_key_create": [c_void_p, c_char_p, c_int, _OUT],
    "eval_key_load": [c_void_p, c_char_p, _OUT],
    "eval_key_save": [c_void_p, c_char_p],
    "eval_key_replace": [c_void_p, c_char_p],
    "public_key_create": [c_void_p, _OUT],
    "public_key_load": [c_void_p, c_char_p, _OUT],
    "public_key_save": [c_void_p, c_char_p],
    "public_key_replace": [c_void_p, c_char_p],
    "encrypt": [c_void_p, c_char_p, Rows, c_char_p],
    "encrypt_public": [c_void_p, c_char_p, Rows, c_char_p],
    "check_entry": [c_void_p, c_char_p, c_char_p],
    "decrypt": [c_void_p, c_char_p, _OUT],
    "keygen_shared": [c_void_p, c_int, c_int, c_char_p, c_int, _OUT, _OUT, _OUT],
    "key_share_load": [c_char_p, _OUT],
    "key_share_save": [c_void_p, c_char_p, c_int],
    "decrypt_part": [c_void_p, c_char_p, c_char_p],
    "combine": [c_char_p, POINTER(c_char_p), c_size_t, _OUT],
    "server_create_on": [c_void_p, c_void_p, c_char_p, c_int, _OUT],
    "evaluate": [c_void_p, POINTER(Job), c_char_p],
    "count_rows": [c_void_p, POINTER(Job), POINTER(c_size_t)],
    "describe": [c_char_p, _OUT],
    "join": [POINTER(c_char_p), c_size_t, c_char_p],
    "copy": [c_char_p, c_char_p, c_char_p, c_int],
}
_FAILURES: dict[int, type[Exception]] = {2: UsageError, 3: MemoryError}


class Runtime:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.library = ctypes.CDLL(str(path))
        except OSError as error:
            raise NotInstalledError(
                f"cannot load lutc's runtime: {error}. It needs the libraries of Highway, GMP, "
                "ICU and OpenSSL; on Debian: "
                "apt install libhwy1 libgmp10 libicu72 libssl3"
            ) from None
        for name in ("lutc_version", "lutc_last_error", "lutc_interface_json"):
            getattr(self.library, name).restype = c_char_p
        if not (version := self.library.lutc_version().decode()).startswith(_RUNTIME_VERSION):
            raise NotInstalledError(
                f"{path} is version {version}, but this package needs {_RUNTIME_VERSION}x; "
                "install both from one version of lutc"
            )
        for name, parameters in _RETURNING_STATUS.items():
            getattr(self.library, "lutc_" + name).argtypes = parameters


_lock = threading.Lock()
_runtime: Runtime | None = None


def runtime(near: Path | None = None) -> Runtime:
    """The first that was loaded, since the loader binds every program's library to that one."""
    global _runtime
    with _lock:
        _runtime = _runtime or Runtime(find_runtime(near))
        return _runtime


def call(name: str, *arguments: object) -> None:
    library = runtime().library
    if status := getattr(library, "lutc_" + name)(*arguments):
        raise failure(
            _FAILURES.get(status, Error), library.lutc_last_error().decode(errors="replace")
        )


def call_for_text(name: str, *arguments: object) -> str:
    text = c_void_p()
    call(name, *arguments, text)
    try:
        return ctypes.string_at(text).decode()
    finally:
        runtime().library.lutc_free(text)


def copy_file(source: Path, target: StrPath, *, force: bool, checksum: str | None = None) -> None:
    """Writes `target` by the rules of every output. See `lutc_copy` for `checksum`."""
    call("copy", c_path(source), c_path(target), checksum and checksum.encode(), force)


def c_path(path: StrPath) -> bytes:
    if b"\0" in (encoded := os.fsencode(path)):
        raise UsageError(f"the path {path!r} holds a null character")
    return encoded


def c_paths(paths: Sequence[StrPath]) -> ctypes.Array[c_char_p]:
    return (c_char_p * len(paths))(*map(c_path, paths))


def c_threads(threads: int | None) -> int:
    if threads is not None and not 1 <= threads <= 1024:
        raise UsageError(
            f"'threads' is {threads}, but must be from 1 to 1024, or None for the default"
        )
    return threads or 0


def c_chance(failure: str | float | None) -> bytes | None:
    return None if failure is None else str(failure).encode()


def c_device(device: Device | None) -> bytes | None:
    if device is not None and device not in get_args(Device):
        raise UsageError(f"'device' is {device!r}, but must be 'cpu', 'cuda' or None")
    return device.encode() if device else None


class Handle:
    """Owns a `lutc_KIND *`, which unless given is null until a call is given `out`."""

    def __init__(self, kind: str, pointer: int | None = None) -> None:
        self._kind = kind
        self._as_parameter_ = c_void_p(pointer)
        self.out = ctypes.byref(self._as_parameter_)
        free = getattr(runtime().library, f"lutc_{kind}_free")
        # At exit, another thread may still be using it.
        weakref.finalize(self, free, self._as_parameter_).atexit = False

    @classmethod
    def make(cls, kind: str, function: str, *arguments: object) -> "Handle":
        handle = cls(kind)
        call(f"{kind}_{function}", *arguments, handle.out)
        return handle

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"lutc's {self._kind.replace('_', ' ')} cannot be pickled or copied; "
            "save it to a file, and load that"
        )
