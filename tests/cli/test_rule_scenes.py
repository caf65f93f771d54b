"""The built-in rules on what a real apiserver logged."""

import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import scenes
from tests.support.incidents import read_events, score

LOG = Path(f"{scenes.SCENES}.jsonl.zst")


def test_the_incident_log_scores_in_full(incidents):
    result = score(incidents)

    assert result.misses == []
    assert result.right == result.steps == 85


def test_each_rule_fires_on_its_request_and_not_on_the_twin(kubewitness):
    scenes.ingest(kubewitness, LOG)

    assert scenes.misses(kubewitness) == []


def test_the_recording_has_both_for_every_rule(kubewitness):
    ids = {json.loads(line)["id"] for line in kubewitness.run("rules", "list", "-o", "jsonl").stdout.splitlines()}
    steps = scenes.read_steps()

    assert {rule.partition("=")[0] for step in steps for rule in step["fires"]} == ids
    assert {rule for step in steps for rule in step["quiet"]} == ids


def test_the_order_of_arrival_does_not_matter(kubewitness):
    def violations():
        return sorted((row["id"], row["severity"], row["message"]) for row in kubewitness.rows("violations"))

    scenes.ingest(kubewitness, LOG)
    in_order = violations()
    for path in kubewitness.dir.glob("kubewitness.db*"):
        if path.suffix != ".key":
            path.unlink()

    events = read_events(LOG)
    random.Random(1).shuffle(events)
    for part in range(5):
        log = kubewitness.dir / f"part-{part}.jsonl"
        log.write_text("".join(json.dumps(event) + "\n" for event in events[part::5]))
        scenes.ingest(kubewitness, log)

    assert violations() == in_order


def ingest_changed(kubewitness, events):
    (kubewitness.dir / "changed.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    scenes.ingest(kubewitness, kubewitness.dir / "changed.jsonl")


def test_a_fault_from_before_the_log_is_info_once(kubewitness):
    events = read_events(LOG)
    added = next(i for i, event in enumerate(events) if "nodeSelecter" in json.dumps(event))
    ingest_changed(kubewitness, events[added + 1 :])

    assert [row["severity"] for row in kubewitness.rows("violations", "--rule", "eck-unknown-field")] == ["info"]


@pytest.mark.parametrize("left_out", [[], ["responseObject"], ["requestObject", "responseObject"]])
def test_no_rule_fails_at_any_audit_level(kubewitness, left_out):
    events = read_events(LOG) + read_events()
    ingest_changed(kubewitness, [{key: event[key] for key in event if key not in left_out} for event in events])

    with closing(sqlite3.connect(kubewitness.db)) as db:
        skipped = db.execute("SELECT DISTINCT rule, reason, error FROM unevaluated").fetchall()
    assert skipped
    assert [row for row in skipped if row[2]] == []
