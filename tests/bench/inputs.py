"""`ingest` on other logs than the million-event one, and with more rules."""

import gzip
import json
from collections.abc import Iterator
from functools import partial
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
    no_rules, absent = bench.scratch / "no-rules.yaml", bench.scratch / "absent.yaml"
    no_rules.write_text(json.dumps({"rules": {"disable": ["*"]}}))
    rule = {
        "severity": "low",
        "description": "A widget is large.",
        "advice": "Shrink it.",
        "when": "object.spec.size > 10",
        "message": "The size is {{ object.spec.size }}",
        "tests": [{"name": str(size), "object": {"spec": {"size": size}}, "fires": size > 10} for size in (1, 11)],
    }
    rules = [rule | {"id": f"widget-{n}", "match": {"resources": [f"widgets{n}.example.com"]}} for n in range(500)]
    absent.write_text(json.dumps({"pack": "widgets", "description": "Resources that the log lacks.", "rules": rules}))

    ingest = partial(bench.ingest_once, bench.million_log, bench.scratch / "rules.db")
    without, default, more = bench.repeat(
        partial(ingest, "--config", no_rules), ingest, partial(ingest, "--rules", absent)
    )
    cost = 1 - without.seconds / default.seconds
    bench.report("all rule packs, against none", f"{cost:.1%} of ingest speed", "under 10%", cost < 0.1)
    bench.report(
        "500 more rules for absent resources", f"{more.seconds - default.seconds:+.2f} s on {default.seconds:.2f} s"
    )


def run(bench: Bench) -> None:
    million = bench.million_log
    for name, log in bench.logs.items():
        if log != million:
            race(bench, f"`ingest`, {name}", log, 2)
    bodies = bench.input("bodies.jsonl", lambda: (line for line in lines(million) if b'Object":' in line))
    race(bench, "only the events with bodies", bodies, 1.5)
    race(bench, "gzip input", bench.input("million.jsonl.gz", lambda: gzipped(million)), 1.5)
    incidents = bench.input("incidents.jsonl", lambda: grown(INCIDENT_LOG, 200))
    race(bench, "the incident log, 200 times: dense with violations", incidents, 0)

    small = bench.input("hundred.jsonl", lambda: islice(lines(incidents), 1468, 1568))
    (cost,) = bench.repeat(lambda: bench.ingest_once(small, bench.scratch / "small.db"))
    bench.report("a 100-event file, start to exit", f"{cost.seconds * 1000:.0f} ms", "under 50 ms", cost.seconds < 0.05)

    compare_rules(bench)
