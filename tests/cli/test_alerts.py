"""Alerts from a running `serve` to receivers on loopback."""

import json

import pytest

from tests.support.process import free_port, wait_until
from tests.support.serving import (
    ALICE,
    CAPT,
    Receiver,
    configure,
    events,
    hardware_reset,
    hardware_write,
    metric,
    wait_for_metric,
)

pytestmark = pytest.mark.sanitize


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def serve(kubewitness, receiver, hold="2m", **entry):
    entry = {"type": "webhook", "url": receiver.url, "rules": "tinkerbell-*", "groupWait": "0s"} | entry
    alerts = {"hold": hold, "dashboardUrl": "https://witness.example", "receivers": [entry]}
    return kubewitness.serve(*configure(kubewitness, alerts=alerts))


def reset_with_a_missing_write(number):
    """What arrives first suggests that someone unseen reset the Hardware. The late event shows that it was CAPT."""
    name = f"node-{number}"
    created = hardware_write(number, name, 1, "in_use", CAPT)
    late = hardware_write(number + 1, name, 2, "provisioning", CAPT)
    labelled = hardware_write(number + 2, name, 3, "provisioning", ALICE)
    labelled["requestObject"] = {"spec": {"note": "x"}}
    labelled["responseObject"]["spec"]["note"] = "x"
    return [created, labelled], late


def test_violations_are_grouped_by_cluster_and_rule(kubewitness, receiver):
    (token := kubewitness.dir / "token").write_text("hook-token\n")
    server = serve(kubewitness, receiver, clusters=["prod*"], tokenFile=token, url=receiver.url + "/hook?a=1")
    server.post_events(hardware_reset(20) + hardware_reset(30), "/audit/prod")
    server.post_events(hardware_reset(10), "/audit/staging")
    receiver.wait_for("firing", "31")
    server.post_events(hardware_reset(40), "/audit/prod")
    receiver.wait_for("firing", "41")
    (path, headers, body), _ = receiver.requests
    assert (path, headers["Authorization"]) == ("/hook?a=1", "Bearer hook-token")
    assert body["summary"] == "[critical] tinkerbell-hardware-in-use in cluster prod (2 violations)"
    assert [each["actor"]["name"] for each in body["violations"]] == ["alice", "alice"]


def test_an_alert_outlasts_an_outage_and_a_kill_and_is_not_repeated(kubewitness, receiver):
    receiver.status = 503
    server = serve(kubewitness, receiver)
    server.post_events(hardware_reset(10))
    wait_until(lambda: receiver.attempts >= 2, "a retry")
    server.process.kill()
    receiver.status = 200
    server = serve(kubewitness, receiver)
    wait_for_metric(server, "alerts_sent_total", 1)
    server.process.stop()
    serve(kubewitness, receiver).post_events(hardware_reset(20))
    receiver.wait_for("firing", "21")
    assert receiver.alerts() == [("firing", "11"), ("firing", "21")]


def test_a_new_receiver_is_not_sent_the_past(incidents, receiver):
    serve(incidents, receiver).post_events(hardware_reset(10))
    receiver.wait_for("firing", "11")
    assert receiver.alerts() == [("firing", "11")]


def test_a_stalled_receiver_does_not_hold_up_ingest(kubewitness, receiver):
    receiver.open.clear()
    server = serve(kubewitness, receiver)
    server.post_events(hardware_reset(10))
    wait_until(lambda: receiver.attempts, "the first attempt")
    assert server.post_events(hardware_reset(20) + events(100, 100)).json()["stored"] == 102
    assert metric(server, "alerts_sent_total") == 0
    receiver.open.set()
    receiver.wait_for("firing", "21")


def test_an_alert_that_rests_on_a_missing_event_waits_for_it(kubewitness, receiver):
    server, (early, late) = serve(kubewitness, receiver, hold="1h"), reset_with_a_missing_write(10)
    server.post_events(early + hardware_reset(20))
    receiver.wait_for("firing", "21")
    wait_for_metric(server, "violations_total", 2, rule="tinkerbell-hardware-in-use")
    server.post_events([late, *hardware_reset(30)])
    receiver.wait_for("firing", "31")
    assert receiver.alerts() == [("firing", "21"), ("firing", "31")]


def test_a_withdrawal_after_the_wait_sends_a_resolution(kubewitness, receiver):
    server, (early, late) = serve(kubewitness, receiver, hold="300ms"), reset_with_a_missing_write(10)
    server.post_events(early)
    receiver.wait_for("firing", "12")
    server.post_events([late])
    receiver.wait_for("resolved", "12")
    assert receiver.alerts() == [("firing", "12"), ("resolved", "12")]


def test_a_name_cannot_mention_a_slack_channel(kubewitness, receiver):
    serve(kubewitness, receiver, type="slack").post_events(hardware_reset(10, {"username": "<!channel>"}))
    ((_, _, body),) = wait_until(lambda: receiver.requests, "the message")
    assert "cluster default" in body["text"]
    assert body["blocks"][1]["text"]["text"].startswith("&lt;!channel&gt;: patch hardware/node-10 in eksa-system")


def test_alertmanager_is_reached_through_a_proxy_and_told_when_an_alert_ends(kubewitness, receiver):
    behind = f"127.0.0.1:{free_port()}"
    server = serve(kubewitness, receiver, hold="0s", type="alertmanager", url=f"http://{behind}", proxy=receiver.url)
    early, late = reset_with_a_missing_write(10)
    for count, batch in enumerate([early, [late]], 1):
        server.post_events(batch)
        wait_for_metric(server, "alerts_sent_total", count)
    (path, _, [firing]), (_, _, [resolved]) = receiver.requests
    assert (path, receiver.tunnels) == ("/api/v2/alerts", [behind, behind])
    assert firing["labels"] == resolved["labels"] and firing["labels"]["cluster"] == "default"
    assert firing["startsAt"] < resolved["endsAt"] < firing["endsAt"]


def test_stdout_gets_a_line_for_each_violation(kubewitness, receiver):
    server = serve(kubewitness, receiver, type="stdout")
    server.post_events(hardware_reset(10))
    wait_for_metric(server, "alerts_sent_total", 1)
    (alert,) = [json.loads(line) for line in server.process.output().splitlines() if line.startswith("{")]
    assert (alert["status"], alert["cluster"], alert["auditID"]) == ("firing", "default", "11")
