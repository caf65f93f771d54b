"""Writes docs/rule-catalogue.md from the built-in rules: python3 -m scripts.rule_catalogue"""

import json
import subprocess
from itertools import groupby
from pathlib import Path

from tests.support import ROOT, Json

CATALOGUE = ROOT / "docs/rule-catalogue.md"
INTRODUCTION = """# Rule catalogue

<!-- Made by `python3 -m scripts.rule_catalogue` from analyzers/rules/packs. -->

The {count} built-in rules, by pack. [Writing rules](writing-rules.md) tells how to switch one off, re-grade it, except
something from it or set a pack's params. [Security rules](security-rules.md) maps Falco's rules to these.
A rule marked *bodies* cannot judge what is logged at `Metadata` level. A rule marked *off* has to be enabled.
"""


def cell(text: str) -> str:
    return text.replace("*", r"\*").replace("|", r"\|")


def row(rule: Json) -> str:
    marks = [mark for mark, applies in (("*bodies*", rule["needsBodies"]), ("*off*", not rule["enabled"])) if applies]
    cells = [
        f"`{rule['id']}`",
        ", ".join([rule["severity"], *marks]),
        cell(rule["description"]),
        cell(rule["advice"]),
        ", ".join(rule["attack"] + rule["controls"]),
    ]
    return f"| {' | '.join(cells)} |"


def section(pack: str, rules: list[Json]) -> str:
    lines = [f"## {pack}", "", rules[0]["packDescription"], ""]
    lines += ["| Rule | Severity | Fires when | What to do | ATT&CK, controls |", "|---|---|---|---|---|"]
    lines += map(row, rules)
    if params := rules[0]["params"]:
        lines += ["", "| Param | Default |", "|---|---|"]
        lines += [f"| `{name}` | `{json.dumps(value)}` |" for name, value in params.items()]
    return "\n".join(lines) + "\n"


def render(binary: Path) -> str:
    listed = subprocess.run([binary, "rules", "list", "-o", "jsonl"], check=True, capture_output=True).stdout
    rules = [json.loads(line) for line in listed.splitlines()]
    sections = [section(pack, list(members)) for pack, members in groupby(rules, lambda rule: rule["pack"])]
    return "\n".join([INTRODUCTION.format(count=len(rules)), *sections])


if __name__ == "__main__":
    CATALOGUE.write_text(render(ROOT / "build/kubewitness"))
