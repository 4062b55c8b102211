"""Times a Concrete circuit by its progress bar.

Each call of a circuit first takes all its keys to the Fourier domain, which can take longer than
the evaluation. The bar starts after that.
"""

import os
import sys
import time
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread


class Stopwatch:
    """It takes over the standard output, where the bar is drawn."""

    def __init__(self, on_start: Callable[[], None] = lambda: None) -> None:
        self.on_start = on_start
        self.seconds: SimpleQueue[float] = SimpleQueue()
        self.bar, end = os.pipe()
        os.dup2(end, sys.stdout.fileno())
        Thread(target=self.watch, daemon=True).start()

    def watch(self) -> None:
        while drawn := os.read(self.bar, 4096):
            start = time.perf_counter()
            self.on_start()
            while b"100%" not in drawn:
                drawn += os.read(self.bar, 4096)
            self.seconds.put(time.perf_counter() - start)
