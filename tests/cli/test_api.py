"""The query routes against their OpenAPI document, and the command line through --server."""

import json
import re
from collections import Counter
from urllib.parse import quote, urlencode

import pytest
import yaml

from tests.support.openapi import Document
from tests.support.serving import event, hardware_reset
from tests.support.simulation import as_lines

RETRY, AFTER_GAP = "245c74ac-28e6-4129-b125-45be23b81d21", "6321e037-7f31-4a0a-9be9-0b886ece46a8"
REUSED = "11111111-1111-4111-8111-111111111111"
WEB = {"resource": "deploy", "namespace": "shop", "name": "web"}
NODE = {"resource": "hardware", "name": "node-8"}
LIST_VARIANTS = [{"limit": 0}, {"view": "summary", "limit": 0}, {"countBy": "actor"}, {"where": "1 / 0 == 1"}]
QUESTIONS = {
    "/violations": LIST_VARIANTS,
    "/edits": [*LIST_VARIANTS, {"path": "/spec/metadata/state", "from": "in_use"}],
    "/events": LIST_VARIANTS,
    "/events/{auditID}": [{"auditID": REUSED}],
    "/actors": [{}, {"countBy": "shared"}],
    "/actors/{actor}": [{"actor": "developer@example.com"}, {"actor": "system:serviceaccount:ci:runner"}],
    "/objects": [{"limit": 0}],
    "/history": [WEB, NODE, WEB | {"status": "true"}],
    "/blame": [WEB, NODE],
    "/show": [WEB, NODE | {"raw": "true"}],
    "/explain/{auditID}": [{"auditID": each} for each in (RETRY, AFTER_GAP, REUSED)],
    "/coverage": [{}, {"quarter": "2026Q4"}],
    "/reports": [{}],
    "/reports/{framework}": [{"framework": "cis"}, {"framework": "pci", "quarter": "2026Q4"}],
    "/verify": [{}],
    "/logbook": [{}],
    "/overview": [{}, {"since": "2100-01-01"}],
}


def get(server, path, /, **parameters):
    filled = re.sub(r"{(\w+)}", lambda name: quote(parameters.pop(name[1]), safe=""), path)
    return server.get(f"/api/v1{filled}?{urlencode(parameters)}")


@pytest.fixture
def server(incidents):
    return incidents.serve()


@pytest.mark.sanitize
def test_answers_and_parameters_are_as_the_document_says(server):
    document = Document(get(server, "/openapi.json").json())
    assert yaml.safe_load(get(server, "/openapi.yaml").body) == document.document
    violation = get(server, "/violations").json()["items"][0]

    for path, questions in (QUESTIONS | {"/violations/{id}": [{"id": violation["id"]}]}).items():
        for question in questions:
            reply = get(server, path, **question)
            assert reply.status == 200, reply.body
            assert document.answer_faults(path, 200, reply.json()) == []

    names = {each["name"] for path in QUESTIONS for each in document.parameters(path)}
    for path, (question, *_) in QUESTIONS.items():
        in_path = {name: value for name, value in question.items() if f"{{{name}}}" in path}
        tried = {name: get(server, path, **({name: "?", "timeout": "1us"} | in_path)) for name in names}
        taken = {name for name, reply in tried.items() if b"unknown parameter" not in reply.body}
        assert taken == {each["name"] for each in document.parameters(path)}, path


def test_an_empty_database_gives_empty_answers(kubewitness):
    server = kubewitness.serve()
    document = Document(get(server, "/openapi.json").json())

    for path in ("/violations", "/edits", "/events", "/actors", "/objects", "/overview"):
        answer = get(server, path).json()
        assert document.answer_faults(path, 200, answer) == []
        assert not answer.get("items") and not answer.get("events")


def test_what_pruning_keeps_can_still_be_asked_for(incidents):
    before = incidents.run("show", "deploy/web", "-n", "shop").stdout
    incidents.run("prune", "--before", "2100-01-01")
    server = incidents.serve()
    document = Document(get(server, "/openapi.json").json())

    for path, question in {"/violations": {}, "/overview": {}, "/actors": {}, "/history": WEB, "/blame": WEB}.items():
        assert document.answer_faults(path, 200, get(server, path, **question).json()) == []
    assert incidents.run("show", "deploy/web", "-n", "shop").stdout == before
    assert [item["kind"] for item in get(server, "/history", **WEB).json()["items"]] == ["baseline"]
    assert {field["actor"] for field in get(server, "/blame", **WEB).json()["items"]} == {None}
    violation = get(server, "/violations").json()["items"][0]
    assert "pruned" in get(server, "/explain/{auditID}", auditID=violation["id"]).json()["message"]


def test_a_fault_in_an_answer_would_be_noticed(server):
    document = Document(get(server, "/openapi.json").json())
    answer = get(server, "/edits", limit=1).json()

    for fault in ({"origin": "robot"}, {"extra": 1}, {"object": {}}):
        assert document.answer_faults("/edits", 200, answer | {"items": [answer["items"][0] | fault]})


@pytest.mark.sanitize
def test_failures_are_statuses(server):
    document = Document(get(server, "/openapi.json").json())
    failures = [
        (400, "did you mean 'namespace'", get(server, "/edits", namespce="shop")),
        (400, "where: 1:", get(server, "/events", where="verb ==")),
        (400, "at most", get(server, "/edits", namespace=",".join(map(str, range(2000))))),
        (401, "token", server.request("GET", "/api/v1/edits")),
        (404, "no such route", get(server, "/edit")),
        (404, "no violation", get(server, "/violations/{id}", id="0")),
        (409, "ambiguous", get(server, "/history", resource="deploy", name="web")),
        (504, "time limit", get(server, "/events", timeout="1us")),
    ]

    for status, cause, reply in failures:
        assert (reply.status, reply.json()["code"]) == (status, status)
        assert cause in reply.json()["message"]
        assert document.answer_faults("/edits", status, reply.json()) == []


def test_the_overview_agrees_with_the_lists(incidents, server):
    for scope in ({}, {"namespace": "shop", "since": "2027-01-02T14:44:38Z"}):
        overview = get(server, "/overview", **scope).json()
        edits, violations = (get(server, what, limit=0, **scope).json() for what in ("/edits", "/violations"))
        origins = Counter(edit["origin"] for edit in edits["items"])
        manual = Counter(edit["actor"]["name"] for edit in edits["items"] if edit["origin"] == "manual")

        assert overview["edits"] == origins == {origin: sum(overview["series"][origin]) for origin in origins}
        assert +Counter(overview["violations"]["bySeverity"]) == Counter(
            each["severity"] for each in violations["items"]
        )
        assert sum(overview["series"]["violations"]) == len(violations["items"])
        assert [(top["name"], top["edits"]["manual"]) for top in overview["topActors"][:1]] == manual.most_common(1)
        unevaluated = sum(rule["count"] for rule in overview["notEvaluated"])
        assert unevaluated == violations["metadata"]["notEvaluated"]["count"]
        assert overview["sources"]["clusters"][0]["events"] == len(incidents.rows("events"))


@pytest.mark.parametrize("path", ["/violations", "/edits", "/events"])
def test_polling_gives_only_what_is_new(server, path):
    latest = get(server, path, limit=1).json()["metadata"]["latest"]
    assert get(server, path, after=latest).json()["items"] == []

    server.post_events(hardware_reset(0) + hardware_reset(2))

    new = get(server, path, after=latest).json()
    assert {"1", "3"} <= {item["auditID"] for item in new["items"]} <= {"0", "1", "2", "3"}
    first = get(server, path, after=latest, limit=1).json()
    rest = get(server, path, after=latest, **{"continue": first["metadata"]["continue"]}).json()
    assert first["items"] + rest["items"] == new["items"]
    assert get(server, path, after=new["metadata"]["latest"]).json()["items"] == []


@pytest.mark.parametrize(
    ("path", "question"), [("/objects", {}), ("/history", WEB), ("/explain/{auditID}", {"auditID": REUSED})]
)
def test_the_other_lists_page_too(server, path, question):
    everything = get(server, path, limit=0, **question).json()["items"]
    items, token = [], None
    while token != "":
        answer = get(server, path, limit=len(everything) // 3 or 1, **question, **{"continue": token or ""}).json()
        items, token = items + answer["items"], answer["metadata"]["continue"]

    assert items == everything and len(items) > 1


@pytest.mark.sanitize
def test_the_command_line_prints_the_same_through_a_server(incidents, server, monkeypatch):
    monkeypatch.setenv("KUBEWITNESS_TOKEN", server.read_token)
    web = ["deploy/web", "-n", "shop"]
    commands = [["violations", "-o", "wide"], ["edits", "--limit", "3", "-o", "yaml"], ["events", "--count-by", "verb"]]
    commands += [["events", "--where", "verb == 'patch' && 1 + 1 == 2"], ["actors"], ["actors", "oncall@example.com"]]
    commands += [["history", *web], ["blame", *web], ["show", *web], ["explain", RETRY]]

    for command in commands:
        local, remote = incidents.run(*command), incidents.run(*command, "--server", server.url, "--db", "absent.db")
        assert (remote.stdout, remote.stderr) == (local.stdout, local.stderr)
    assert "ambiguous" in incidents.run("history", "deploy/web", "--server", server.url, exit_code=2).stderr
    monkeypatch.setenv("KUBEWITNESS_TOKEN", server.ingest_token)
    assert "token" in incidents.run("edits", "--server", server.url, exit_code=2).stderr


def test_a_page_ends_at_a_size_and_the_command_line_goes_on(kubewitness, monkeypatch):
    kubewitness.run("ingest", "-", stdin=as_lines(event(number, pad="x" * 200_000) for number in range(100)))
    server = kubewitness.serve()
    monkeypatch.setenv("KUBEWITNESS_TOKEN", server.read_token)

    answer = get(server, "/events", limit=0).json()

    assert len(answer["items"]) < 100 and answer["metadata"]["continue"]
    lines = kubewitness.run("events", "--server", server.url, "--limit", "95", "-o", "jsonl").stdout.splitlines()
    assert [json.loads(line)["auditID"] for line in lines] == [str(number) for number in range(99, 4, -1)]
    failing_on_first_page = ["events", "--where", "1 / (99 - int(auditID)) < 2", "--limit", "0", "-o", "jsonl"]
    assert "at least 1 item" in kubewitness.run(*failing_on_first_page, "--server", server.url).stderr
