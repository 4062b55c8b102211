"""Writes a synthetic model, some synthetic genomes, and what the model says of each."""

import argparse
import json
import random
from pathlib import Path

FEATURES = 20390
MODEL_ENTRIES = 1 << 22


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    draw = random.Random(args.seed)
    sites = json.loads((Path(__file__).parent / "sites.json").read_text())
    model = [draw.getrandbits(32) for _ in range(MODEL_ENTRIES)]
    genomes = [draw.choices((0, 1, 2), k=FEATURES) for _ in range(args.people)]
    indexes = [sum(genome[site] << 2 * i for i, site in enumerate(sites)) for genome in genomes]

    args.folder.mkdir(parents=True, exist_ok=True)
    (args.folder / "model.json").write_text(json.dumps({"model": model}) + "\n")
    people = "".join(json.dumps({"genome": genome}) + "\n" for genome in genomes)
    (args.folder / "people.jsonl").write_text(people)
    (args.folder / "expected.jsonl").write_text("".join(f"{model[at]}\n" for at in indexes))


if __name__ == "__main__":
    main()
