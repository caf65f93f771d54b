"""Commands that go over the whole archive, beside `ingest`."""

from functools import partial
from pathlib import Path

from tests.bench.bench import Bench, measure

COMMANDS = {
    "`events --where`": ["events", "--where", "event.responseStatus.code == 418"],
    "`rules backtest`": ["rules", "backtest", str(Path(__file__).with_name("workload_policy.yaml"))],
    "`verify`": ["verify"],
    "`reanalyze`": ["reanalyze"],
}


def run(bench: Bench) -> None:
    db = bench.scratch / "replay.db"
    commands = [partial(measure, [bench.binary, *each, "--db", db], bench.scratch) for each in COMMANDS.values()]
    for name, log in bench.logs.items():
        ingest, *costs = bench.repeat(partial(bench.ingest_once, log, db), *commands)
        for what, cost in zip(COMMANDS, costs, strict=True):
            ratio = ingest.seconds / cost.seconds
            figure = f"{ratio:.2f}x the speed of `ingest` ({cost.seconds:.2f} s)"
            bench.report(f"{what}, {name}", figure, "1x", ratio >= 1)
