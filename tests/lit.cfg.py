"""Runs the RUN lines of the .mlir, .test and .lut files below this folder.

Start it through the build tree, which knows where the tools are: lit build/tests [--filter NAME]
"""

import os
import sys

import lit.formats


class ScriptsOnly(lit.formats.ShTest):
    """A .lut file without a RUN line is data for some other test."""

    def getTestsInDirectory(self, *arguments):
        for test in super().getTestsInDirectory(*arguments):
            path = test.getSourcePath()
            with open(path, "rb") as file:
                if not path.endswith(".lut") or b"RUN:" in file.read():
                    yield test


if not hasattr(config, "lutc_tools"):
    lit_config.fatal("run lit on the build tree: lit build/tests")

config.name = "lutc"
config.test_format = ScriptsOnly()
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
]
