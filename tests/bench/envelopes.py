"""`ingest` on each envelope beside native lines, and its memory on input that tempts it to hold everything."""

import gzip
from collections.abc import Iterator
from functools import partial
from itertools import islice, repeat
from pathlib import Path

from tests.bench.bench import MB, Bench, measure, remove_database
from tests.support.envelopes import ARRAY, ENVELOPES, NATIVE, Wrapper

EVENTS = 85_398
BOMB_MIB = 2048
BOMBS = {"NULs": b"\0", "one endless string": b"a", "open brackets": b"[", "tiny records": b"{}\n", "numbers": b"1,"}


def wrapped(log: Path, wrap: Wrapper, count: int | None = EVENTS) -> Iterator[bytes]:
    with log.open() as file:
        yield from wrap(line.rstrip("\n") for line in islice(file, count))


def bomb(filler: bytes) -> Iterator[bytes]:
    yield gzip.compress({b"a": b'{"auditID":"', b"1,": b'{"a":['}.get(filler, b""))
    yield from repeat(gzip.compress(filler * ((1 << 20) // len(filler))), BOMB_MIB if len(filler) < 3 else 256)


def compare_speed(bench: Bench) -> None:
    def bytes_per_cpu_second(name: str, wrap: Wrapper) -> float:
        log = bench.input(f"envelope-{name}", partial(wrapped, bench.million_log, wrap))
        (cost,) = bench.repeat(lambda: bench.ingest_once(log, bench.scratch / "envelope.db"))
        return log.stat().st_size / cost.cpu_seconds

    native = bytes_per_cpu_second("native", NATIVE)
    for name, envelope in ENVELOPES.items():
        speed = bytes_per_cpu_second(name, envelope.wrap)
        figure = f"{speed / native:.2f}x native speed, {speed / MB:.0f} MB a CPU-second"
        bench.report(f"envelope {name}", figure, "a third" if envelope.timed else "", 3 * speed >= native)


def check_memory(bench: Bench) -> None:
    db = bench.scratch / "memory.db"
    array = bench.input("million-array.json", partial(wrapped, bench.million_log, ARRAY, None))
    peaks = {f"one JSON array of {array.stat().st_size / 1e9:.1f} GB": bench.ingest_once(array, db).peak_mb}
    for name, filler in BOMBS.items():
        remove_database(db)
        log = bench.input(f"bomb-{name.replace(' ', '-')}.gz", partial(bomb, filler))
        cost = measure([bench.binary, "ingest", "--db", db, log], bench.scratch, exit_code=2)
        peaks[f"a gzip bomb of {name}"] = cost.peak_mb
    for what, peak in peaks.items():
        bench.report(f"peak memory on {what}", f"{peak:.0f} MB", "under 256 MB", peak < 256)


def run(bench: Bench) -> None:
    compare_speed(bench)
    check_memory(bench)
