"""Draws how many times as fast lutc is on each case, as bars on a logarithmic scale."""

from math import ceil, floor, log10

from results import Ratio

BAR, GAP, LEFT, WIDTH, TOP = 11, 7, 110, 480, 52
COLOURS = ("#3b6ea5", "#e0a040", "#5a9e6f", "#8a6bb0")


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def bar(start: float, end: float, y: float, colour: str) -> str:
    return f'<path d="M{start:.1f} {y}H{end:.1f}" stroke="{colour}" stroke-width="{BAR - 1}"/>'


def plot_ratios(series: dict[str, dict[str, Ratio]], title: str) -> str:
    """An SVG picture, with a bar of each series for a case. A loss points left of 1."""
    # Cases are sorted by the first series that has them.
    first: dict[str, float] = {}
    for ratios in series.values():
        first = {case: ratio.value for case, ratio in ratios.items()} | first
    values = [ratio.value for ratios in series.values() for ratio in ratios.values()]
    low = min(0, floor(log10(min(values))))
    high = max(1, ceil(log10(max(values))))
    pitch = BAR * len(series) + GAP
    bottom = TOP + pitch * len(first)

    def place(ratio: float) -> float:
        return LEFT + WIDTH * (log10(ratio) - low) / (high - low)

    parts = ['<rect width="100%" height="100%" fill="white"/>', text(LEFT, 18, title)]
    for tick in (10.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{place(tick):.0f} {TOP}V{bottom}" stroke="#bbb"/>')
        parts.append(text(place(tick), bottom + 16, f"{tick:,g}", "middle"))
    tops = {case: TOP + pitch * i for i, case in enumerate(sorted(first, key=lambda c: -first[c]))}
    parts += [text(LEFT - 8, top + pitch / 2 + 4, case, "end") for case, top in tops.items()]
    for index, (name, ratios) in enumerate(series.items()):
        colour, legend = COLOURS[index % len(COLOURS)], LEFT + 110 * index
        parts += [bar(legend, legend + 16, 36, colour), text(legend + 22, 40, name)]
        for case, ratio in ratios.items():
            y = tops[case] + GAP / 2 + BAR * (index + 0.5)
            start, end = sorted((place(1), place(ratio.value)))
            parts += [bar(start, end, y, colour), text(end + 5, y + 4, str(ratio), size=10)]
    size = f'width="{LEFT + WIDTH + 70}" height="{bottom + 26}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([head, *parts, "</svg>\n"])
