"""Checks that an HTML report is well formed and stands alone, and prints it for FileCheck.

Each block of text becomes a line, with '|' between its cells. Each drawing becomes one line that
counts its shapes. A shaded source line starts with '*'.
"""

import argparse
import re
import sys
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

BLOCKS = set("dd div figcaption h1 h2 h3 li nav p summary text title tr".split())
CELLS = set("a dt small span td th".split())
SHAPES = set("circle line path rect".split())
OTHERS = set(
    "body cite code details dl em figure head header html i main meta section strong style sub "
    "sup svg table tbody thead ul".split()
)
NUMBERS = set("cx cy height r width x x1 x2 y y1 y2".split())
# None of these can fetch or run anything, apart from href and style, which are looked into.
WORDS = set(
    "aria-label charset class colspan content d href http-equiv id lang name preserveaspectratio "
    "role style viewbox".split()
)


def require(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"bad page: {fault}")


class Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open: list[str] = []
        self.ids: set[str] = set()
        self.links: set[str] = set()
        self.shapes: Counter[str] = Counter()
        self.text = ""

    def check_attribute(self, name: str, value: str) -> None:
        if name in NUMBERS:
            require(re.fullmatch(r"[\d.]+%?", value), f"{name} is {value}")
            require(not value.endswith("%") or float(value[:-1]) <= 100, f"{name} is {value}")
            return
        require(name in WORDS, f"the attribute {name}")
        if name == "href":
            require(value.startswith("#"), f"a link to {value}")
            self.links.add(value[1:])
        elif name == "id":
            require(value not in self.ids, f"a second id {value}")
            self.ids.add(value)
        elif name == "style":
            require(re.fullmatch(r"[a-z-]+:[\d.]+(px)?", value), f"the style {value}")
        elif name == "d":
            require(re.fullmatch(r"[MC\d -]+", value), f"the path {value}")
            self.shapes["edge"] += value.count("M")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        require(tag in BLOCKS | CELLS | SHAPES | OTHERS, f"the tag <{tag}>")
        for name, value in attrs:
            self.check_attribute(name, value or "")
        style = dict(attrs).get("class") or ""
        if tag in ("circle", "rect"):
            self.shapes["dot" if tag == "circle" else style] += 1
        self.text += {"sup": "^", "sub": "_"}.get(tag, "*" if style == "costly" else "")
        if tag != "meta":
            self.open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        require(self.open and self.open.pop() == tag, f"</{tag}> on line {self.getpos()[0]}")
        if tag == "figure":
            counts = " ".join(f"{name}={count}" for name, count in sorted(self.shapes.items()))
            self.text += f"drawing: {counts}\n"
            self.shapes.clear()
        self.text += "\n" if tag in BLOCKS else "|" if tag in CELLS else ""

    def handle_data(self, data: str) -> None:
        if self.open[-1:] == ["style"]:
            require(not re.search(r"url\(|@import|//", data), "the style sheet names a file")
        else:
            self.text += data.replace("\n", " " if data.strip() else "")

    def handle_comment(self, data: str) -> None:
        require(False, f"the comment {data}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--max-bytes", type=int, default=100_000)
    arguments = parser.parse_args()
    content = arguments.page.read_bytes()
    require(len(content) <= arguments.max_bytes, f"it has {len(content)} bytes")
    require(content.startswith(b"<!DOCTYPE html>"), "no doctype")
    page = Page()
    page.feed(content.decode("utf-8"))
    page.close()
    require(not page.open, f"{page.open} are not closed")
    require(page.links <= page.ids, f"links to {page.links - page.ids} lead nowhere")
    sys.stdout.buffer.write(page.text.encode())


if __name__ == "__main__":
    main()
