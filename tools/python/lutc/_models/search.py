"""Finds the cheapest widths whose error is small enough."""

import bisect
import math
from collections.abc import Callable
from functools import cache

from .stage import Widths

FINEST = 64
_USUAL = 16


def cheapest_widths(costs: dict[str, float], excess: Callable[[Widths], float]) -> dict[str, int]:
    """`costs` are those of a bit of each width, and `excess` should be at most 1.

    Independent errors add as squares, and each bit halves one. The cost is then least if each width
    takes a share of the squared error that is its share of the costs.
    """
    known = cache(lambda bits: excess(dict(zip(costs, bits, strict=True))))

    def at(widths: Widths) -> float:
        return float(known(tuple(widths[knob] for knob in costs)))

    finest = dict.fromkeys(costs, FINEST)
    floor = at(finest)
    if not math.isfinite(floor):
        return finest
    # Some error may be left at any width, as where a model has its own rounding.
    limit = max(1, 1.25 * floor)

    def fewest_bits(knob: str) -> int:
        share = costs[knob] / sum(costs.values())
        own = math.sqrt(floor**2 + max(share, 0.02) * (limit**2 - floor**2))

        def is_enough(bits: int) -> bool:
            return at(finest | {knob: bits}) <= own

        lo, hi = (1, _USUAL) if is_enough(_USUAL) else (_USUAL + 1, FINEST)
        return bisect.bisect_left(range(hi), True, lo, key=is_enough)

    widths = {knob: fewest_bits(knob) for knob in costs}
    while at(widths) > limit:
        widths = {knob: min(bits + 1, FINEST) for knob, bits in widths.items()}
    for knob in sorted(costs, key=lambda knob: -costs[knob]):
        while widths[knob] > 1 and at(fewer := widths | {knob: widths[knob] - 1}) <= limit:
            widths = fewer
    return widths
