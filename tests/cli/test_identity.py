"""Who is named for a write."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.simulation import CAPT, KUBECTL, MANAGER, Client, Simulation, account, as_lines, person

ALICE, BOB = person("alice"), person("bob")
RUNNER = "system:serviceaccount:ci:runner"


def client(user, agent, impersonates=None, **extra):
    user = {"username": user, "extra": {key: [value] for key, value in extra.items()}}
    return Client(user, agent, "", "", impersonates)


def verdict(kubewitness, simulation, writer, *flags):
    """The origin and actor of a write, with the events arriving last first, one process each."""
    simulation.write(writer, "create", "node")
    for event in reversed(simulation.events):
        kubewitness.run("ingest", *flags, "-", stdin=as_lines([event]))
    (edit,) = kubewitness.rows("edits")
    return edit["origin"], edit["actor"]["name"], edit["actor"]["confidence"]


ROLE = "arn:aws:sts::111122223333:assumed-role/Admins/"


@pytest.mark.parametrize(
    ("writer", "origin", "name", "confidence"),
    [
        (client("system:admin", KUBECTL), "manual", "system:admin", "proven"),
        (client("alice", MANAGER), "manual", "alice", "proven"),
        (client("alice", "clusterctl/v1.9.0"), "automation", "alice", "claimed"),
        (client("alice", "clusterctl/v1.9.0", CAPT), "manual", "alice", "proven"),
        (client("system:kube-scheduler", "kube-scheduler/v1.34.3"), "controller", "system:kube-scheduler", "proven"),
        (client("system:node:a", "curl/8.5.0"), "manual", "system:node:a", "claimed"),
        (client("aksService", KUBECTL), "controller", "aksService", "proven"),
        (client("eks:addon-manager", KUBECTL), "controller", "eks:addon-manager", "proven"),
        (client("ci@p.iam.gserviceaccount.com", KUBECTL), "automation", "ci@p.iam.gserviceaccount.com", "proven"),
        (client(RUNNER, "Helm/3.16.0"), "automation", RUNNER, "proven"),
        (client(RUNNER, "HashiCorp/1.0 Terraform/1.9.0"), "automation", RUNNER, "proven"),
        (client(RUNNER, "helm-controller/v0.0.0", CAPT), "controller", RUNNER, "proven"),
        (client(RUNNER, "k9s/v0.32.0"), "manual", RUNNER, "claimed"),
        (client(RUNNER, KUBECTL, "alice"), "manual", "alice", "inferred"),
        (client("admin", KUBECTL, arn=ROLE + "a@x.io", sessionName="a@x.io"), "manual", "a@x.io", "inferred"),
        (
            client("admin", KUBECTL, arn=ROLE + "EKSGetTokenAuth", sessionName="EKSGetTokenAuth"),
            "manual",
            "admin",
            "proven",
        ),
    ],
)
def test_credential_and_client(kubewitness, writer, origin, name, confidence):
    assert verdict(kubewitness, Simulation(), writer) == (origin, name, confidence)


def test_a_token_is_followed_back_through_a_shell_and_another_token(kubewitness):
    simulation = Simulation()
    writer = simulation.mint(simulation.mint(simulation.shell(ALICE), RUNNER))
    assert verdict(kubewitness, simulation, writer) == ("manual", "alice", "inferred")
    assert kubewitness.rows("edits")[0]["actor"]["basis"] == [event["auditID"] for event in simulation.events[:3]]


def test_a_token_that_a_kubelet_minted_is_the_pods_own(kubewitness):
    simulation = Simulation()
    writer = simulation.mint(client("system:node:a", "kubelet/v1.34.3"))
    assert verdict(kubewitness, simulation, writer) == ("controller", CAPT, "proven")


def test_a_shell_reaches_an_hour(kubewitness):
    simulation = Simulation()
    writer = simulation.shell(ALICE)
    simulation.clock += timedelta(hours=1)
    assert verdict(kubewitness, simulation, writer) == ("automation", CAPT, "proven")


def test_a_refused_shell_is_none(kubewitness):
    simulation = Simulation()
    assert verdict(kubewitness, simulation, simulation.shell(ALICE, code=403)) == ("automation", CAPT, "proven")


def test_a_shell_is_only_evidence_against_the_pods_own_program(kubewitness):
    simulation = Simulation()
    writer = replace(simulation.shell(ALICE), agent=MANAGER)
    assert verdict(kubewitness, simulation, writer) == ("controller", CAPT, "proven")
    assert "alice opened a shell" in kubewitness.rows("edits")[0]["actor"]["evidence"][-1]


def test_neither_of_two_people_with_shells_is_named(kubewitness):
    simulation = Simulation()
    simulation.shell(ALICE, "pod")
    assert verdict(kubewitness, simulation, simulation.shell(BOB, "pod")) == ("manual", CAPT, "inferred")


def test_a_pod_that_opens_a_shell_in_itself_names_nobody(kubewitness):
    simulation = Simulation()
    itself = Client(account(CAPT, "pod", "pod"), KUBECTL, "", "")
    for _ in range(12):
        simulation.shell(itself, "pod")
    assert verdict(kubewitness, simulation, itself) == ("automation", CAPT, "proven")


def test_the_configuration_declares_automation(kubewitness):
    config = kubewitness.dir / "config.yaml"
    config.write_text(json.dumps({"identities": {"automationTokens": [CAPT]}}))
    simulation = Simulation()
    assert verdict(kubewitness, simulation, simulation.mint(ALICE), "--config", config) == (
        "automation",
        CAPT,
        "proven",
    )

    config.write_text(json.dumps({"identities": {"automation": ["alice"]}}))
    kubewitness.run("reanalyze", "--config", config)
    (edit,) = kubewitness.rows("edits")
    assert (edit["origin"], edit["actor"]["name"]) == ("automation", "alice")
