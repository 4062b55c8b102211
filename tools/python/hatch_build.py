"""Puts the runtime in the wheel, if `LUTC_INSTALLATION` names a folder that lutc is installed in.

Without that, as when pip builds from a git URL, the wheel has only the Python side.
"""

import os
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARIES = "liblutc.so.0", "liblutc-cuda.so"
# The Debian packages of the libraries that auditwheel adds.
BUNDLED = "libgmp10", "libhwy1", "libicu72", "libssl3"


class RuntimeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not (installation := os.environ.get("LUTC_INSTALLATION")):
            return
        files = {Path(installation, "lib", name): f"lutc/lib/{name}" for name in LIBRARIES}
        for package in BUNDLED:
            files[Path("/usr/share/doc", package, "copyright")] = f"lutc/licences/{package}"
        build_data["force_include"] = {
            str(path.resolve()): name for path, name in files.items() if path.exists()
        }
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-linux_{os.uname().machine}"
