"""Times each technique on its example, beside the automatic plan, and prints a Markdown table.

The two take turns on one thread, and the time is the least of several runs. The last column counts
the automatic plans that have the technique, of all examples with and without --composable.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from suite import (
    FOLDERS,
    LUTC,
    ROOT,
    Program,
    call,
    cases_in,
    describe_processor,
    exit_with,
    format_bytes,
    format_seconds,
    print_head,
    print_row,
    source_of,
)


def count_choices() -> tuple[Counter[str], int]:
    plans = [
        json.loads(call(LUTC, "report", source_of(case), "--format", "json", *options))
        for folder in FOLDERS
        for case in cases_in(folder)
        for options in ((), ("--composable",))
    ]
    return Counter(name for plan in plans for name in plan["techniques"]), len(plans)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev techniques", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="techniques (default: all)")
    parser.add_argument("--runs", type=int, default=5, help="of each plan (default: 5)")
    args = parser.parse_args()
    runs = max(args.runs, 1)
    chosen, plans = count_choices()
    print(f"{describe_processor()}; least of {runs} runs.\n")
    print_head(
        "Technique",
        "Example",
        "Forced, ms",
        "Automatic, ms",
        "Key when forced",
        f"Chosen, of {plans}",
    )
    for technique in json.loads(call(LUTC, "techniques", "--format", "json")):
        name, example = technique["name"], ROOT / technique["example"]
        if args.names and name not in args.names:
            continue
        with tempfile.TemporaryDirectory(prefix="lutc-techniques-") as folder:
            sides = [
                Program(LUTC, example, Path(folder), options, 1)
                for options in (("--use", name), ())
            ]
            turns = [[side.evaluate(1).seconds for side in sides] for _ in range(runs)]
        times = (format_seconds(min(side)) for side in zip(*turns, strict=True))
        print_row(
            f"`{name}`",
            example.stem,
            *times,
            format_bytes(sides[0].key_bytes),
            str(chosen[name]),
        )
    return 0


if __name__ == "__main__":
    exit_with(main)
