"""Compiles programs with lutc, and runs them on encrypted NumPy arrays."""

from ._ciphertexts import Ciphertexts
from ._client import Client, EvalKey, PublicKey, keygen
from ._errors import CompileError, Error, LutcWarning, NotInstalledError, UsageError
from ._holders import KeyShare, Part, combine, keygen_shared
from ._interface import Interface
from ._library import Library, load
from ._preprocessor import Preprocessor
from ._program import Program, compile, compile_file
from ._report import Report
from ._server import Server
from ._values import Inputs, Value

__all__ = [
    "Ciphertexts",
    "Client",
    "CompileError",
    "Error",
    "EvalKey",
    "Inputs",
    "Interface",
    "KeyShare",
    "Library",
    "LutcWarning",
    "NotInstalledError",
    "Part",
    "Preprocessor",
    "Program",
    "PublicKey",
    "Report",
    "Server",
    "UsageError",
    "Value",
    "combine",
    "compile",
    "compile_file",
    "keygen",
    "keygen_shared",
    "load",
]
