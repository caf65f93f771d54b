"""reanalyze, prune, backup, and the database's format."""

import json
import sqlite3
from compression import zstd
from contextlib import closing
from datetime import timedelta

from tests.support import DATA
from tests.support.incidents import INCIDENT_LOG
from tests.support.simulation import Simulation, as_lines, person

IN_USE, RESET = ({"spec": {"metadata": {"state": state}}} for state in ("in_use", "provisioning"))
RULE = "tinkerbell-hardware-in-use"


def count(db, table):
    with closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as connection:
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_ingesting_twice_stores_nothing_twice(incidents):
    assert "1568 duplicates" in incidents.run("ingest", INCIDENT_LOG).stderr
    assert len(incidents.rows("events")) == 1568


def test_sqlite_reads_the_violations(incidents):
    assert count(incidents.db, "violations") == len(incidents.rows("violations")) > 0


def test_reanalysis_journals_only_what_differs(incidents):
    before, entries = incidents.rows("violations"), count(incidents.db, "journal")
    incidents.run("reanalyze")
    assert (incidents.rows("violations"), count(incidents.db, "journal")) == (before, entries)

    (incidents.dir / "config.yaml").write_text(json.dumps({"rules": {"disable": [RULE]}}))
    incidents.run("reanalyze", "--config", "config.yaml")
    assert incidents.rows("violations", "--rule", RULE) == []
    assert count(incidents.db, "journal") == entries + sum(violation["rule"] == RULE for violation in before)

    incidents.run("reanalyze")
    assert incidents.rows("violations") == before


def test_pruning_keeps_violations_last_states_and_tokens(kubewitness):
    simulation = Simulation()
    for name in ("reset-early", "reset-late", "untouched"):
        simulation.write(person("alice"), "create", name, IN_USE)
    simulation.write(person("alice"), "patch", "reset-early", RESET)
    borrowed = simulation.mint(person("bob"))
    kubewitness.run("ingest", "-", stdin=as_lines(simulation.events))
    simulation.clock += timedelta(days=10)
    kubewitness.run("ingest", "-", stdin=as_lines([simulation.write(person("carol"), "patch", "reset-late", RESET)]))
    violations = kubewitness.rows("violations", "--rule", RULE)

    assert "5 events" in kubewitness.run("prune", "--before", "2027-01-05").stderr
    kubewitness.run("reanalyze")
    assert len(kubewitness.rows("events")) == 1
    assert [edit["changes"][0]["old"] for edit in kubewitness.rows("edits")] == ["in_use"]
    assert kubewitness.rows("violations", "--rule", RULE) == violations

    kubewitness.run("prune", "--before", "2027-02-01")
    kubewitness.run("ingest", "-", stdin=as_lines([simulation.write(borrowed, "patch", "untouched", RESET)]))
    assert [found["actor"]["name"] for found in kubewitness.rows("violations", "--rule", RULE)] == [
        "bob",
        "carol",
        "alice",
    ]
    kubewitness.run("verify")


def test_pruning_by_size_shrinks_the_file(kubewitness):
    kubewitness.run("ingest", DATA / "busy.jsonl.zst")
    assert kubewitness.db.stat().st_size > 6e6
    kubewitness.run("prune", "--max-size", "6MB")
    assert 4e6 < kubewitness.db.stat().st_size < 6e6
    assert kubewitness.rows("edits", "--resource", "nodes")
    kubewitness.run("verify")


def test_a_backup_is_whole_and_private_and_replaces_nothing(incidents):
    incidents.run("backup", "copy.db")
    assert incidents.rows("violations", "--db", "copy.db") == incidents.rows("violations")
    assert (incidents.dir / "copy.db").stat().st_mode & 0o077 == 0
    incidents.run("verify", "--db", "copy.db")
    assert "exists" in incidents.run("backup", "copy.db", exit_code=2).stderr


def test_a_running_serve_does_the_writing(incidents):
    incidents.serve()
    assert "another kubewitness process" in incidents.run("ingest", INCIDENT_LOG, exit_code=2).stderr
    incidents.run("backup", "copy.db")
    incidents.run("reanalyze")
    assert "1568 events" in incidents.run("prune", "--before", "2030-01-01").stderr


def test_format_1_opens_whole(kubewitness):
    """The fixture is the incident log as format 1 stored it. Never regenerate it."""
    kubewitness.db.write_bytes(zstd.decompress((DATA / "format-1.db.zst").read_bytes()))
    kubewitness.run("verify")
    kubewitness.run("ingest", "--db", "fresh.db", INCIDENT_LOG)
    for what, key in (("events", "stageTimestamp"), ("edits", "time")):
        stored, fresh = (kubewitness.rows(what, "--db", db) for db in (kubewitness.db, "fresh.db"))
        assert [(row["auditID"], row[key]) for row in stored] == [(row["auditID"], row[key]) for row in fresh]
    assert len(kubewitness.rows("violations", "--rule", RULE)) == 8
    assert len(kubewitness.rows("violations", "--triage", "acknowledged")) == 1


def test_a_newer_format_is_refused_untouched(incidents):
    with closing(sqlite3.connect(incidents.db)) as connection:
        connection.execute("PRAGMA user_version = 1000")
    before = incidents.db.read_bytes()
    for command in (["violations"], ["ingest", INCIDENT_LOG], ["reanalyze"]):
        assert "format 1000" in incidents.run(*command, exit_code=2).stderr
    assert incidents.db.read_bytes() == before
