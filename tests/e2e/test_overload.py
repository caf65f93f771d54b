"""Huge batches, crowds of connections and a full disk each leave the server serving, in bounded memory."""

import os
import resource
import socket
import ssl
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.pki import Authority
from tests.support.process import wait_until
from tests.support.serving import (
    encoded,
    event,
    event_list,
    events,
    metric,
    peak_megabytes,
    sql,
    stored_ids,
    wait_for_metric,
)

MEMORY_LIMIT_MB = 512


def padded(first, count, size):
    filler = os.urandom(size // 2).hex()
    return encoded(event(number, annotations={"filler": filler}) for number in range(first, first + count))


def assert_still_serving(server):
    assert server.post_events(events(10**7, 3)).json()["stored"] == 3
    assert server.get("/readyz").status == 200
    print(f"peak memory {peak_megabytes(server.process):.0f} MB")
    assert peak_megabytes(server.process) < MEMORY_LIMIT_MB


@pytest.mark.parametrize(("count", "size"), [(100_000, 1700), (400, 500_000), (20, 10_000_000)])
def test_a_200_megabyte_batch(kubewitness, count, size):
    server, body = kubewitness.serve(), event_list(padded(0, count, size))
    assert len(body) > 200e6
    assert server.request("POST", "/audit", server.ingest_token, body).json()["stored"] == count
    assert_still_serving(server)


@pytest.fixture
def many_files():
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


@pytest.mark.parametrize("secure", [False, True], ids=["plain", "tls"])
def test_thousands_of_idle_and_slow_connections(kubewitness, many_files, secure):
    authority = Authority(kubewitness.dir / "ca")
    certificate, context = authority.server(), ssl.create_default_context(cafile=authority.cert)
    tls = ["--tls-cert-file", certificate.cert, "--tls-key-file", certificate.key]
    server = kubewitness.serve(*tls, tls=context) if secure else kubewitness.serve()
    upload = f"POST /audit HTTP/1.1\r\nAuthorization: Bearer {server.ingest_token}\r\nContent-Length: 5000000\r\n\r\n"
    # Slow in the body, slow in the header, and silent: together more than the limit on connections.
    with ExitStack() as crowd:
        for opening in [upload + '{"items":[' + " " * 20_000] * 1000 + ["POST /audit HTT"] * 500 + [""] * 1000:
            connection = socket.create_connection(("127.0.0.1", server.port))
            if secure and opening:
                connection = context.wrap_socket(connection, server_hostname="127.0.0.1")
            crowd.enter_context(connection).sendall(opening.encode())
        assert_still_serving(server)
        assert metric(server, "http_connections") >= 1000
    wait_for_metric(server, "http_buffered_bytes", 0)


@pytest.mark.parametrize(("count", "size"), [(100, 50_000), (1, 15_000_000)])
def test_more_large_batches_than_it_takes_at_once_are_asked_to_retry(kubewitness, count, size):
    server = kubewitness.serve()
    bodies = [event_list(padded(index * count, count, size)) for index in range(40)]

    def send(body):
        def attempt():
            reply = server.request("POST", "/audit", server.ingest_token, body)
            assert reply.status == 200 or (reply.status == 429 and int(reply.headers["Retry-After"]) > 0)
            return reply.status == 200

        wait_until(attempt, "an acknowledgement")

    with ExitStack() as stalled:
        for body in bodies:
            connection = server.connect()
            stalled.callback(connection.close)
            headers = {"Authorization": f"Bearer {server.ingest_token}", "Content-Length": str(len(body))}
            connection.request("POST", "/audit", body[:3_500_000], headers)
        wait_until(lambda: metric(server, "http_requests_total", code="429"), "a refusal")
        assert server.post_events(events(10**6, 1)).status == 200
    with ThreadPoolExecutor(len(bodies)) as pool:
        list(pool.map(send, bodies))
    assert metric(server, "events_stored_total") == 40 * count + 1
    assert_still_serving(server)


def limit_file_size(server, size):
    """To the server this is a disk that has no more room, and it takes no privilege to arrange."""
    resource.prlimit(server.process.popen.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.sanitize
def test_a_full_disk_gives_503_and_every_source_recovers(kubewitness, kafka):
    topic, log = kafka.create_topic(), kubewitness.dir / "audit.log"
    server = kubewitness.serve("--kafka-brokers", kafka.brokers, "--kafka-topic", topic, "--follow", log)
    assert server.post_events(events(0, 10)).status == 200
    limit_file_size(server, 20_000)

    reply = server.post_events(events(10, 10))
    assert reply.status == 503 and int(reply.headers["Retry-After"]) > 0
    assert (server.get("/readyz").status, server.get("/livez").status) == (503, 200)
    assert len(server.get("/api/v1/events").json()["items"]) == 10
    kafka.produce(topic, encoded(events(20, 10)))
    log.write_bytes(b"\n".join(encoded(events(30, 10))) + b"\n")
    for source in ("kafka", "follow"):
        wait_until(lambda source=source: metric(server, "commit_failures_total", source=source), f"{source} to fail")

    limit_file_size(server, resource.RLIM_INFINITY)
    assert server.post_events(events(10, 10)).json()["stored"] == 10
    wait_for_metric(server, "events_stored_total", 40)
    assert server.get("/readyz").status == 200
    assert stored_ids(kubewitness) == Counter(range(40))
    assert sql(kubewitness.db, "PRAGMA integrity_check") == [("ok",)]
