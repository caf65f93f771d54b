"""Checks the rules against a recording that tests/recording made."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tests.support import DATA, Json
from tests.support.incidents import EXACT, read_events
from tests.support.product import Kubewitness

SCENES = DATA / "scenes"
# Turns on the rules that need to be told what is normal.
CONFIG = {
    "rules": {
        "enable": ["*"],
        "params": {
            "access": {
                "allowedUsers": ["*@example.com"],
                "blockedNetworks": ["127.0.0.2/32"],
                "trustedNetworks": ["127.0.0.1/32"],
            },
            "cluster": {"approvedNamespaces": ["team-*"], "knownNodes": ["worker-*"]},
            "workloads": {"approvedImages": ["registry.example.com/*"]},
        },
    }
}


def read_steps(stem: Path = SCENES) -> list[Json]:
    return read_events(Path(f"{stem}.expected.jsonl"))


def ingest(kubewitness: Kubewitness, log: Path) -> str:
    """The command's summary."""
    (kubewitness.dir / "config.yaml").write_text(json.dumps(CONFIG))
    done = kubewitness.run("ingest", "--config", "config.yaml", log)
    return done.stdout + done.stderr


def misses(kubewitness: Kubewitness, stem: Path = SCENES) -> list[str]:
    """Where the violations in `kubewitness.db` differ from what the recording's steps say."""
    events = read_events(Path(f"{stem}.jsonl.zst"))
    received = {event["auditID"]: event["requestReceivedTimestamp"] for event in events}
    left = kubewitness.rows("violations")
    found = []
    for step in read_steps(stem):
        own = [row for row in left if step["from"] < received[row["auditID"]] < step["to"]]
        left = [row for row in left if row not in own]
        found += [f"{step['what']}: {miss}" for miss in _step_misses(step, own)]
    return found + [f"between steps: {row['rule']}: {row['message']}" for row in left if row["rule"].startswith(EXACT)]


def _step_misses(step: Json, violations: list[Json]) -> Iterator[str]:
    by_rule = defaultdict(list)
    for violation in violations:
        by_rule[violation["rule"]].append(violation)
    for rule, _, severity in (wanted.partition("=") for wanted in step["fires"]):
        rows = by_rule.pop(rule, [])
        if (requests := len({row["auditID"] for row in rows})) != 1:
            yield f"{rule} fired on {requests} requests"
        yield from (f"{rule} has no actor" for row in rows if not row["actor"])
        yield from (f"{rule} is {row['severity']}" for row in rows if severity not in ("", row["severity"]))
    for rule, rows in by_rule.items():
        if rule in step["quiet"] or rule.startswith(EXACT):
            yield f"{rule} fired wrongly: {rows[0]['message']}"
