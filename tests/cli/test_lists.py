"""violations, edits, events and actors: filters, formats, paging, watching and hostile text."""

import csv
import io
import json
import os
import pty
import random
import subprocess
from collections import Counter

import pytest
import yaml

from tests.support.incidents import read_events
from tests.support.serving import event, hardware_reset
from tests.support.simulation import Simulation, as_lines, person

LISTS = ["violations", "edits", "events", "actors"]
HOSTILE = '=cmd|"/c calc"!A1;\x1b]0;owned\x07\x1b[2J\x9b31m\u202egpj.exe\r\n-2+3'


def page(kubewitness, *arguments):
    return json.loads(kubewitness.run(*arguments, "-o", "json").stdout)


def all_pages(kubewitness, *arguments):
    items, token = [], ""
    while True:
        answer = page(kubewitness, *arguments, "--continue", token)
        items += answer["items"]
        if not (token := answer["metadata"]["continue"]):
            return items


def on_a_terminal(kubewitness, *arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": "1"}
    with subprocess.Popen(
        [kubewitness.binary, *arguments], cwd=kubewitness.dir, stdout=theirs, stderr=theirs, env=environment
    ):
        os.close(theirs)
        shown = b""
        try:
            while piece := os.read(ours, 1 << 16):
                shown += piece
        except OSError:  # how a terminal ends
            os.close(ours)
    return shown.decode().replace("\r\n", "\n")


FILTERS = [
    (["-n", "shop,eksa-system"], lambda row: row["object"]["namespace"] in ("shop", "eksa-system")),
    (["--resource", "deploy"], lambda row: row["object"]["resource"] == "deployments"),
    (["--resource", "deploy/scale"], lambda row: row.get("subresource") == "scale"),
    (["--name", "node-*"], lambda row: row["object"]["name"].startswith("node-")),
    (["--actor", "oncall@example.com"], lambda row: (row["actor"] or {}).get("name") == "oncall@example.com"),
    (["--origin", "manual", "--origin", "automation"], lambda row: row["origin"] in ("manual", "automation")),
    (["--outcome", "denied,no-op"], lambda row: row["outcome"] in ("denied", "no-op")),
    (["--verb", "patch"], lambda row: row["verb"] == "patch"),
    (["--since", "2027-01-02T14:44:12Z"], lambda row: row["time"] >= "2027-01-02T14:44:12"),
    (["--until", "2027-01-02T15:44:12+01:00"], lambda row: row["time"] < "2027-01-02T14:44:12"),
    (
        ["--where", "object.namespace == 'shop' && code < 201"],
        lambda row: row["object"]["namespace"] == "shop" and row["code"] < 201,
    ),
]


@pytest.mark.sanitize
@pytest.mark.parametrize("what", ["violations", "edits"])
def test_each_filter_keeps_what_a_naive_one_does(incidents, what):
    everything = incidents.rows(what)
    assert [row["time"] for row in everything] == sorted((row["time"] for row in everything), reverse=True)

    for flags, keeps in FILTERS:
        expected = [row for row in everything if keeps(row)]
        assert 0 < len(expected) < len(everything), flags
        assert incidents.rows(what, *flags) == expected, flags
    assert incidents.rows(what, "--cluster", "default") == everything
    assert incidents.rows(what, "--cluster", "other") == []


@pytest.mark.sanitize
def test_events_are_filtered_like_edits(incidents):
    edits = {(row["auditID"], row["time"]) for row in incidents.rows("edits")}

    for flags in [*(flags for flags, _ in FILTERS), ["--rule", "rbac-*"], ["--severity", "critical"]]:
        found = {(row["auditID"], row["stageTimestamp"]) for row in incidents.rows("events", *flags)}
        assert found & edits == {(row["auditID"], row["time"]) for row in incidents.rows("edits", *flags)} != set(), (
            flags
        )


@pytest.mark.parametrize("layout", [{"separators": (",", ":")}, {"separators": (",", ":"), "sort_keys": True}, {}])
def test_an_actors_events_are_found_however_they_are_laid_out(kubewitness, layout):
    decoy = {"first": 1, "user": {"username": "bob"}}
    events = [
        event(0, user={"username": "zoë"}),
        event(1, user={"username": "alice"}),
        event(2, user={"groups": [], "username": "alice"}),
        {"auditID": "3", "annotations": decoy} | event(3, user={"username": "alice"}),
        event(4, user={"username": "alice"}, requestURI="/{" + "x" * 3000),
        event(5, user={"username": "bob"}),
    ]
    kubewitness.run("ingest", "-", stdin="".join(json.dumps(each, **layout) + "\n" for each in events))

    assert [row["auditID"] for row in kubewitness.rows("events", "--actor", "alice", "--actor", "zoë")] == list("43210")


def test_events_come_back_as_they_were_given(kubewitness):
    typed = '{"kind":"Event","apiVersion":"audit.k8s.io/v1",'
    line = json.dumps(event(1, z=1.50, annotations={"b": "<\u00e9", "a": ""}), separators=(",", ":"))
    kubewitness.run("ingest", "-", stdin=line + "\n")

    assert kubewitness.run("events", "-o", "jsonl").stdout == typed + line[1:] + "\n"


def test_events_of_blocks_that_overlap_in_time_come_newest_first(kubewitness):
    numbers = list(range(900))
    random.Random(1).shuffle(numbers)
    for part in range(3):
        kubewitness.run("ingest", "-", stdin=as_lines(event(number, pad="x" * 4000) for number in numbers[part::3]))

    newest_first = [str(number) for number in reversed(range(900))]
    assert [row["auditID"] for row in kubewitness.rows("events")] == newest_first
    assert [row["auditID"] for row in all_pages(kubewitness, "events", "--limit", "250")] == newest_first


def test_more_overlap_than_fits_in_memory_takes_further_passes(kubewitness):
    numbers = list(range(400))
    random.Random(2).shuffle(numbers)
    kubewitness.run("ingest", "-", stdin=as_lines(event(number, pad="x" * 250_000) for number in numbers))

    rows = csv.DictReader(io.StringIO(kubewitness.run("events", "--limit", "0", "-o", "csv").stdout))

    assert [int(row["auditID"]) for row in rows] == sorted(numbers, reverse=True)


@pytest.mark.parametrize("what", LISTS)
def test_every_format_gives_the_same_items(incidents, what):
    def output(form):
        return incidents.run(what, "--limit", "7", "-o", form).stdout

    items = [json.loads(line) for line in output("jsonl").splitlines()]

    assert len(items) == 7
    assert json.loads(output("json"))["items"] == yaml.safe_load(output("yaml"))["items"] == items
    key = "name" if what == "actors" else "auditID"
    assert [row[key] for row in csv.DictReader(io.StringIO(output("csv")))] == [item[key] for item in items]
    assert len(output("table").splitlines()) == len(output("wide").splitlines()) == 8
    assert "cut after 7" in incidents.run(what, "--limit", "7").stderr
    assert "cut" not in incidents.run(what, "--limit", "0").stderr
    assert page(incidents, what, "--cluster", "other")["items"] == []


@pytest.mark.parametrize(("what", "size"), [("violations", 9), ("edits", 150), ("events", 400), ("actors", 5)])
def test_pages_add_up_to_the_whole_list(incidents, what, size):
    assert all_pages(incidents, what, "--limit", str(size)) == incidents.rows(what)


@pytest.mark.parametrize("what", ["violations", "edits", "events"])
def test_a_page_is_not_shifted_by_what_arrives_meanwhile(kubewitness, what):
    kubewitness.run("ingest", "-", stdin=as_lines(hardware_reset(0) + hardware_reset(2) + hardware_reset(4)))
    before, first = kubewitness.rows(what), page(kubewitness, what, "--limit", "2")

    kubewitness.run("ingest", "-", stdin=as_lines(hardware_reset(6)))

    assert first["items"] + kubewitness.rows(what, "--continue", first["metadata"]["continue"]) == before


def test_where_and_count_by_see_the_raw_event(incidents):
    events = read_events()
    refused = [each for each in events if each.get("responseStatus", {}).get("code") == 403]
    users = Counter(each["user"]["username"] for each in events)

    for expression in ("event.responseStatus.code == 403", "responseStatus.code == 403", "code == 403 && origin != ''"):
        assert len(incidents.rows("events", "--where", expression)) == len(refused) > 0
    counts = incidents.rows("events", "--count-by", "user")
    assert {row["value"]: row["count"] for row in counts} == users
    assert [row["count"] for row in counts] == sorted(users.values(), reverse=True)
    by_actor = Counter(row["actor"]["name"] for row in incidents.rows("edits"))
    assert {row["value"]: row["count"] for row in incidents.rows("edits", "--count-by", "actor")} == by_actor
    for field in ("object", "namespace", "day", "client"):
        assert None not in [row["value"] for row in incidents.rows("edits", "--count-by", field)]


def test_what_could_not_be_looked_at_is_said(incidents):
    blind = ("-n", "metadata-only")

    assert page(incidents, "violations", *blind)["metadata"]["notEvaluated"]["count"] > 0
    assert "could not be evaluated" in incidents.run("violations", *blind).stderr
    assert "could not be evaluated" not in incidents.run("violations", "-n", "no-such").stderr
    assert "not shown in the log" in incidents.run("edits", *blind).stdout
    assert "could not be searched" in incidents.run("edits", *blind, "--path", "/spec").stderr
    assert "gave no answer" in incidents.run("edits", *blind, "--where", "size(changes) > 0").stderr
    assert "did you mean 'rbac-self-grant'" in incidents.run("violations", "--rule", "rbac-selfgrant").stderr
    assert "after a gap" in incidents.run("edits", "--name", "node-8").stdout


def test_fail_on_looks_past_the_limit(incidents):
    assert page(incidents, "violations", "--limit", "1")["items"][0]["severity"] != "critical"

    incidents.run("violations", "--limit", "1", "--fail-on", "critical", exit_code=1)
    incidents.run("violations", "--rule", "controller-owned-edit", "--fail-on", "medium", exit_code=1)
    incidents.run("violations", "--rule", "controller-owned-edit", "--fail-on", "high", exit_code=0)
    assert {row["severity"] for row in incidents.rows("violations", "--min-severity", "high")} == {"high", "critical"}


@pytest.mark.parametrize("what", ["violations", "edits", "events"])
def test_watch_prints_each_item_once_even_one_that_is_late(kubewitness, what):
    kubewitness.run("ingest", "-", stdin=as_lines(hardware_reset(10)))
    watch = kubewitness.start(what, "-w", "-o", "jsonl")

    def printed():
        return sorted(watch.output().splitlines())

    for number in (20, 0, None):
        expected = sorted(kubewitness.run(what, "-o", "jsonl").stdout.splitlines())
        watch.wait_until(lambda: len(printed()) >= len(expected), "the new items")  # noqa: B023
        assert printed() == expected
        if number is not None:
            kubewitness.run("ingest", "-", stdin=as_lines(hardware_reset(number)))


@pytest.mark.sanitize
def test_hostile_text_stays_text(kubewitness):
    simulation = Simulation()
    attacker = person(HOSTILE, agent=HOSTILE)
    simulation.write(attacker, "create", "n", {"spec": {"metadata": {"state": "in_use"}}})
    last = simulation.write(attacker, "patch", "n", {"spec": {"metadata": {"state": HOSTILE}, HOSTILE: HOSTILE}})
    last["auditID"] = HOSTILE
    simulation.write(attacker, "create", HOSTILE)
    kubewitness.run("ingest", "-", stdin=as_lines(simulation.events))
    tables = [*([what] for what in LISTS), ["history", "hardware/n"], ["blame", "hardware/n"]]
    tables.append(["edits", "--count-by", "actor"])
    commands = [*tables, ["explain", HOSTILE], ["actors", HOSTILE]]

    for command in commands:
        for form in ("table", "wide", "json", "jsonl", "yaml"):
            shown = on_a_terminal(kubewitness, *command, "-o", form)
            assert "calc" in shown and "error" not in shown, (command, form)
            assert all(letter.isprintable() or letter == "\n" for letter in shown), (command, form)
    for command in tables:
        cells = [cell for row in csv.reader(io.StringIO(kubewitness.run(*command, "-o", "csv").stdout)) for cell in row]
        assert any(cell.startswith("'=cmd") for cell in cells), command
        assert all(cell.isprintable() and not cell.startswith(("=", "+", "-", "@")) for cell in cells), command
    assert kubewitness.rows("edits", "--actor", HOSTILE)[0]["actor"]["name"] == HOSTILE


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["edits", "--since", "yesterday"], "not a time"),
        (["edits", "--since", "1h", "--until", "2h"], "later than"),
        (["edits", "--origin", "human"], "manual"),
        (["edits", "--verb", "remove"], "delete"),
        (["edits", "--path", "spec.replicas"], "JSON Pointer"),
        (["edits", "--where", "orgin == 'manual'"], "did you mean 'origin'"),
        (["events", "--where", "verb"], "not true or false"),
        (["events", "--limit", "-1"], "whole number"),
        (["events", "--continue", "made-up"], "not a token"),
        (["events", "--timeout", "1us"], "time limit"),
        (["violations", "-o", "xml"], "jsonl"),
        (["violations", "--db", "absent.db"], "no database"),
        (["history", "web"], "RESOURCE/NAME"),
    ],
)
def test_a_bad_question_gets_one_line(kubewitness, arguments, cause):
    kubewitness.run("ingest", "-", stdin=as_lines(hardware_reset(0)))

    done = kubewitness.run(*arguments, exit_code=2)

    assert done.stdout == "" and len(done.stderr.splitlines()) == 1
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("kubewitness vio", ["violations"]),
        ("kubewitness rules te", ["test"]),
        ("kubewitness edits --or", ["--origin"]),
        ("kubewitness edits -n shop --origin ", ["automation", "controller", "manual"]),
        ("kubewitness history deploy/web -o js", ["json", "jsonl"]),
        ("kubewitness completion ", ["bash", "fish", "zsh"]),
        ("kubewitness ingest --db ", []),
    ],
)
def test_bash_completes_commands_flags_and_choices(kubewitness, line, offered):
    script = kubewitness.run("completion", "bash").stdout
    script += 'COMP_LINE=$2 COMP_POINT=${#2}; _kubewitness "$1"; echo "${COMPREPLY[@]}"'

    done = subprocess.run(["bash", "-c", script, "-", kubewitness.binary, line], capture_output=True, text=True)

    assert done.stdout.split() == offered
