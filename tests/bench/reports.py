"""`report` on 1M and on 10M events."""

from functools import partial

from tests.bench.bench import Bench, Command, measure


def run(bench: Bench) -> None:
    command: Command = [bench.binary, "report", "--framework", "pci", "--db"]
    small, large = bench.repeat(
        *(partial(measure, [*command, db], bench.scratch) for db in (bench.million_db, bench.ten_million_db))
    )
    ratio = large.seconds / small.seconds
    figure = f"{ratio:.1f}x the time of 1M ({large.seconds:.1f} s against {small.seconds:.2f} s)"
    bench.report("`report`, 10M events", figure, "under 12x", ratio < 12)
    bench.report("its peak memory", f"{large.peak_mb:.0f} MB", "under 256 MB", large.peak_mb < 256)
