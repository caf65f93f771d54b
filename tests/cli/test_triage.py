"""triage, and the logbook that holds it and the API's requests."""

import json

import pytest

from tests.support.process import wait_until
from tests.support.serving import configure, hardware_reset
from tests.support.simulation import as_lines

RULE = "tinkerbell-hardware-in-use"
BY_ALICE = ["--who", "alice", "--why", "CHG-42"]


@pytest.fixture
def violation(kubewitness):
    """The id of the database's one critical violation."""
    kubewitness.run("ingest", "-", stdin=as_lines(hardware_reset(0)))
    (only,) = kubewitness.rows("violations", "--rule", RULE)
    assert only["triage"] == {"state": "open"}
    return only["id"]


def triage_of(kubewitness):
    return kubewitness.rows("violations", "--rule", RULE)[0]["triage"]


def test_decisions_are_shown_logged_and_gate_a_pipeline(kubewitness, violation):
    steps = [
        ("acknowledge", "acknowledged", 1),
        ("resolve", "resolved", 0),
        ("reopen", "open", 1),
        ("except", "excepted", 0),
    ]
    for action, state, exit_code in steps:
        kubewitness.run("triage", action, violation, *BY_ALICE, *(["--expires", "30d"] if action == "except" else []))
        assert triage_of(kubewitness).items() >= {"state": state, "who": "alice", "why": "CHG-42"}.items()
        assert [each["id"] for each in kubewitness.rows("violations", "--rule", RULE, "--triage", state)] == [violation]
        kubewitness.run("violations", "--fail-on", "critical", exit_code=exit_code)
    assert kubewitness.rows("violations", "--triage", "resolved") == []
    assert "[excepted]" in kubewitness.run("violations").stdout
    assert "Triage: excepted by alice" in kubewitness.run("report").stdout
    assert "excepted,alice,CHG-42" in kubewitness.run("report", "-o", "csv").stdout
    logged = kubewitness.rows("logbook", "--violation", violation)
    assert [entry["state"] for entry in reversed(logged)] == [state for _, state, _ in steps]
    kubewitness.run("verify")


def test_triage_survives_reanalysis_and_pruning(kubewitness, violation):
    kubewitness.run("triage", "resolve", violation, *BY_ALICE)
    decided = triage_of(kubewitness)
    kubewitness.run("reanalyze", *configure(kubewitness, rules={"disable": [RULE]}))
    kubewitness.run("reanalyze")
    kubewitness.run("prune", "--before", "2026-02-01")
    assert triage_of(kubewitness) == decided


def test_an_exception_runs_out(kubewitness, violation):
    kubewitness.run("triage", "except", violation, *BY_ALICE, "--expires", "1s")
    wait_until(lambda: triage_of(kubewitness)["state"] == "open", "the expiry")
    assert triage_of(kubewitness)["expired"]
    kubewitness.run("violations", "--fail-on", "critical", exit_code=1)


def test_a_bad_decision_records_nothing(kubewitness, violation):
    for arguments, cause in [
        (["resolve", violation, "nonsense", *BY_ALICE], "no violation with id 'nonsense'"),
        (["resolve", violation, "--who", "alice", "--why", " "], "'why' is needed"),
        (["except", violation, *BY_ALICE], "--expires"),
        (["except", violation, *BY_ALICE, "--expires", "2020-01-01"], "has passed"),
    ]:
        assert cause in kubewitness.run("triage", *arguments, exit_code=2).stderr
    assert kubewitness.rows("logbook") == []


@pytest.mark.sanitize
def test_through_serve_with_the_admin_token_and_requests_are_logged(kubewitness, violation):
    server = kubewitness.serve()
    admin = (kubewitness.dir / "kubewitness.db.admin-token").read_text().strip()
    decision = {"violations": [violation], "action": "acknowledge", "who": "bob", "why": "looking"}

    def post(token, body):
        return server.request("POST", "/api/v1/triage", token, json.dumps(body).encode())

    assert [post(token, decision).status for token in (None, server.read_token, server.ingest_token)] == [401, 403, 403]
    assert [post(admin, body).status for body in ([], decision | {"action": "except"})] == [400, 400]
    assert post(admin, decision).json()["items"][0]["triage"]["state"] == "acknowledged"
    kubewitness.run("triage", "resolve", violation, *BY_ALICE)
    for _ in range(3):
        assert server.get(f"/api/v1/violations?rule={RULE}").json()["items"][0]["triage"]["state"] == "resolved"
    assert server.get("/api/v1/%ff%0a?%ff=1").status in (400, 404)
    server.process.stop()

    entries = kubewitness.rows("logbook")
    assert (entries[0]["kind"], entries[-1]["kind"]) == ("stop", "start")
    requests = [entry for entry in entries if entry["kind"] == "request"]
    reads = [entry for entry in requests if entry["route"] == "GET /api/v1/violations"]
    assert sum(entry["count"] for entry in reads) == 3
    assert (reads[0]["peer"], reads[0]["details"]) == ("127.0.0.1", [f"rule={RULE}"])
    assert sum(entry["count"] for entry in requests if not entry["allowed"]) == 3
    assert admin not in json.dumps(entries)
    kubewitness.run("verify")
