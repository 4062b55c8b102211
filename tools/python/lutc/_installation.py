"""Finds the compiler and its runtime, which pip does not install."""

import os
import shutil
from pathlib import Path

from ._errors import NotInstalledError

RUNTIME = "liblutc.so.0"
FFTW_PLUGIN = "libLutcFftwPlugin.so"
CUDA_PLUGIN = "liblutc-cuda.so"

_REMEDY = (
    "This package is only the Python side of lutc. In a checkout of lutc, run 'tools/dev package' "
    "and install the .deb or unpack the tarball that it writes to build/packages. Then put 'lutc' "
    "on PATH, or set LUTC to its path."
)


def find_compiler() -> Path:
    if chosen := os.environ.get("LUTC"):
        if not (found := shutil.which(chosen)):
            raise NotInstalledError(f"LUTC names {chosen}, which is not a program. {_REMEDY}")
    elif not (found := shutil.which("lutc")):
        raise NotInstalledError(f"cannot find the lutc compiler. {_REMEDY}")
    return Path(found).resolve()


def find_runtime(near: Path | None = None) -> Path:
    """The runtime in the folder `near`, or else the one that came with lutc or lutc-client."""
    folders = [near] if near else []
    for name in (os.environ.get("LUTC") or "lutc", "lutc-client"):
        if program := shutil.which(name):
            folders.append(Path(program).resolve().parents[1] / "lib")
    for folder in folders:
        if (folder / RUNTIME).is_file():
            return (folder / RUNTIME).absolute()
    raise NotInstalledError(f"cannot find lutc's runtime, {RUNTIME}. {_REMEDY}")


def find_fftw_plugin(runtime: Path) -> Path:
    beside = runtime.parent / FFTW_PLUGIN
    return beside if beside.exists() else runtime.parent / "lutc" / FFTW_PLUGIN
