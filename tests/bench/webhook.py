"""`serve` under webhook traffic. The senders run on the same machine, so latencies include their share of it."""

import math
import selectors
import socket
import ssl
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count, islice
from pathlib import Path

from tests.bench.bench import Bench
from tests.support.pki import Authority
from tests.support.product import Kubewitness, Server
from tests.support.serving import cpu_seconds, encoded, event_list, hardware_reset, peak_megabytes

BATCH, RATE, CONNECTIONS = 400, 40_000, 8
QUERIES = ["violations?limit=100", "edits?limit=100", "events?limit=100", "edits?origin=manual&limit=100"]


@contextmanager
def serving(bench: Bench, secure: bool) -> Iterator[tuple[Server, Path]]:
    """A server with a new database."""
    with (
        tempfile.TemporaryDirectory(dir=bench.scratch) as folder,
        closing(Kubewitness(bench.binary, Path(folder))) as product,
    ):
        if not secure:
            yield product.serve(), product.db
            return
        authority = Authority(product.dir / "ca")
        pair, context = authority.server(), ssl.create_default_context(cafile=authority.cert)
        yield product.serve("--tls-cert-file", pair.cert, "--tls-key-file", pair.key, tls=context), product.db


def batches(log: Path) -> Iterator[bytes]:
    with log.open("rb") as lines:
        while items := [
            line.rstrip().replace(b'"kind":"Event","apiVersion":"audit.k8s.io/v1",', b"", 1)
            for line in islice(lines, BATCH)
        ]:
            yield event_list(items) + b"\n"


def p99_ms(seconds: list[float]) -> float:
    return statistics.quantiles(seconds, n=100)[98] * 1000


def batches_file(bench: Bench, log: Path) -> Path:
    return bench.input(f"{log.stem}-batches.jsonl", lambda: batches(log))


def send_at_rate(server: Server, bodies: Path, rate: float = RATE) -> list[float]:
    """Each batch's time from when it was due, so that a server that falls behind is charged for the queue."""
    lock, numbers, start = threading.Lock(), count(), time.perf_counter() + 0.1

    def send(_: int) -> list[float]:
        connection = server.connect()
        latencies: list[float] = []
        while True:
            with lock:
                body, due = file.readline(), start + next(numbers) * BATCH / rate
            if not body:
                return latencies
            time.sleep(max(0, due - time.perf_counter()))
            connection.request("POST", "/audit", body, {"Authorization": f"Bearer {server.ingest_token}"})
            response = connection.getresponse()
            assert response.read() and response.status == 200
            latencies.append(time.perf_counter() - due)

    with bodies.open("rb", buffering=1 << 20) as file, ThreadPoolExecutor(CONNECTIONS) as pool:
        return [latency for latencies in pool.map(send, range(CONNECTIONS)) for latency in latencies]


def time_repeatedly(steps: list[Callable[[int], None]], go_on: Callable[[int], bool]) -> list[list[float]]:
    """The durations of each step, which take turns."""
    durations: list[list[float]] = [[] for _ in steps]
    while go_on(number := len(durations[0])):
        for step, taken in zip(steps, durations, strict=True):
            started = time.perf_counter()
            step(number)
            taken.append(time.perf_counter() - started)
            time.sleep(0.02)
    return durations


def batched(bench: Bench, name: str, log: Path) -> None:
    bodies = batches_file(bench, log)
    with serving(bench, secure=True) as (server, _):
        send_at_rate(server, bodies, math.inf)
        flat_out = cpu_seconds(server.process)
    with serving(bench, secure=True) as (server, _):
        latency = p99_ms(send_at_rate(server, bodies))
        cpu, peak = cpu_seconds(server.process), peak_megabytes(server.process)
    bench.report_cpu(f"webhook, TLS, batches of 400, flat out, {name}", flat_out, log)
    bench.report_cpu("at 40,000 events/s", cpu, log)
    bench.report("its p99 to acknowledge", f"{latency:.0f} ms", "under 50 ms", latency < 50)
    bench.report("its peak memory", f"{peak:.0f} MB")


def answers_under_load(bench: Bench, bodies: Path) -> None:
    with serving(bench, secure=True) as (server, _), ThreadPoolExecutor(1) as pool:
        connection = server.connect()

        def call(method: str, path: str, token: str, body: bytes | None = None) -> bytes:
            connection.request(method, path, body, {"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            assert response.status == 200
            return response.read()

        def violate_and_look(number: int) -> None:
            call("POST", "/audit/probe", server.ingest_token, event_list(encoded(hardware_reset(2 * number))))
            found = call("GET", "/api/v1/violations?cluster=probe&severity=critical&limit=1", server.read_token)
            assert f'"auditID":"{2 * number + 1}"'.encode() in found

        def query(number: int) -> None:
            call("GET", "/api/v1/" + QUERIES[number % len(QUERIES)], server.read_token)

        load = pool.submit(send_at_rate, server, bodies)
        violations, queries = time_repeatedly([violate_and_look, query], lambda _: not load.done())
        load.result()
        (idle,) = time_repeatedly([query], lambda number: number < len(queries))
    seen, busy, quiet = p99_ms(violations), p99_ms(queries), p99_ms(idle)
    bench.report(
        "event received to violation in the API, p99", f"{seen:.0f} ms at 40,000 events/s", "under 100 ms", seen < 100
    )
    figure = f"{busy / quiet:.1f}x idle ({busy:.0f} ms against {quiet:.0f} ms)"
    bench.report("queries under that load, p99", figure, "within 3x", busy <= 3 * quiet)


def send_singly(server: Server, lines: list[bytes], connections: int) -> float:
    """Events a second, with one request at a time on each connection."""
    head = f"POST /audit HTTP/1.1\r\nAuthorization: Bearer {server.ingest_token}\r\nContent-Length: %d\r\n\r\n".encode()
    requests = iter([head % len(body) + body for body in (event_list([line.rstrip()]) for line in lines)])
    selector, started = selectors.DefaultSelector(), time.perf_counter()
    for request in islice(requests, connections):
        connection = socket.create_connection(("127.0.0.1", server.port))
        connection.sendall(request)
        selector.register(connection, selectors.EVENT_READ, connection)
    while selector.get_map():
        for key, _ in selector.select():
            assert key.data.recv(4096).startswith(b"HTTP/1.1 200")
            if request := next(requests, b""):
                key.data.sendall(request)
            else:
                selector.unregister(key.data).data.close()
    return len(lines) / (time.perf_counter() - started)


def blocking_mode(bench: Bench) -> None:
    with bench.million_log.open("rb") as log:
        lines = list(islice(log, 50_000))
    with serving(bench, secure=False) as (server, _):
        alone = send_singly(server, lines[:5000], 1)
    with serving(bench, secure=False) as (server, db):
        together = send_singly(server, lines, 64)
        server.process.stop()
        size = db.stat().st_size
    figure = f"{together / alone:.1f}x one connection ({together:,.0f} against {alone:,.0f} events/s)"
    bench.report("webhook, one event a request, 64 connections", figure, "4x", together >= 4 * alone)
    bench.ingest_once(bench.input("fifty-thousand.jsonl", lambda: lines), ingested := bench.scratch / "singly.db")
    ratio = size / ingested.stat().st_size
    bench.report(
        "its database",
        f"{ratio:.2f}x that of `ingest` ({size / len(lines):.0f} bytes an event)",
        "within 2x",
        ratio <= 2,
    )


def run(bench: Bench) -> None:
    for name, log in bench.logs.items():
        batched(bench, name, log)
    answers_under_load(bench, batches_file(bench, bench.million_log))
    blocking_mode(bench)
