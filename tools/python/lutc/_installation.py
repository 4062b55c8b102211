"""Finds the compiler, which pip does not install, and the runtime, which a wheel may carry."""

import os
import shutil
from pathlib import Path

from ._errors import NotInstalledError

_RUNTIME = "liblutc.so.0"
_FFTW_PLUGIN = "libLutcFftwPlugin.so"
_CUDA_PLUGIN = "liblutc-cuda.so"
_CARRIED = Path(__file__).absolute().parent / "lib"

_REMEDY = (
    "In a checkout of lutc, run 'tools/dev package' and install the .deb or unpack the tarball "
    "that it writes to build/packages. Then put 'lutc' on PATH, or set LUTC to its path. The wheel "
    "there is enough for all but compiling."
)


def find_compiler() -> Path:
    if chosen := os.environ.get("LUTC"):
        if not (found := shutil.which(chosen)):
            raise NotInstalledError(f"LUTC names {chosen}, which is not a program. {_REMEDY}")
    elif not (found := shutil.which("lutc")):
        raise NotInstalledError(f"cannot find the lutc compiler. {_REMEDY}")
    return Path(found).resolve()


def find_runtime(near: Path | None = None) -> Path:
    """The runtime in the folder `near`, or else the one that came with lutc, with lutc-client or
    with this package."""
    folders = [near] if near else []
    for name in (os.environ.get("LUTC") or "lutc", "lutc-client"):
        if program := shutil.which(name):
            folders.append(Path(program).resolve().parents[1] / "lib")
    for folder in [*folders, _CARRIED]:
        if (folder / _RUNTIME).is_file():
            return (folder / _RUNTIME).absolute()
    raise NotInstalledError(f"cannot find lutc's runtime, {_RUNTIME}. {_REMEDY}")


def runtime_files(runtime: Path) -> dict[str, Path]:
    """By name, what another machine must put in one folder to load it."""
    folder = runtime.parent
    if folder == _CARRIED:
        return {each.name: each for each in folder.iterdir()}
    plugins = folder / "lutc" / _FFTW_PLUGIN, folder / _FFTW_PLUGIN, folder / _CUDA_PLUGIN
    return {each.name: each for each in (runtime, *plugins) if each.exists()}
