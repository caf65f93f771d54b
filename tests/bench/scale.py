"""`ingest` of 10M events crowded with objects and actors.

Every log here is compressed with zstd. As text the large one takes 19 GB, and reading it would time the disk.
"""

import random
import sqlite3
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import closing
from functools import partial

from tests.bench.bench import BUSY_LOG, Bench
from tests.bench.grow_log import grown

EVENTS_PER_NAMESPACE, EVENTS_PER_FLEET = 16, 4000


def crowded(copies: int) -> Iterator[bytes]:
    """The team namespaces and the nodes keep getting new names, in no order."""
    names = random.Random(1)
    for log in grown(BUSY_LOG, copies):
        lines = log.splitlines(keepends=True)
        for start in range(0, len(lines), EVENTS_PER_NAMESPACE):
            if start % EVENTS_PER_FLEET == 0:
                node = b"worker-%06x-" % names.getrandbits(24)
            text = b"".join(lines[start : start + EVENTS_PER_NAMESPACE]).replace(b"worker-", node)
            yield text.replace(b'"namespace":"team', b'"namespace":"%06x' % names.getrandbits(24))


def compressed(pieces: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zstd.ZstdCompressor()
    yield from map(compressor.compress, pieces)
    yield compressor.flush()


def run(bench: Bench) -> None:
    db = bench.scratch / "scale.db"
    logs = [
        bench.input("million.jsonl.zst", lambda: compressed(grown(BUSY_LOG, 12))),
        bench.input("crowded-million.jsonl.zst", lambda: compressed(crowded(12))),
        bench.input("crowded.jsonl.zst", lambda: compressed(crowded(120))),
    ]
    plain, first_tenth, whole = bench.repeat(*(partial(bench.ingest_once, log, db) for log in logs))
    with closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as connection:
        objects, actors = connection.execute(
            "SELECT (SELECT count(*) FROM objects), (SELECT count(DISTINCT username) FROM callers)"
        ).fetchone()
    for what, million in (
        (f"10M events, {objects:,} objects, {actors:,} actors", plain),
        ("against its own first 1M events", first_tenth),
    ):
        wall, cpu = whole.seconds / 10 / million.seconds, whole.cpu_seconds / 10 / million.cpu_seconds
        bench.report(what, f"{wall:.2f}x the time per event of 1M ({cpu:.2f}x the CPU time)", "1.2x", wall <= 1.2)
    bench.report("its peak memory", f"{whole.peak_mb:.0f} MB", "under 256 MB", whole.peak_mb < 256)
