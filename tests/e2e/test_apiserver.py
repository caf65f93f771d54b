"""A real apiserver that is configured by the output of `setup` alone."""

import json
import ssl

import pytest

from tests.support.control_plane import Client, ControlPlane
from tests.support.process import free_port, wait_until
from tests.support.serving import Receiver, configure, metric, wait_for_metric

HARDWARE = "/apis/tinkerbell.org/v1alpha1/namespaces/eksa-system/hardware"
ANY_OBJECT = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
HARDWARE_CRD = {
    "metadata": {"name": "hardware.tinkerbell.org"},
    "spec": {
        "group": "tinkerbell.org",
        "scope": "Namespaced",
        "names": {"plural": "hardware", "kind": "Hardware"},
        "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": ANY_OBJECT}],
    },
}


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def alerting(kubewitness, receiver):
    return configure(
        kubewitness, alerts={"receivers": [{"type": "webhook", "url": receiver.url, "severity": "critical"}]}
    )


def set_up(kubewitness, port, *flags):
    """The flag for the server's configuration, a client's TLS context, and the apiserver's flags."""
    kubewitness.run("setup", "--cluster", "prod", "--url", f"https://127.0.0.1:{port}", "--dir", "out", *flags)
    out = kubewitness.dir / "out"
    apiserver_flags = (out / "clusters/prod/apiserver-flags.txt").read_text().split()
    context = ssl.create_default_context(cafile=out / "ca.crt")
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return ["--config", out / "server/kubewitness.yaml"], context, apiserver_flags


def provision(plane):
    plane.install_crd(HARDWARE_CRD)
    plane.create_namespace("eksa-system")
    hardware = {"metadata": {"name": "node-4"}, "spec": {"metadata": {"state": "in_use"}}}
    capt = Client(plane, plane.service_account("capt-system", "capt-controller-manager"), "manager/v0.0.0")
    capt.must("POST", HARDWARE, {"apiVersion": "tinkerbell.org/v1alpha1", "kind": "Hardware", **hardware})
    plane.kubectl("create", "secret", "generic", "planted", "--from-literal=password=canary-not-a-real-secret")


def reset_by_hand(plane):
    patch = json.dumps({"spec": {"metadata": {"state": "provisioning"}}})
    alice = plane.certificate("alice", "system:masters")
    plane.kubectl("patch", "hardware", "node-4", "-n", "eksa-system", "--type=merge", "-p", patch, who=alice)


def check_outcome(kubewitness, server, plane, receiver):
    path = "/api/v1/violations?rule=tinkerbell-hardware-in-use"
    (violation,) = server.process.wait_until(lambda: server.get(path).json()["items"], "the violation")
    assert (violation["cluster"], violation["actor"]["name"], violation["origin"]) == ("prod", "alice", "manual")
    assert violation["changes"] == [{"path": "/spec/metadata/state", "old": "in_use", "new": "provisioning"}]
    receiver.wait_for("firing", violation["auditID"])

    plane.stop_apiserver()
    logged = plane.audit_events()
    wait_for_metric(server, "events_stored_total", len(logged))
    stored = kubewitness.rows("events")
    assert sorted(json.dumps(e, sort_keys=True) for e in stored) == sorted(
        json.dumps(e, sort_keys=True) for e in logged
    )
    assert "planted" in plane.audit_log.read_text() and "Y2FuYXJ5" not in plane.audit_log.read_text()


def test_directly(kubewitness, receiver):
    port = free_port()
    config, context, flags = set_up(kubewitness, port, *alerting(kubewitness, receiver))
    server = kubewitness.serve(*config, port=port, tls=context)
    with ControlPlane(kubewitness.dir / "plane", flags=flags) as plane:
        provision(plane)
        reset_by_hand(plane)
        check_outcome(kubewitness, server, plane, receiver)


def test_through_forward_and_a_broker_that_restarts(kubewitness, kafka, receiver):
    port, topic = free_port(), ["--kafka-brokers", kafka.brokers, "--kafka-topic", kafka.create_topic(partitions=2)]
    config, context, flags = set_up(kubewitness, port)
    impatient = ["--kafka-property", "message.timeout.ms=2000"]
    forward = kubewitness.forward(*config, *topic, *impatient, port=port, tls=context)
    server = kubewitness.serve(*topic, *alerting(kubewitness, receiver))
    with ControlPlane(kubewitness.dir / "plane", flags=flags) as plane:
        provision(plane)
        kafka.stop()
        try:
            reset_by_hand(plane)
            wait_until(lambda: metric(forward, "http_requests_total", code="503"), "a refusal")
            wait_until(lambda: forward.get("/readyz").status == 503, "forward to be unready")
            assert (forward.get("/livez").status, server.get("/readyz").status) == (200, 200)
        finally:
            kafka.start()
        check_outcome(kubewitness, server, plane, receiver)
    assert metric(server, "source_gaps_total") == 0
