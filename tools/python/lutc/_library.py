import ctypes
import shutil
from pathlib import Path

from . import _native
from ._errors import Error
from ._interface import Interface
from ._native import Handle, StrPath
from ._scratch import Scratch


class Library:
    """A program's compiled code, which is all that a server needs of it."""

    def __init__(self, path: StrPath, scratch: Scratch | None = None) -> None:
        _native.runtime(near=Path(path).parent)
        # The loader would answer with the old code if a path were loaded again after a rebuild.
        self._scratch = scratch or Scratch()
        self._path = self._scratch.path / "libprogram.so"
        try:
            shutil.copyfile(path, self._path)
            symbol = ctypes.c_char.in_dll(ctypes.CDLL(str(self._path)), "lutc_compiled_program")
        except (OSError, ValueError) as error:
            cause = str(error).replace(f"{self._path}: ", "")
            raise Error(
                f"cannot load {path} as a library from 'lutc build --emit shared': {cause}"
            ) from None
        self._program = ctypes.addressof(symbol)
        self.interface = Interface(Handle.make("interface", "of", self._program))


def load(path: StrPath) -> Library:
    """Loads a built library, with no compiler. It is native code, so load only what you trust."""
    return Library(path)
