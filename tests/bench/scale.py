"""`ingest` of 10M events crowded with objects and actors. Its input takes 19 GB of disk."""

import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from tests.bench.bench import BUSY_LOG, Bench
from tests.bench.grow_log import grown

COPIES = 120
EVENTS_PER_NAMESPACE, EVENTS_PER_FLEET = 16, 4000


def crowded() -> Iterator[bytes]:
    """The team namespaces and the nodes keep getting new names, in no order."""
    names = random.Random(1)
    for log in grown(BUSY_LOG, COPIES):
        lines = log.splitlines(keepends=True)
        for start in range(0, len(lines), EVENTS_PER_NAMESPACE):
            if start % EVENTS_PER_FLEET == 0:
                node = b"worker-%06x-" % names.getrandbits(24)
            text = b"".join(lines[start : start + EVENTS_PER_NAMESPACE]).replace(b"worker-", node)
            yield text.replace(b'"namespace":"team', b'"namespace":"%06x' % names.getrandbits(24))


def run(bench: Bench) -> None:
    log, db = bench.input("crowded.jsonl", crowded), bench.scratch / "scale.db"
    cost = bench.ingest_once(log, db)
    with closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as connection:
        objects, actors = connection.execute(
            "SELECT (SELECT count(*) FROM objects), (SELECT count(DISTINCT username) FROM callers)"
        ).fetchone()
    # The file may not fit in the page cache, and then wall time is the disk's.
    cpu = cost.cpu_seconds / 10 / bench.million_ingest.cpu_seconds
    wall = cost.seconds / 10 / bench.million_ingest.seconds
    what = f"10M events, {objects:,} objects, {actors:,} actors"
    bench.report(what, f"{wall:.2f}x the time per event of 1M ({cpu:.2f}x the CPU time)", "1.2x", wall <= 1.2)
    bench.report("its peak memory", f"{cost.peak_mb:.0f} MB", "under 256 MB", cost.peak_mb < 256)
