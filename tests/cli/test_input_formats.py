"""Logs as clouds and shippers deliver them give the same answers as the apiserver's own file."""

import gzip
import json
import subprocess

import pytest

from tests.support.envelopes import ENVELOPES, NATIVE, block_yaml
from tests.support.incidents import INCIDENT_LOG, read_events, read_log, score
from tests.support.process import wait_until
from tests.support.product import Kubewitness

EVENTS = read_events()
LINES = read_log(INCIDENT_LOG).decode().splitlines()
PLAIN = b"".join(NATIVE(LINES))


def write(kubewitness, name, content):
    (kubewitness.dir / name).write_bytes(content)
    return name


def wrapped(name):
    return b"".join(ENVELOPES[name].wrap(LINES))


def stored(kubewitness):
    return len(kubewitness.rows("events"))


@pytest.fixture(scope="module")
def plain(binary, tmp_path_factory):
    kubewitness = Kubewitness(binary, tmp_path_factory.mktemp("plain"))
    kubewitness.run("ingest", INCIDENT_LOG)
    return kubewitness


@pytest.fixture(scope="module")
def plain_score(plain):
    result = score(plain)
    assert result.right > 0
    return result


@pytest.mark.parametrize("name", [name for name, envelope in ENVELOPES.items() if envelope.lossless])
def test_a_lossless_envelope_scores_as_the_plain_file(kubewitness, plain_score, name):
    assert "quarantined" not in kubewitness.run("ingest", write(kubewitness, "log", wrapped(name))).stderr
    assert score(kubewitness) == plain_score

    # Its events are the same ones: the plain file adds none.
    kubewitness.run("ingest", INCIDENT_LOG, "--cluster", ENVELOPES[name].cluster)
    assert stored(kubewitness) == len(EVENTS)


@pytest.mark.parametrize("name", [name for name, envelope in ENVELOPES.items() if not envelope.lossless])
def test_a_lossy_envelope_keeps_what_was_done_to_what(kubewitness, plain, name):
    def facts(product):
        edits = product.rows("edits")
        return {(e["auditID"], e["verb"], e["outcome"], e["object"]["resource"], e["object"]["name"]) for e in edits}

    kubewitness.run("ingest", write(kubewitness, "log", wrapped(name)))
    assert stored(kubewitness) == len(EVENTS)
    assert {edit["cluster"] for edit in kubewitness.rows("edits")} == {"prod"}
    assert facts(kubewitness) == facts(plain)


@pytest.mark.sanitize
def test_envelopes_work_over_http(kubewitness):
    server = kubewitness.serve()
    for name in ("aks-event-hubs", "eks-subscription", "otlp"):
        assert server.request("POST", "/audit", server.ingest_token, wrapped(name)).status == 200
        assert len(kubewitness.rows("events", "--cluster", "prod")) == len(EVENTS)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-8-sig"])
def test_text_as_windows_saves_it(kubewitness, encoding):
    text = wrapped("eks-insights-csv").decode() if encoding != "utf-16-le" else PLAIN.decode()
    kubewitness.run("ingest", write(kubewitness, "log", text.encode(encoding)))
    assert stored(kubewitness) == len(EVENTS)


def test_a_must_gather_folder(kubewitness):
    (logs := kubewitness.dir / "must-gather/audit_logs/kube-apiserver").mkdir(parents=True)
    (logs / "master-0-audit-2027-01-02T14-00-00.000.log.gz").write_bytes(gzip.compress(b"".join(NATIVE(LINES[:900]))))
    (logs / "master-0-audit.log").write_bytes(b"".join(NATIVE(LINES[900:])))
    (logs / "master-0-termination.log").write_text("I0102 15:00:00.000000 1 main.go:1] Received signal\n" * 3)
    (logs.parent / "kube-apiserver.audit_logs_listing").write_text("master-0 audit.log\n")
    message = kubewitness.run("ingest", "must-gather").stderr
    assert "3 klog lines, 1 text line" in message and "quarantined" not in message
    assert stored(kubewitness) == len(EVENTS)


@pytest.mark.parametrize("whole", [gzip.compress(PLAIN), INCIDENT_LOG.read_bytes()], ids=["gzip", "zstd"])
def test_a_compressed_file_that_is_cut_short_keeps_what_it_has(kubewitness, whole):
    assert "cut short" in kubewitness.run("ingest", write(kubewitness, "log", whole[:-3000]), exit_code=2).stderr
    assert len(EVENTS) / 2 < stored(kubewitness) < len(EVENTS)


def test_events_from_a_pipe_are_stored_while_it_stays_open(kubewitness):
    kubewitness.run("ingest", "-", stdin=LINES[0])
    with subprocess.Popen([kubewitness.binary, "ingest", "-"], cwd=kubewitness.dir, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"".join(NATIVE(LINES[1:3])))
        process.stdin.flush()
        wait_until(lambda: stored(kubewitness) == 3, "the piped events")
    assert process.returncode == 0


@pytest.mark.sanitize
def test_follow_reads_what_was_rotated_and_compressed_while_it_was_down(kubewitness):
    log = kubewitness.dir / write(kubewitness, "audit.log", b"".join(NATIVE(LINES[:500])))
    first = kubewitness.serve("--follow", log).process
    first.wait_until(lambda: stored(kubewitness) == 500, "the first lines")
    first.stop()
    write(kubewitness, "audit-2027-01-02T15-00-00.000.log.gz", gzip.compress(b"".join(NATIVE(LINES[:900]))))
    log.write_bytes(b"".join(NATIVE(LINES[900:])))
    second = kubewitness.serve("--follow", log).process
    second.wait_until(lambda: stored(kubewitness) == len(EVENTS), "the other lines")
    assert "rotated away" not in second.output()


@pytest.mark.parametrize("render", [lambda value: json.dumps(value, indent=4), block_yaml], ids=["json", "yaml"])
def test_a_baseline_gives_the_first_edit_its_old_value(kubewitness, render):
    def is_write(event):
        return event["verb"] in ("create", "patch", "update") and event["objectRef"].get("name") == "node-4"

    *_, before, edit = (event for event in EVENTS if is_write(event) and event["responseStatus"]["code"] < 300)
    state = render({"apiVersion": "v1", "items": [before["responseObject"]], "kind": "List"})
    kubewitness.run("ingest", "-", stdin=json.dumps(edit))
    kubewitness.run("ingest", "--baseline", "--at", before["stageTimestamp"], "-", stdin=state)
    (found,) = kubewitness.rows("edits")
    assert {"path": "/spec/metadata/state", "old": "in_use", "new": "provisioning"} in found["changes"]
