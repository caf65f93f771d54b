import json
import re

from scripts import rule_catalogue
from tests.support import ROOT
from tests.support.incidents import INCIDENT_LOG

MANUAL = (ROOT / "docs/writing-rules.md").read_text()


def example(name):
    """The manual's YAML block whose first line is the comment `name`."""
    return re.search(rf"```yaml\n(# {re.escape(name)}\n.*?)```", MANUAL, re.DOTALL)[1]


def test_the_catalogue_is_current(binary):
    assert rule_catalogue.CATALOGUE.read_text() == rule_catalogue.render(binary), "python3 -m scripts.rule_catalogue"


def test_the_manuals_rule_passes_its_tests_and_fires(kubewitness):
    (kubewitness.dir / "shop.yaml").write_text(example("shop.yaml"))

    assert "1 added" in kubewitness.run("rules", "check", "shop.yaml").stdout
    assert kubewitness.run("rules", "test", "shop.yaml").stdout == "1 rules, 2 cases, 0 failed\n"
    kubewitness.run("ingest", "--rules", "shop.yaml", INCIDENT_LOG)
    [violation] = kubewitness.rows("violations", "--rule", "scaled-by-hand")
    assert violation["message"] == "developer@example.com scaled it from 2 to 5"


def test_the_manuals_configuration_changes_the_built_in_rules(kubewitness):
    (kubewitness.dir / "shop.yaml").write_text(example("shop.yaml"))
    (kubewitness.dir / "config.yaml").write_text(example("config.yaml"))

    listed = json.loads(kubewitness.run("rules", "list", "--config", "config.yaml", "-o", "json").stdout)["items"]
    rules = {rule["id"]: rule for rule in listed}

    assert not rules["secret-read"]["enabled"]
    assert rules["unapproved-image"]["enabled"]
    assert rules["unapproved-image"]["params"]["approvedImages"] == ["registry.example.com/*"]
    assert rules["controller-owned-edit"]["severity"] == "high"
    assert rules["scaled-by-hand"]["source"] == "shop.yaml"


def test_a_failing_case_exits_with_1(kubewitness):
    (kubewitness.dir / "shop.yaml").write_text(example("shop.yaml").replace("maxReplicas: 4", "maxReplicas: 40"))

    assert "FAIL scaled-by-hand: " in kubewitness.run("rules", "test", "shop.yaml", exit_code=1).stdout


def test_a_broken_rule_stops_ingest_with_its_place(kubewitness):
    (kubewitness.dir / "shop.yaml").write_text(example("shop.yaml").replace("params.maxReplicas", "params.maxReplica"))

    error = kubewitness.run("ingest", "--rules", "shop.yaml", INCIDENT_LOG, exit_code=2).stderr

    assert re.fullmatch(r"error: shop\.yaml:\d+:\d+: .*did you mean 'maxReplicas'\?\n", error)
    assert not kubewitness.db.exists()


def test_the_security_page_names_only_real_rules(kubewitness):
    listed = json.loads(kubewitness.run("rules", "list", "-o", "json").stdout)["items"]
    page = (ROOT / "docs/security-rules.md").read_text()
    named = set(re.findall(r"`([a-z]+(?:-[a-z]+)+)`", "".join(re.findall(r"^\|.*", page, re.MULTILINE))))

    assert named
    assert named <= {rule["id"] for rule in listed}
