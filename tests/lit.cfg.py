"""Runs the RUN lines of the .mlir, .test and .lut files below this folder.

Start it through the build tree, which knows where the tools are: lit build/tests [--filter NAME]
"""

import os
import sys

sys.dont_write_bytecode = True
sys.path.append(os.path.dirname(__file__))
import lit_format

if not hasattr(config, "lutc_tools"):
    lit_config.fatal("run lit on the build tree: lit build/tests")

config.name = "lutc"
config.test_format = lit_format.ScriptsOnly()
config.suffixes = [".mlir", ".test", ".lut"]
config.test_source_root = os.path.dirname(__file__)
root = os.path.dirname(config.test_source_root)

# lutc, lutc-opt, FileCheck, not and split-file are found by name.
config.environment["PATH"] = os.pathsep.join(
    [config.lutc_tools, *config.llvm_tools, config.environment["PATH"]]
)
config.substitutions += [
    ("%python", sys.executable),
    ("%examples", os.path.join(root, "examples")),
    ("%conformance", os.path.join(root, "tests", "conformance")),
    ("%root", root),
    # What follows it has the processor stand in for a GPU.
    ("%emulated", f"env LD_LIBRARY_PATH={config.lutc_build}/tests/emulated"),
    ("%build", config.lutc_build),
    ("%cc", config.c_compiler),
    ("%cmake", config.cmake),
]
