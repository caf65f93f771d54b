"""Seeded comparisons of the whole pipeline with the naive model in tests/support/simulation.py."""

import json
import random

import pytest

from tests.support.simulation import Simulation, as_lines, leaves


def simulated(seed, jitter=0):
    simulation = Simulation(random.Random(seed), jitter)
    simulation.act_at_random(300)
    return simulation


def ingest_in_disorder(kubewitness, events, rng, db):
    """Shuffled, a third of them twice, by a new process for each batch."""
    events = events + rng.sample(events, len(events) // 3)
    rng.shuffle(events)
    while events:
        size = rng.randint(1, 80)
        kubewitness.run("ingest", "--db", db, "-", stdin=as_lines(events[:size]))
        del events[:size]


def results(kubewitness, db):
    return {
        what: sorted(json.dumps(row, sort_keys=True) for row in kubewitness.rows(what, "--db", db))
        for what in ("events", "edits", "violations")
    }


def changes_of(record):
    return {change["path"]: (change.get("old"), change.get("new")) for change in record["changes"] or []}


@pytest.mark.parametrize("seed", range(4))
def test_edits_are_what_the_model_did(kubewitness, seed):
    simulation = simulated(seed)
    ingest_in_disorder(kubewitness, simulation.events, random.Random(seed), "kubewitness.db")
    edits = kubewitness.rows("edits")
    found = {
        edit["auditID"]: {
            "actor": edit["actor"]["name"],
            "origin": edit["origin"],
            "outcome": edit["outcome"],
            "changes": changes_of(edit),
        }
        for edit in edits
    }
    assert found == simulation.truth
    assert not [edit for edit in edits if "gap" in edit]


@pytest.mark.sanitize
@pytest.mark.parametrize("seed", range(4, 8))
def test_order_and_repetition_change_nothing(kubewitness, seed):
    rng = random.Random(seed)
    events = [event for event in simulated(seed, jitter=4).events if rng.random() > 0.05]
    kubewitness.run("ingest", "--db", "ordered.db", "-", stdin=as_lines(events))
    ingest_in_disorder(kubewitness, events, rng, "shuffled.db")
    ordered = results(kubewitness, "ordered.db")
    assert len(ordered["violations"]) > 20
    assert results(kubewitness, "shuffled.db") == ordered
    kubewitness.run("reanalyze", "--db", "shuffled.db")
    assert results(kubewitness, "shuffled.db") == ordered


@pytest.mark.parametrize("seed", range(8, 14))
def test_nobody_is_blamed_for_a_field_that_a_lost_write_changed(kubewitness, seed):
    simulation, rng = simulated(seed), random.Random(seed)
    lost = {audit_id for audit_id in simulation.truth if rng.random() < 0.2}
    kept = {event["auditID"]: event for event in simulation.events if event["auditID"] not in lost}
    kubewitness.run("ingest", "-", stdin=as_lines(kept.values()))
    edits = [edit for edit in kubewitness.rows("edits") if edit["outcome"] == "applied" and edit["verb"] != "delete"]
    assert [edit for edit in edits if edit.get("gap", {}).get("changes")]
    for edit in edits:
        # A patch may repeat a value, and without managedFields nothing shows that it was there already.
        asked = simulation.truth[edit["auditID"]]["changes"].keys() | patched_paths(kept[edit["auditID"]])
        assert changes_of(edit).keys() <= asked, edit


def patched_paths(event):
    return dict(leaves(event["requestObject"])).keys() if event["verb"] == "patch" else set()
