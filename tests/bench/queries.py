"""Questions on 1M events beside DuckDB on its own table, and the same questions on 10M."""

import time
from contextlib import closing
from functools import partial
from pathlib import Path

from tests.bench.bench import Bench, Command, Cost, measure
from tests.bench.ingest import PEER_JOB
from tests.support.product import Kubewitness

NAMESPACE, DEPLOYMENT = "team-chat", "media"
BUSY_ACTOR, RARE_ACTOR = "system:node:worker-67f86", "oncall@example.com"
WRITES = "verb IN ('create', 'update', 'patch', 'delete')"
LATEST = "ORDER BY stageTimestamp DESC LIMIT 100"
COLUMNS = 'SELECT stageTimestamp, "user".username, verb, objectRef'

# DuckDB has no diffs, identities or rules, so its side only fetches the events that an answer would start from.
QUESTIONS = {
    "one object's history": (
        ["history", f"deploy/{DEPLOYMENT}", "-n", NAMESPACE],
        f"{COLUMNS}, responseObject FROM events WHERE {WRITES} AND objectRef.resource = 'deployments'"
        f" AND objectRef.namespace = '{NAMESPACE}' AND objectRef.name = '{DEPLOYMENT}' {LATEST}",
    ),
    **{
        f"the last 100 events of {who}": (
            ["events", "--actor", actor, "-o", "jsonl"],
            f"SELECT * FROM events WHERE \"user\".username = '{actor}' {LATEST}",
        )
        for who, actor in (("a busy actor", BUSY_ACTOR), ("a rare actor", RARE_ACTOR))
    },
    "the violations list": (
        ["violations"],
        f"{COLUMNS}, requestObject FROM events WHERE {WRITES} AND \"user\".username NOT LIKE 'system:%' {LATEST}",
    ),
}


def peer_table(bench: Bench) -> Path:
    job = PEER_JOB.read_text()
    load = job[: job.index("TO 'events.parquet'")].replace("COPY (", "CREATE TABLE events AS (")
    measure(
        ["duckdb", table := bench.scratch / "peer.duckdb", "-c", load], bench.scratch, {"LOG": str(bench.million_log)}
    )
    return table


def overview_cost(bench: Bench, db: Path) -> Cost:
    with closing(Kubewitness(bench.binary, bench.scratch)) as product:
        server = product.serve("--db", db)

        def load() -> Cost:
            started = time.perf_counter()
            assert server.get("/api/v1/overview").status == 200
            return Cost(time.perf_counter() - started, 0, 0)

        return bench.repeat(load)[0]


def compare(bench: Bench, table: Path, million: Path, ten_million: Path) -> None:
    for what, (arguments, sql) in QUESTIONS.items():
        commands: list[Command] = [[bench.binary, *arguments, "--db", db] for db in (million, ten_million)]
        commands.append(["duckdb", "-readonly", "-json", table, sql])
        small, large, peer = (
            cost.seconds * 1000 for cost in bench.repeat(*(partial(measure, each, bench.scratch) for each in commands))
        )
        figure = f"{peer / small:.1f}x DuckDB's speed ({small:.0f} ms against {peer:.0f} ms)"
        bench.report(f"{what}, 1M events", figure, "5x", peer >= 5 * small)
        bench.report("on 10M events", f"{large / small:.2f}x as long ({large:.0f} ms)", "within 2x", large <= 2 * small)
    seconds = overview_cost(bench, ten_million).seconds
    bench.report("the overview, 10M events", f"{seconds:.2f} s", "under 1 s", seconds < 1)


def run(bench: Bench) -> None:
    compare(bench, peer_table(bench), bench.million_db, bench.ten_million_db)
    for what in ("edits", "events"):
        cost = measure([bench.binary, what, "--db", bench.million_db, "--limit", "0", "-o", "jsonl"], bench.scratch)
        figure = f"{cost.peak_mb:.0f} MB, {cost.seconds:.1f} s"
        bench.report(f"`{what} --limit 0`, 1M events", figure, "under 256 MB", cost.peak_mb < 256)
