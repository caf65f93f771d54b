"""The webhook, its credentials and the life of the `serve` process."""

import gzip
import json
import random
import re
import signal
import socket
import ssl
from collections import Counter

import pytest

from tests.support.incidents import read_events, score
from tests.support.pki import Authority
from tests.support.process import wait_until
from tests.support.serving import (
    configure,
    encoded,
    event,
    event_list,
    events,
    hardware_reset,
    metric,
    sql,
    stored_ids,
    wait_for_metric,
)

pytestmark = pytest.mark.sanitize


def post(server, body, path="/audit", token=None):
    return server.request("POST", path, token or server.ingest_token, body)


def tls_flags(certificate):
    return ["--tls-cert-file", certificate.cert, "--tls-key-file", certificate.key]


def test_the_incident_log_scores_in_full_when_shuffled_doubled_and_interrupted(kubewitness):
    log, rng = read_events(), random.Random(1)
    rng.shuffle(log)
    batches = [log[start : start + 40] for start in range(0, len(log), 40)] * 2
    rng.shuffle(batches)
    for half in (batches[: len(batches) // 2], batches[len(batches) // 2 :]):
        server = kubewitness.serve()
        assert {server.post_events(batch).status for batch in half} == {200}
        server.process.kill()
    result = score(kubewitness)
    assert (result.right, result.misses) == (85, [])
    assert len(kubewitness.rows("events")) == len(log)


def test_a_poisonous_item_does_not_cost_its_batch(kubewitness):
    server = kubewitness.serve()
    first, last = encoded(events(1, 2))
    reply = post(server, event_list([first, b'{"auditID":"x","verb":tru}', last]))
    assert (reply.status, reply.json()) == (200, {"stored": 2, "duplicates": 0, "quarantined": 1})
    assert post(server, event_list([b'{"auditID":"y","verb":tru}'])).status == 200
    assert post(server, gzip.compress(event_list([first]))).json()["duplicates"] == 1
    assert post(server, event_list([])).status == 200


@pytest.mark.parametrize("body", [b"", b"hello", b'{"kind":"Pod"}'])
def test_a_body_without_events_is_refused(kubewitness, body):
    reply = post(kubewitness.serve(), body)
    assert reply.status == 400 and "no audit events" in reply.json()["message"]


def test_each_token_does_its_own_job_only(kubewitness):
    server, body = kubewitness.serve(), event_list(encoded(events(1, 1)))
    admin = (kubewitness.dir / "kubewitness.db.admin-token").read_text().strip()
    requests = [("POST", "/audit", body), ("GET", "/api/v1/violations", None), ("POST", "/api/v1/reanalyze", None)]
    for token, statuses in {
        None: [401, 401, 401],
        "wrong": [401, 401, 401],
        server.ingest_token: [200, 403, 403],
        server.read_token: [403, 200, 403],
        admin: [403, 200, 200],
    }.items():
        assert [server.request(method, path, token, data).status for method, path, data in requests] == statuses
    assert server.ingest_token not in server.process.output() and server.read_token not in server.process.output()


def test_a_first_start_makes_private_tokens_and_prints_the_link_once(kubewitness):
    def start():
        process = kubewitness.start("serve", "--listen", "127.0.0.1:0", "--log-format", "json")
        process.wait_until(lambda: "listening on" in process.output(), "the address")
        url = json.loads((kubewitness.dir / "kubewitness.db.server").read_text())["url"]
        assert {path.stat().st_mode & 0o777 for path in kubewitness.dir.glob("kubewitness.db*")} == {0o600}
        assert process.stop() == 0
        return url, [json.loads(line)["message"] for line in process.output().splitlines()]

    url, messages = start()
    token = (kubewitness.dir / "kubewitness.db.read-token").read_text().strip()
    assert f"dashboard: {url}/#token={token}" in messages
    assert token not in str(start())


def test_a_cluster_token_is_tied_to_its_cluster_and_can_be_replaced(kubewitness):
    (tokens := kubewitness.dir / "tokens").mkdir()
    (tokens / "prod").write_bytes(b"\xef\xbb\xbfold\r\n")
    server, body = kubewitness.serve("--cluster-tokens-dir", tokens), event_list(encoded(hardware_reset(1)))
    assert post(server, body, "/audit/staging", "old").status == 403
    assert post(server, body, "/audit?timeout=30s", "old").status == 200
    assert post(server, body, "/audit/staging").status == 200
    assert post(server, body, "/audit/a%20b").status == 400
    clusters = sql(kubewitness.db, "SELECT cluster FROM violations WHERE rule LIKE 'tinkerbell-%' ORDER BY 1")
    assert clusters == [("prod",), ("staging",)]

    (tokens / "prod").write_text("new\n")
    wait_until(lambda: post(server, body, "/audit/prod", "new").status == 200, "the new token")
    assert post(server, body, "/audit/prod", "old").status == 401


def test_a_client_certificate_sends_for_the_cluster_that_it_names(kubewitness):
    authority, stranger = Authority(kubewitness.dir / "ca"), Authority(kubewitness.dir / "other")
    context, body = ssl.create_default_context(cafile=authority.cert), event_list(encoded(events(1, 1)))
    server = kubewitness.serve(*tls_flags(authority.server()), "--client-ca-file", authority.cert, tls=context)
    assert server.request("POST", "/audit/prod", body=body).status == 401
    context.load_cert_chain(authority.client("prod").pem)
    assert server.request("POST", "/audit/prod", body=body).status == 200
    assert server.request("POST", "/audit/staging", body=body).status == 403
    assert server.request("GET", "/api/v1/events").status == 403
    context.load_cert_chain(stranger.client("prod").pem)
    with pytest.raises(OSError):
        server.request("POST", "/audit/prod", body=body)


def test_the_certificate_is_reloaded_and_a_broken_one_is_not(kubewitness):
    old, new = Authority(kubewitness.dir / "old"), Authority(kubewitness.dir / "new")
    served, renewed = old.server(), new.server()
    server = kubewitness.serve(*tls_flags(served), tls=ssl.create_default_context(cafile=old.cert))
    served.cert.write_text(renewed.cert.read_text())
    wait_for_metric(server, "reload_success", 0, what="certificate")
    assert server.get("/livez").status == 200

    served.key.write_text(renewed.key.read_text())
    renewed_client = type(server)(server.process, server.port, ssl.create_default_context(cafile=new.cert))
    wait_until(lambda: renewed_client.get("/livez").status == 200, "the new certificate")


def test_rules_are_reloaded_and_a_broken_edit_leaves_the_old_ones(kubewitness):
    def write_rule(when):
        rule = {"id": "mine", "severity": "low", "description": "d", "advice": "a", "message": "m", "when": when}
        path.write_text(
            json.dumps({"pack": "mine", "rules": [rule | {"match": {"resources": ["hardware.tinkerbell.org"]}}]})
        )

    def fires_on(number):
        server.post_events(hardware_reset(number))
        return sql(kubewitness.db, f"SELECT 1 FROM violations WHERE rule = 'mine' AND audit_id = '{number}'") != []

    path = kubewitness.dir / "mine.yaml"
    write_rule("false")
    server = kubewitness.serve("--rules", path)
    assert not fires_on(10)
    write_rule("true")
    server.process.wait_until(lambda: "reloaded the rules" in server.process.output(), "the reload")
    assert fires_on(20)
    write_rule("1 +")
    wait_for_metric(server, "reload_success", 0, what="rules")
    assert fires_on(30)
    server.process.popen.send_signal(signal.SIGHUP)
    server.process.wait_until(lambda: "reloaded the tokens" in server.process.output(), "SIGHUP")


def test_sigterm_lets_a_request_under_way_finish(kubewitness):
    server, body = kubewitness.serve(), event_list(encoded(events(0, 10)))
    idle, upload = server.connect(), server.connect()
    idle.connect()
    headers = {"Authorization": f"Bearer {server.ingest_token}", "Content-Length": str(len(body))}
    upload.request("POST", "/audit", body[:100], headers)
    wait_for_metric(server, "http_buffered_bytes", 100)
    server.process.popen.terminate()
    assert idle.sock.recv(1) == b""
    upload.send(body[100:])
    assert upload.getresponse().status == 200
    assert server.process.popen.wait() == 0
    assert stored_ids(kubewitness) == Counter(range(10))


@pytest.mark.parametrize(
    ("request_text", "status"),
    [
        ("NONSENSE\r\n\r\n", 400),
        ("GET /%zz HTTP/1.1\r\n\r\n", 400),
        ("GET /livez HTTP/1.1\r\nX: " + "x" * 40_000 + "\r\n\r\n", 400),
        ("GET /audit HTTP/1.1\r\n\r\n", 405),
        ("POST /audit HTTP/1.1\r\nAuthorization: Bearer TOKEN\r\nContent-Length: 5000000000\r\n\r\n", 413),
    ],
    ids=["garbage", "escape", "header", "method", "length"],
)
def test_bad_requests_are_refused_at_once(kubewitness, request_text, status):
    server = kubewitness.serve()
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(request_text.replace("TOKEN", server.ingest_token).encode())
        assert connection.recv(12) == f"HTTP/1.1 {status}".encode()
    assert server.get("/livez").status == 200


def test_retention_prunes_events_and_keeps_their_violations(kubewitness):
    server = kubewitness.serve()
    server.post_events([*hardware_reset(1), event(3)])
    server.process.stop()
    server = kubewitness.serve(*configure(kubewitness, retention={"maxAge": "1h"}))
    wait_for_metric(server, "events_pruned_total", 3)
    assert [row["auditID"] for row in kubewitness.rows("violations", "--rule", "tinkerbell-hardware-in-use")] == ["2"]


def test_commands_that_write_go_through_the_running_server(kubewitness):
    authority = Authority(kubewitness.dir / "ca")
    server = kubewitness.serve(*tls_flags(authority.server()), tls=ssl.create_default_context(cafile=authority.cert))
    server.post_events(events(0, 5))
    kubewitness.run("reanalyze")
    assert metric(server, "http_requests_total", route="api", code="200") == 1
    server.process.kill()
    kubewitness.run("reanalyze")


@pytest.mark.parametrize(
    ("flags", "sections", "cause"),
    [
        (["--listen", "0.0.0.0:0"], {}, "needs TLS"),
        (["--listen", "8080"], {}, "HOST:PORT"),
        (["--tls-cert-file", "a.crt"], {}, "go together"),
        (["--kafka-topic", "audit"], {}, "needs --kafka-brokers"),
        (["--ingest-token-file", "absent"], {}, "cannot read absent"),
        ([], {"serve": {"listn": ""}}, "did you mean 'listen'"),
        ([], {"retention": {"maxSize": "big"}}, "retention.maxSize"),
        ([], {"alerts": {"receivers": [{"type": "slack"}]}}, r"alerts.receivers\[0\].url"),
    ],
)
def test_a_bad_setting_stops_the_start_with_one_line(kubewitness, flags, sections, cause):
    listen = [] if "--listen" in flags else ["--listen", "127.0.0.1:0"]
    stderr = kubewitness.run("serve", *listen, *flags, *configure(kubewitness, **sections), exit_code=2).stderr
    assert re.search(cause, stderr) and stderr.count("\n") == 1, stderr
