"""The format of the tests. It has its own module so that lit can send it to its workers."""

import lit.formats


class ScriptsOnly(lit.formats.ShTest):
    """A .lut file without a RUN line is data for some other test."""

    def getTestsInDirectory(self, *arguments):
        for test in super().getTestsInDirectory(*arguments):
            path = test.getSourcePath()
            with open(path, "rb") as file:
                if not path.endswith(".lut") or b"RUN:" in file.read():
                    yield test
