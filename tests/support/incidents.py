"""Scores a database against a recording in which what each edit is was known by construction."""

import json
from collections import defaultdict
from collections.abc import Iterator
from compression import zstd
from dataclasses import dataclass
from pathlib import Path

from tests.support import DATA, Json
from tests.support.product import Kubewitness

INCIDENT_LOG = DATA / "incidents.jsonl.zst"
INCIDENT_STEPS = DATA / "incidents.expected.jsonl"

# These must fire where expected and nowhere else. Other rules are checked only where a step names them.
EXACT = ("tinkerbell-", "eksa-", "compliance-remediation-", "eck-", "capi-", "unknown-field-dropped", "rbac-self-grant")
BUILT_IN = ("system:apiserver", "system:kube-", "system:serviceaccount:kube-system:")


@dataclass(frozen=True)
class Score:
    right: int
    steps: int
    misses: list[str]  # false alarms included; empty for a full score


def read_log(log: Path) -> bytes:
    return zstd.decompress(log.read_bytes()) if log.suffix == ".zst" else log.read_bytes()


def read_events(log: Path = INCIDENT_LOG) -> list[Json]:
    """The lines of a JSON lines file, plain or zstd."""
    return [json.loads(line) for line in read_log(log).splitlines()]


def score(kubewitness: Kubewitness, expected: Path = INCIDENT_STEPS, rules: tuple[str, ...] = ("",)) -> Score:
    """Scores `kubewitness.db` as it is. `rules` are the id prefixes that count."""
    steps = read_events(expected)
    edits, violations = (_by_audit_id(kubewitness.rows(what)) for what in ("edits", "violations"))
    right, misses = 0, []
    for step in steps:
        audit_id = step["auditID"]
        found = [*_edit_misses(step, edits[audit_id]), *_rule_misses(step, violations.pop(audit_id, []), rules)]
        right += not found
        misses += [f"{audit_id} {step['what']}: {miss}" for miss in found]
    for audit_id, unexpected in violations.items():
        misses += [f"{audit_id}: {miss}" for miss in _rule_misses({}, unexpected, rules)]
    misses += [
        f"{edit['auditID']}: {edit['actor']['name']} is called {edit['origin']}"
        for rows in edits.values()
        for edit in rows
        if edit["actor"] and edit["actor"]["name"].startswith(BUILT_IN) and edit["origin"] != "controller"
    ]
    return Score(right, len(steps), misses)


def _by_audit_id(rows: list[Json]) -> dict[str, list[Json]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["auditID"]].append(row)
    return groups


def _edit_misses(step: Json, edits: list[Json]) -> Iterator[str]:
    if len(edits) != 1:
        yield f"{len(edits)} edits, expected 1"
        return
    edit = edits[0]
    found = {
        "origin": edit["origin"],
        "outcome": edit["outcome"],
        "actor": (edit["actor"] or {}).get("name"),
        "name": edit["object"].get("name"),
    }
    for key, value in found.items():
        if step.get(key, value) != value:
            yield f"{key} is {value!r}, expected {step[key]!r}"
    changes = [[change["path"], change.get("old"), change.get("new")] for change in edit.get("changes") or []]
    if "change" in step and step["change"] not in changes:
        yield f"changes lack {step['change']}"


def _rule_misses(step: Json, violations: list[Json], rules: tuple[str, ...]) -> Iterator[str]:
    for key, blamed in (("rules", True), ("unattributed", False)):
        fired = {v["rule"] for v in violations if v["severity"] != "info" and bool(v["actor"]) == blamed}
        wanted, note = set(step.get(key, ())), "" if blamed else " (with no actor)"
        unwanted = {rule for rule in fired - wanted if rule.startswith(EXACT) or rule in step.get("never", ())}
        yield from (f"{rule} did not fire{note}" for rule in sorted(wanted - fired) if rule.startswith(rules))
        yield from (f"{rule} fired wrongly{note}" for rule in sorted(unwanted) if rule.startswith(rules))
