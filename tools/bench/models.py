"""Times converted models beside Concrete ML's, at equal accuracy."""

import os
from pathlib import Path
from statistics import median

from suite import ROOT, BenchError, Server, format_seconds

FOLDER = Path(__file__).with_name("concrete-ml")
MODELS = {"linear": "logistic regression", "trees": "100 boosted trees", "mlp": "MLP, 64-32-10"}


def compare(name: str, lutc: Path, concrete_ml: Path, runs: int) -> list[str]:
    os.environ.update(LUTC=str(lutc), PYTHONPATH=str(ROOT / "tools/python"))
    with (
        Server(ROOT / "build/venv/bin/python", "-B", FOLDER / "ours.py") as ours,
        Server(concrete_ml / "bin/python", "-B", FOLDER / "theirs.py") as theirs,
    ):
        sides = ours, theirs
        plans = [side.ask(name) for side in sides]
        turns = [[side.ask(str(row)) for side in sides] for row in range(runs)]
    if any(turn[0][1] != "True" for turn in turns):
        raise BenchError(f"{MODELS[name]} gave another class encrypted than in the clear")
    cells, seconds = [MODELS[name]], [median(float(t[side][0]) for t in turns) for side in (0, 1)]
    for side, (in_floats, accuracy, *settings) in enumerate(plans):
        mark = ", wrong" * any(turn[side][1] != "True" for turn in turns)
        cells.append(f"{float(accuracy):.1%} of {float(in_floats):.1%}; {' '.join(settings)}")
        cells.append(format_seconds(seconds[side]) + mark)
    return [*cells, f"{seconds[1] / seconds[0]:.3g}"]


def describe_models(lutc: Path, concrete_ml: Path, runs: int) -> str:
    rows = [
        ["Model", "lutc's accuracy", "lutc, ms", "Concrete ML's", "Concrete ML, ms", "Ratio"],
        ["---", "---", "---:", "---", "---:", "---:"],
        *(compare(name, lutc, concrete_ml, runs) for name in MODELS),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
