"""`ingest` on each envelope beside native lines, and its memory on input that tempts it to hold everything."""

import gzip
from collections.abc import Iterator
from functools import partial
from itertools import islice, repeat
from pathlib import Path

from tests.bench.bench import MB, Bench, measure, remove_database
from tests.support.envelopes import ARRAY, ENVELOPES, NATIVE, Envelope, Wrapper

EVENTS = 40_000
# What each starts with, what it repeats, and for how many MiB.
BOMBS = {
    "NULs": (b"", b"\0", 2048),
    "one endless string": (b'{"auditID":"', b"a", 2048),
    "open brackets": (b"", b"[", 512),
    "tiny records": (b"", b"{}\n", 64),
    "16 MB records of numbers": (b"", b'{"a":[' + b"1," * 8_000_000 + b"1]}\n", 512),
    "dense YAML": (b"kind: x\n", b"a: [1,1,1,1,1,1,1,1,1,1]\n", 512),
}


def wrapped(log: Path, wrap: Wrapper, count: int | None) -> Iterator[bytes]:
    with log.open() as file:
        yield from wrap(line.rstrip("\n") for line in islice(file, count))


def bomb(start: bytes, filler: bytes, mib: int) -> Iterator[bytes]:
    member = filler * max(1, (1 << 20) // len(filler))
    yield gzip.compress(start)
    yield from repeat(gzip.compress(member), (mib << 20) // len(member))


def bytes_per_cpu_second(bench: Bench, name: str, envelope: Envelope) -> float:
    count = EVENTS if envelope.timed else EVENTS // 4
    log = bench.input(f"envelope-{name}", partial(wrapped, bench.million_log, envelope.wrap, count))
    (cost,) = bench.repeat(lambda: bench.ingest_once(log, bench.scratch / "envelope.db"))
    unpacked = envelope.unpacked and sum(map(len, wrapped(bench.million_log, envelope.unpacked, count)))
    return (unpacked or log.stat().st_size) / cost.cpu_seconds


def compare_speed(bench: Bench) -> None:
    native = bytes_per_cpu_second(bench, "native", Envelope(NATIVE))
    for name, envelope in ENVELOPES.items():
        speed = bytes_per_cpu_second(bench, name, envelope)
        figure = f"{speed / native:.2f}x native speed, {speed / MB:.0f} MB a CPU-second"
        figure += " once unpacked" if envelope.unpacked else ""
        bench.report(f"envelope {name}", figure, "a third" if envelope.timed else "", 3 * speed >= native)


def check_memory(bench: Bench) -> None:
    db = bench.scratch / "memory.db"
    array = bench.input("million-array.json", partial(wrapped, bench.million_log, ARRAY, None))
    peaks = {f"one JSON array of {array.stat().st_size / 1e9:.1f} GB": bench.ingest_once(array, db).peak_mb}
    for name, shape in BOMBS.items():
        remove_database(db)
        log = bench.input(f"bomb-{name.replace(' ', '-')}.gz", partial(bomb, *shape))
        cost = measure([bench.binary, "ingest", "--db", db, log], bench.scratch, exit_code=2)
        peaks[f"a gzip bomb of {name}"] = cost.peak_mb
    for what, peak in peaks.items():
        bench.report(f"peak memory on {what}", f"{peak:.0f} MB", "under 256 MB", peak < 256)


def run(bench: Bench) -> None:
    compare_speed(bench)
    check_memory(bench)
