"""Run the benchmark suites, and print one Markdown table for each."""

import argparse
import importlib
import tempfile
from pathlib import Path

from benchmarks.harness import Options

SUITES = (
    "exact",
    "reading",
    "formulas",
    "simulation",
    "tails",
    "likelihood",
    "modules",
    "exponent",
    "bounds",
)
VERDICTS = {True: "met", False: "**missed**", None: ""}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--graphs", type=Path, metavar="DIR", help="folder of public networks")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"unknown suite: {', '.join(unknown)}")
    for name in arguments.suites or SUITES:
        suite = importlib.import_module(f"benchmarks.{name}")
        print(f"\n## {suite.TITLE}\n\n| Job | Measured | Target | |\n|---|---|---|---|", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            for row in suite.run(Options(Path(scratch), arguments.graphs)):
                cells = (row.job, row.measured, row.target, VERDICTS[row.met])
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
