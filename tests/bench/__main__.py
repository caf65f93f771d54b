"""Prints a Markdown table of measurements against their targets. No figure makes it fail."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from tests.bench.bench import Bench
from tests.support import ROOT

GROUPS = ["ingest", "inputs", "envelopes", "replay", "queries", "reports", "scale", "webhook", "kafka"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"all, or any of {', '.join(GROUPS)}; default ingest"
    )
    parser.add_argument("--runs", type=int, default=5, help="how many runs to take the median of")
    parser.add_argument("--inputs", type=Path, default=ROOT / "build/bench", help="where to keep the generated logs")
    arguments = parser.parse_args()
    groups = GROUPS if arguments.groups == ["all"] else arguments.groups or ["ingest"]
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"unknown group {', '.join(sorted(unknown))}")

    binary = Path(os.environ.get("KUBEWITNESS", ROOT / "build/kubewitness")).resolve(strict=True)
    # Beside the inputs, since the system's temporary folder may be in memory, where a sync costs nothing.
    arguments.inputs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.inputs) as scratch:
        bench = Bench(binary, arguments.inputs.resolve(), Path(scratch).resolve(), arguments.runs)
        print("| What | Measured | Target | |\n|---|---|---|---|")
        for group in groups:
            importlib.import_module(f"tests.bench.{group}").run(bench)


main()
