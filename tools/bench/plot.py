"""Draws how many times as fast lutc is on each case, as bars on a logarithmic scale."""

from math import ceil, floor, log10

ROW, LEFT, WIDTH, TOP = 18, 110, 480, 34


def plot_ratios(ratios: dict[str, float], title: str) -> str:
    """An SVG picture. Bars start at 1, so a loss points the other way."""
    low = min(0, floor(log10(min(ratios.values()))))
    high = max(1, ceil(log10(max(ratios.values()))))
    bottom = TOP + ROW * len(ratios)

    def place(ratio: float) -> float:
        return LEFT + WIDTH * (log10(ratio) - low) / (high - low)

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{words}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>', text(LEFT, 18, "start", title)]
    for tick in (10.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{place(tick):.0f} {TOP}V{bottom}" stroke="#bbb"/>')
        parts.append(text(place(tick), bottom + 16, "middle", f"{tick:g}"))
    for index, (case, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y = TOP + ROW * index
        start, end = sorted((place(1), place(ratio)))
        colour = "#3b6ea5" if ratio >= 1 else "#b5442e"
        parts.append(
            f'<path d="M{start:.1f} {y + 9}H{end:.1f}" stroke="{colour}" stroke-width="12"/>'
        )
        parts += [
            text(LEFT - 8, y + 13, "end", case),
            text(end + 5, y + 13, "start", f"{ratio:,.1f}"),
        ]
    size = f'width="{LEFT + WIDTH + 70}" height="{bottom + 26}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, *parts, "</svg>\n"])
