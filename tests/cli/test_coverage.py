"""coverage: what the record lacks, and what an audit policy would."""

import json
import random
from collections import Counter

import pytest
import yaml

from tests.support import ROOT
from tests.support.incidents import read_events
from tests.support.serving import ALICE, CAPT, event, hardware_write
from tests.support.simulation import as_lines

MINUTE = 60_000  # in the numbers of `event`
TEST_POLICY = ROOT / "tests/support/audit-policy.yaml"
EVERY_WRITE = {"level": "RequestResponse", "verbs": ["create", "update", "patch", "delete", "deletecollection"]}
SECRETS = {
    "level": "Metadata",
    "resources": [{"resources": ["secrets", "serviceaccounts/token"]}, {"group": "authentication.k8s.io"}],
}


def coverage(kubewitness, *flags):
    return json.loads(kubewitness.run("coverage", "-o", "json", *flags).stdout)


def findings(result):
    return {finding["kind"]: finding for finding in result["findings"]}


def judge(kubewitness, *entries, **fields):
    path = kubewitness.dir / "policy.yaml"
    path.write_text(json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": entries} | fields))
    return coverage(kubewitness, "--policy", path)


@pytest.mark.sanitize
def test_the_incident_log(incidents):
    log, result = read_events(), coverage(incidents, "--limit", "0")
    assert set(findings(result)) == {
        "namespace-not-covered",
        "no-bodies",
        "not-evaluated",
        "secret-bodies",
        "missing-writes",
    }
    assert findings(result)["missing-writes"]["auditIDs"] == ["6321e037-7f31-4a0a-9be9-0b886ece46a8"]
    leaked = [
        each["auditID"] for each in log if each.get("requestObject", {}) and each["objectRef"]["resource"] == "secrets"
    ]
    assert findings(result)["secret-bodies"]["auditIDs"] == leaked

    bare = Counter(
        each["objectRef"]["resource"]
        for each in log
        if each["level"] == "Metadata"
        and each["verb"] in EVERY_WRITE["verbs"]
        and 200 <= each["responseStatus"]["code"] < 300
        if each["objectRef"].get("subresource") != "token"
    )
    for heartbeat_or_secret in ("events", "leases", "secrets"):
        del bare[heartbeat_or_secret]
    resources = {each["resource"].split(".")[0]: each for each in result["resources"]}
    assert {name: each["withoutBodies"] for name, each in resources.items()} == bare
    assert resources["deployments"]["namespaces"] == ["metadata-only"]
    assert "privileged-container" in resources["deployments"]["rules"]

    first, second = yaml.safe_load(result["policy"])
    assert (first["level"], first["resources"][0]["resources"][0]) == ("Metadata", "secrets")
    assert second["level"] == "RequestResponse"
    assert "deployments" in next(each["resources"] for each in second["resources"] if each["group"] == "apps")
    assert "level: RequestResponse" in incidents.run("coverage", "--strict", exit_code=1).stdout


def test_silences_are_those_of_the_sorted_times(kubewitness):
    chance = random.Random(7)
    times = chance.sample(range(600 * MINUTE), 200)
    kubewitness.run("ingest", "-", stdin=as_lines(map(event, times)))
    times.sort()
    expected = [
        (later - earlier) / 1000
        for earlier, later in zip(times, times[1:], strict=False)
        if later - earlier >= 5 * MINUTE
    ]
    result = coverage(kubewitness)
    assert [silence["seconds"] for silence in result["clusters"][0]["silences"]] == expected
    assert result["period"]["covered"]["seconds"] == pytest.approx((times[-1] - times[0]) / 1000 - sum(expected))
    assert not result["period"]["complete"]
    assert coverage(kubewitness, "--silence", "10h")["period"]["complete"]


def test_a_cluster_or_an_apiserver_that_falls_silent(kubewitness):
    def heartbeat(minute, apiserver):
        lease = {"resource": "leases", "apiGroup": "coordination.k8s.io", "namespace": "kube-system", "name": apiserver}
        return event(minute * MINUTE, verb="update", objectRef=lease, user={"username": "system:apiserver"})

    beats = [heartbeat(minute, "apiserver-a") for minute in range(31)]
    beats += [heartbeat(minute, "apiserver-b") for minute in range(31) if not 10 < minute < 20]
    kubewitness.run("ingest", "-", "--cluster", "east", stdin=as_lines(beats))
    kubewitness.run("ingest", "-", "--cluster", "west", stdin=as_lines([event(0), event(MINUTE)]))
    silences = [each["summary"] for each in coverage(kubewitness)["findings"] if each["kind"] == "silence"]
    assert [summary.split(", from")[0] for summary in silences] == [
        "The cluster west has 1 silence; the longest lasts 29 min",
        "The apiserver east/apiserver-b has 1 silence; the longest lasts 10 min",
    ]
    assert coverage(kubewitness, "--cluster", "east")["period"]["complete"]
    assert "covers none of it" in coverage(kubewitness, "--cluster", "north")["period"]["summary"]


def test_missing_truncated_quarantined_and_pruned(kubewitness):
    cut = hardware_write(3, "b", 1, "in_use", ALICE) | {"annotations": {"audit.k8s.io/truncated": "true"}}
    del cut["requestObject"], cut["responseObject"]
    lookalike = event(4, objectRef={"resource": "nodes", "name": "audit.k8s.io/truncated"})
    log = [hardware_write(1, "a", 1, "in_use", CAPT), hardware_write(2, "a", 5, "other", CAPT), cut, lookalike]
    kubewitness.run("ingest", "-", stdin=as_lines(log) + '{"auditID": "5", "verb": \n', exit_code=None)
    found = findings(coverage(kubewitness))
    assert (found["missing-writes"]["auditIDs"], found["truncated"]["auditIDs"]) == (["2"], ["3"])
    assert found["quarantined"]["count"] == 1
    assert "no-bodies" not in found
    assert "missing-writes" not in findings(coverage(kubewitness, "-n", "other"))

    kubewitness.run("prune", "--before", "2026-02-01")
    assert findings(coverage(kubewitness))["pruned"]["count"] == 4


def test_a_policy_is_judged_without_a_database_and_its_lines_mend_it(kubewitness):
    result = coverage(kubewitness, "--policy", TEST_POLICY)
    summaries = [finding["summary"] for finding in result["findings"]]
    assert summaries[0] == "Entry 2 (RequestResponse, in payments) writes secret values to the log, for secrets."
    blinded = {(each["rule"], each["reason"]) for each in result["rules"]}
    assert ("privileged-container", "Entry 3 (Metadata, in metadata-only)") in blinded
    assert not kubewitness.db.exists()

    mended = yaml.safe_load(result["policy"]) + yaml.safe_load(TEST_POLICY.read_text())["rules"]
    assert judge(kubewitness, *mended)["findings"] == []


def test_the_policy_that_setup_writes_has_no_finding(kubewitness):
    kubewitness.run("setup", "--url", "https://kubewitness.example:8443", "--dir", "made")
    kubewitness.run("coverage", "--strict", "--policy", next((kubewitness.dir / "made").rglob("*policy*.yaml")))


@pytest.mark.parametrize(
    ("first", "kinds"),
    [
        ({"level": "None", "users": ["system:kube-proxy"], "verbs": ["watch"]}, set()),
        ({"level": "None", "users": ["system:kube-proxy", "mallory"], "verbs": ["get"]}, {"not-logged"}),
        ({"level": "None", "resources": [{"resources": ["*/exec"]}]}, {"not-logged"}),
        ({"level": "Request", "resources": [{"group": "tinkerbell.org"}]}, {"no-bodies"}),
        ({"level": "Request", "verbs": ["get"]}, set()),
        ({"level": "Request", "resources": [{"resources": ["secrets"], "resourceNames": ["db"]}]}, {"secret-bodies"}),
        ({"level": "RequestResponse", "resources": [{"resources": ["serviceaccounts/*"]}]}, {"secret-bodies"}),
        ({"level": "RequestResponse", "resources": [{"resources": ["serviceaccounts"]}]}, set()),
        (SECRETS | {"omitStages": ["ResponseComplete"]}, {"not-logged"}),
    ],
)
def test_the_first_entry_that_matches_decides(kubewitness, first, kinds):
    assert set(findings(judge(kubewitness, first, SECRETS, EVERY_WRITE, {"level": "Metadata"}))) == kinds


def test_a_policy_without_a_last_entry_for_all(kubewitness):
    assert "- level: Metadata" in findings(judge(kubewitness, SECRETS, EVERY_WRITE))["not-logged"]["fix"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("kind: Pod\n", "not an audit policy"), ("\ufeffkind: Policy\r\nrules:\r\n- level: All\r\n", "policy.yaml:3")],
)
def test_a_bad_policy_is_refused(kubewitness, text, cause):
    (kubewitness.dir / "policy.yaml").write_text(text)
    assert cause in kubewitness.run("coverage", "--policy", "policy.yaml", exit_code=2).stderr
