"""reformat.py FOLDER...: formats a copy of every program, as it is and with its layout spoilt."""

import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

# Larger ones take seconds to compile, and have no other syntax.
SLOW = {"fashion", "mnist", "genome", "sha256", "tanh16", "forest", "edges", "reject"}
PIECE = re.compile(r'(//.*\n|/\*.*?\*/|"(?:\\.|[^"\\])*")|\s+')


def spoil(text: str, generator: random.Random) -> str:
    gaps = [" "] * 12 + ["\n", "\n\n\n\t", "  ", " /* a */ ", " // b\n", "\n/* c */ "]
    return PIECE.sub(lambda found: found[1] or generator.choice(gaps), text)


def comments_of(text: str) -> list[str]:
    return [found.strip() for found in PIECE.findall(text) if found]


def ir_of(path: Path) -> bytes:
    return subprocess.run(["lutc", "build", path, "--emit=lut"], capture_output=True).stdout


def check(texts: dict[Path, str]) -> None:
    for path, text in texts.items():
        path.write_text(text)
    subprocess.run(["lutc", "fmt", *texts], check=True)
    subprocess.run(["lutc", "fmt", "--check", *texts], check=True)
    for path, text in texts.items():
        assert comments_of(path.read_text()) == comments_of(text), path


for folder in sys.argv[1:]:
    shutil.copytree(folder, Path("copies", Path(folder).name))
originals = {
    path: path.read_text()
    for path in Path("copies").rglob("*.lut")
    if not path.match("reject/syntax.lut")
}
programs = {
    path: ir_of(path) for path in originals if SLOW.isdisjoint({path.stem, path.parent.name})
}
assert sum(map(bool, programs.values())) > 60
check(originals)
for seed in range(3):
    generator = random.Random(seed)
    check({path: spoil(text, generator) for path, text in sorted(originals.items())})
for path, ir in programs.items():
    assert ir_of(path) == ir, path
