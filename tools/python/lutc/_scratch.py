import os
import shutil
import tempfile
import weakref
from pathlib import Path


class Scratch:
    """A folder that only its owner can read, and that goes when this object does."""

    def __init__(self, parent: str | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="lutc-", dir=parent)).absolute()
        self.remove = weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(path: Path, owner: int) -> None:
    # A forked child must leave its parent's files alone.
    if os.getpid() == owner:
        shutil.rmtree(path, ignore_errors=True)
