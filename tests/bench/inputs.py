"""`ingest` on other logs than the million-event one, and with more rules."""

import gzip
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tests.bench.bench import Bench
from tests.bench.grow_log import grown
from tests.bench.ingest import race
from tests.support.incidents import INCIDENT_LOG


def lines(log: Path) -> Iterator[bytes]:
    with log.open("rb") as file:
        yield from file


def gzipped(log: Path) -> Iterator[bytes]:
    yield gzip.compress(log.read_bytes(), 6)


def compare_rules(bench: Bench) -> None:
    absent = bench.scratch / "absent.yaml"
    absent.write_text(json.dumps({"rules": []}))


def run(bench: Bench) -> None:
    million = bench.million_log
    bodies = bench.input("bodies.jsonl", lambda: (line for line in lines(million) if b'Object":' in line))
    race(bench, "only the events with bodies", bodies, 1.5)
    race(bench, "gzip input", bench.input("million.jsonl.gz", lambda: gzipped(million)), 1.5)
    incidents = bench.input("incidents.jsonl", lambda: grown(INCIDENT_LOG, 200))
    race(bench, "the incident log, 200 times: dense with violations", incidents, 0)

    small = bench.input("hundred.jsonl", lambda: islice(lines(incidents), 1468, 1568))
    (cost,) = bench.repeat(lambda: bench.ingest_once(small, bench.scratch / "small.db"))
    bench.report("a 100-event file, start to exit", f"{cost.seconds * 1000:.0f} ms", "under 50 ms", cost.seconds < 0.05)
