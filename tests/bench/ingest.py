"""`ingest` beside DuckDB's conversion to Parquet, on the million-event log."""

from pathlib import Path

from tests.bench.bench import MB, Bench, Cost, measure

PEER_JOB = Path(__file__).with_name("duckdb_parquet.sql")


def race(bench: Bench, what: str, log: Path, target: float) -> Cost:
    ours, peer = bench.repeat(
        lambda: bench.ingest_once(log, bench.scratch / "race.db"),
        lambda: measure(["duckdb", "-f", PEER_JOB], bench.scratch, {"LOG": str(log)}),
    )
    ratio = peer.seconds / ours.seconds
    figure = f"{ratio:.2f}x DuckDB's speed ({ours.seconds:.2f} s against {peer.seconds:.2f} s)"
    bench.report(what, figure, f"{target:g}x" if target else "", ratio >= target)
    return ours


def run(bench: Bench) -> None:
    ours = race(bench, "`ingest`, 1M events", bench.million_log, 2)
    bench.report("its peak memory", f"{ours.peak_mb:.0f} MB", "under 256 MB", ours.peak_mb < 256)
    size, parquet = ((bench.scratch / name).stat().st_size / MB for name in ("race.db", "events.parquet"))
    bench.report(
        "its database",
        f"{size:.0f} MB, {size / parquet:.2f}x the Parquet file's {parquet:.0f} MB",
        "100 MB",
        size <= 100,
    )
