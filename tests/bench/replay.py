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
    for what, arguments in COMMANDS.items():
        (cost,) = bench.repeat(partial(measure, [bench.binary, *arguments, "--db", bench.million_db], bench.scratch))
        ratio = bench.million_ingest.seconds / cost.seconds
        bench.report(
            f"{what}, 1M events", f"{ratio:.2f}x the speed of `ingest` ({cost.seconds:.2f} s)", "1x", ratio >= 1
        )
