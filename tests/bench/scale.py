"""`ingest` of 10M events with over a million objects and 100,000 actors. Its input takes 19 GB of disk."""

import re
from collections.abc import Iterator

from tests.bench.bench import BUSY_LOG, Bench
from tests.bench.grow_log import grown

COPIES = 120
NODE_USER = re.compile(rb'"username":"system:node:')
POD_NAME = re.compile(rb'(?<="name":")[a-z0-9-]+-[a-z0-9]{8,10}-[a-z0-9]{5}"')


def crowded() -> Iterator[bytes]:
    yield from grown(BUSY_LOG, COPIES)


def run(bench: Bench) -> None:
    log = bench.input("ten-million.jsonl", crowded)
    cost = bench.ingest_once(log, bench.scratch / "scale.db")
    ratio = cost.seconds / 10 / bench.million_ingest.seconds
    bench.report("10M events", f"{ratio:.2f}x the time per event of 1M", "1.2x", ratio <= 1.2)
    bench.report("its peak memory", f"{cost.peak_mb:.0f} MB", "under 256 MB", cost.peak_mb < 256)
