"""The built-in rules against today's apiserver."""

from pathlib import Path

from scripts import pod_template_schema
from tests.recording import record
from tests.support import scenes
from tests.support.incidents import EXACT


def test_a_fresh_recording_gives_the_expected_violations(kubewitness, shared, tmp_path_factory):
    work = tmp_path_factory.mktemp("scenes")
    record(work, shared / "data/crds", work / "scenes")

    scenes.ingest(kubewitness, Path(f"{work}/scenes.jsonl.zst"))

    assert scenes.misses(kubewitness, work / "scenes") == []


def test_the_pod_template_schema_is_current(control_plane):
    assert pod_template_schema.SCHEMA.read_text() == pod_template_schema.render(control_plane)


def test_ordinary_traffic_is_quiet(kubewitness, shared):
    kubewitness.run("ingest", shared / "data/busy.jsonl.zst")
    violations = kubewitness.rows("violations")

    assert {row["origin"] for row in violations} >= {"manual"}
    assert [row for row in violations if row["rule"].startswith(EXACT)] == []
    assert [row for row in violations if row["origin"] != "manual" and row["severity"] not in ("info", "low")] == []
