"""history, blame, show, explain and actors."""

import json
import random
from dataclasses import replace

import pytest
import yaml

from tests.support.incidents import INCIDENT_STEPS, read_events
from tests.support.simulation import CAPT, MANAGER, Client, Simulation, account, as_lines, leaves, person

FLUX = "system:serviceaccount:flux-system:kustomize-controller"
DEVELOPER, ONCALL = "developer@example.com", "oncall@example.com"
STATE, IMAGE = "/spec/metadata/state", "/spec/template/spec/containers/0/image"
WEB = ("deploy/web", "-n", "shop")
ALICE, BOB = person("alice"), person("bob")
CONTROLLER = Client(account(CAPT, "own"), MANAGER, CAPT, "controller")


def audit_id(what):
    (step,) = (step for step in read_events(INCIDENT_STEPS) if step["what"].startswith(what))
    return step["auditID"]


def items(kubewitness, *arguments):
    return json.loads(kubewitness.run(*arguments, "-o", "json").stdout)["items"]


def blame(kubewitness, *arguments):
    return {field["path"]: field for field in items(kubewitness, "blame", *arguments)}


def edit(kubewitness, what):
    (found,) = kubewitness.rows("edits", "--audit-id", audit_id(what))
    return found


def chain(kubewitness, what):
    (explanation,) = items(kubewitness, "explain", audit_id(what))
    return explanation["chain"]


def ingest(kubewitness, events):
    kubewitness.run("ingest", "-", stdin=as_lines(events))


@pytest.mark.sanitize
def test_the_next_writer_after_a_lost_event_is_not_blamed(incidents):
    node = ("hardware/node-8", "-n", "eksa-system")
    reset = [{"path": STATE, "old": "in_use", "new": "provisioning"}]

    fields = blame(incidents, *node)
    assert (fields[STATE]["actor"], fields[STATE]["unknown"]) == (None, "a write that the log missed")
    assert fields["/metadata/labels/rack"]["actor"]["name"] == ONCALL

    latest = items(incidents, "history", *node)[0]
    assert [change["path"] for change in latest["changes"]] == ["/metadata/labels/rack"]
    assert (latest["gap"]["actor"], latest["gap"]["changes"]) == (None, reset)
    assert "GAP" in incidents.run("history", *node).stdout

    search = ("edits", "--name", "node-8", "--path", STATE, "--from", "in_use")
    assert [(row["actor"], row["changes"]) for row in incidents.rows(*search)] == [(None, reset)]
    assert ONCALL not in incidents.run(*search).stdout
    assert incidents.rows(*search, "--actor", ONCALL) == []
    for what in ("edits", "events"):
        assert incidents.rows(what, "--name", "node-8", "--rule", "tinkerbell-*") == []

    missed, request = chain(incidents, "the reset never reached the log")[-2:]
    assert (missed["link"], missed["actor"]) == ("missed", None)
    assert "tinkerbell-hardware-in-use" in [violation["rule"] for violation in missed["violations"]]
    assert request["violations"] == []


@pytest.mark.sanitize
def test_a_persons_scale_is_not_the_deployment_controllers(incidents):
    scale = edit(incidents, "and scales it")
    later = incidents.rows("edits", "--resource", "deploy/status", "--name", "web", "-n", "shop")
    revert_time = edit(incidents, "Flux reverts both")["time"]
    status_update = next(row for row in later if scale["time"] < row["time"] < revert_time)

    replicas = blame(incidents, *WEB, "--at", status_update["time"])["/spec/replicas"]

    assert (replicas["value"], replicas["actor"]["name"], replicas["auditID"]) == (5, DEVELOPER, scale["auditID"])
    scaled = incidents.rows("edits", "-n", "shop", "--resource", "deploy", "--path", "/spec/replicas", "--to", "5")
    assert [row["auditID"] for row in scaled] == [scale["auditID"]]


@pytest.mark.sanitize
def test_fluxs_own_rollout_after_a_shell_is_not_the_persons(incidents):
    rollout, in_shell = audit_id("Flux itself carries on"), audit_id("a person opens a shell")

    image = blame(incidents, *WEB)[IMAGE]

    assert (image["actor"]["name"], image["origin"], image["auditID"]) == (FLUX, "controller", rollout)
    for what in ("edits", "events"):
        by_person = {row["auditID"] for row in incidents.rows(what, "--actor", DEVELOPER)}
        assert in_shell in by_person and rollout not in by_person
        assert {in_shell, rollout} <= {row["auditID"] for row in incidents.rows(what, "--actor", FLUX)}


def test_history_folds_status_churn_and_shows_reverts(incidents):
    history, everything = items(incidents, "history", *WEB), incidents.rows("history", *WEB, "--status")

    assert [item["actor"]["name"] for item in history] == [FLUX, FLUX, DEVELOPER, DEVELOPER, FLUX]
    assert len(everything) == len(history) + sum(item["folded"] for item in history) > 20
    assert [item.get("reverted", {}).get("paths") for item in history] == [
        None,
        None,
        ["/spec/replicas"],
        [IMAGE],
        None,
    ]
    assert "kustomize-controller reverted this 0.7 s later" in incidents.run("history", *WEB).stdout
    assert "\x1b" not in incidents.run("history", *WEB).stdout
    assert "\x1b[31m  - /spec/replicas: 2" in incidents.run("history", *WEB, "--color", "always").stdout


def test_history_and_blame_across_a_delete_and_a_re_create(kubewitness):
    simulation = Simulation()
    simulation.write(ALICE, "create", "n", {"spec": {"size": 1}})
    simulation.write(BOB, "patch", "n", {"spec": {"size": 2}}, "denied")
    deleted = simulation.write(ALICE, "delete", "n")
    ingest(kubewitness, simulation.events)
    last_state = kubewitness.run("show", "hardware", "n")
    assert yaml.safe_load(last_state.stdout)["spec"] == {"size": 1} and "was deleted" in last_state.stderr

    ingest(kubewitness, [simulation.write(BOB, "create", "n", {"spec": {"size": 1}})])

    kinds = [item["kind"] for item in items(kubewitness, "history", "Hardware/n")]
    assert kinds == ["re-created", "deleted", "attempt", "created"]
    assert blame(kubewitness, "hardware/n")["/spec/size"]["actor"]["name"] == "bob"
    assert (
        "did not exist" in kubewitness.run("show", "hardware/n", "--at", deleted["stageTimestamp"], exit_code=2).stderr
    )
    assert "not created until" in kubewitness.run("show", "hardware/n", "--at", "2020-01-01", exit_code=2).stderr


def test_a_missed_write_is_not_folded_away_with_the_status_update_that_shows_it(kubewitness):
    simulation = Simulation()
    simulation.write(ALICE, "create", "n", {"spec": {"size": 1}})
    for beat in range(40):
        if beat == 25:
            simulation.events.remove(simulation.write(BOB, "patch", "n", {"spec": {"size": 2}}))
        simulation.write(CONTROLLER, "patch", "n", {"status": {"beat": beat}})["objectRef"]["subresource"] = "status"
    ingest(kubewitness, simulation.events)

    revealing, created = items(kubewitness, "history", "hardware/n")

    assert revealing["gap"]["changes"] == [{"path": "/spec/size", "old": 1, "new": 2}]
    assert (revealing["folded"], created["folded"]) == (14, 25)
    assert blame(kubewitness, "hardware/n")["/spec/size"]["actor"] is None
    assert blame(kubewitness, "hardware/n", "--status")["/status/beat"]["actor"]["name"] == CAPT


def test_blame_follows_a_list_item_that_moves(kubewitness):
    simulation = Simulation()
    disk, new_disk = {"name": "a", "size": 1}, {"name": "b", "size": 1}
    simulation.write(ALICE, "create", "n", {"spec": {"disks": [disk]}})
    simulation.write(BOB, "update", "n", {"spec": {"disks": [new_disk, disk]}})
    ingest(kubewitness, simulation.events)

    fields = blame(kubewitness, "hardware/n")

    assert [fields[f"/spec/disks/{index}/size"]["actor"]["name"] for index in (0, 1)] == ["bob", "alice"]


@pytest.mark.parametrize("seed", range(3))
def test_blame_and_show_agree_with_a_naive_model(kubewitness, seed):
    simulation = Simulation(random.Random(seed))
    simulation.act_at_random(300)
    ingest(kubewitness, simulation.events)
    setters = {}
    for event in simulation.events:
        truth = simulation.truth.get(event["auditID"], {})
        if truth.get("outcome") == "applied":
            setters |= {(event["objectRef"]["name"], path): truth["actor"] for path in truth["changes"]}

    live = {name: stored for name, stored in simulation.objects.items() if stored}
    assert live
    for name, stored in live.items():
        expected = {path: value for path, value in leaves(stored) if path != "/metadata/uid"}
        shown = yaml.safe_load(kubewitness.run("show", f"hardware/{name}").stdout)
        assert dict(leaves(shown)) == expected
        blamed = {path: field["actor"]["name"] for path, field in blame(kubewitness, f"hardware/{name}").items()}
        assert blamed == {path: setters[name, path] for path in expected}


def test_show_gives_a_manifest_as_it_stood(incidents):
    at = edit(incidents, "and scales it")["time"]

    manifest = yaml.safe_load(incidents.run("show", *WEB, "--at", at).stdout)

    assert (manifest["apiVersion"], manifest["kind"], manifest["spec"]["replicas"]) == ("apps/v1", "Deployment", 5)
    assert manifest["spec"]["template"]["spec"]["containers"][0]["image"].endswith(":hotfix")
    assert set(manifest["metadata"]) == {"name", "namespace", "annotations"} and "status" not in manifest
    assert "status" in json.loads(incidents.run("show", *WEB, "--raw", "-o", "json").stdout)
    assert "no body" in incidents.run("show", "deploy/web", "-n", "metadata-only", exit_code=2).stderr
    secret = edit(incidents, "a Secret's body")["object"]
    assert "redacted" in incidents.run("show", "secret", secret["name"], "-n", secret["namespace"]).stderr


@pytest.mark.parametrize("name", ["deploy", "Deployment", "deployments", "deployments.apps", "deployment.v1.apps"])
def test_kubectls_spellings_name_the_same_object(incidents, name):
    metadata = json.loads(incidents.run("history", f"{name}/web", "-n", "shop", "-o", "json").stdout)["metadata"]

    assert metadata["object"] == {"group": "apps", "resource": "deployments", "namespace": "shop", "name": "web"}


def test_a_custom_resources_short_name_comes_from_its_definition(kubewitness):
    simulation = Simulation()
    names = {"plural": "hardware", "kind": "Hardware", "shortNames": ["hw"]}
    definition = {"metadata": {"name": "hardware.tinkerbell.org"}, "spec": {"group": "tinkerbell.org", "names": names}}
    ref = {"resource": "customresourcedefinitions", "apiGroup": "apiextensions.k8s.io", **definition["metadata"]}
    simulation.request(ALICE, "create", ref, 201, responseObject=definition | {"kind": "CustomResourceDefinition"})
    simulation.write(ALICE, "create", "n")
    ingest(kubewitness, simulation.events)

    assert [item["kind"] for item in items(kubewitness, "history", "hw/n")] == ["created"]


def test_an_ambiguous_or_misspelt_name_gets_the_choices(incidents):
    ambiguous = incidents.run("history", "deploy/web", exit_code=2).stderr

    assert "deployments.apps/web -n shop" in ambiguous and "deployments.apps/web -n metadata-only" in ambiguous
    assert "did you mean 'web'" in incidents.run("blame", "deploy/wbe", "-n", "shop", exit_code=2).stderr
    assert "-n shop" in incidents.run("show", "deploy/web", "-n", "shpo", exit_code=2).stderr


def test_explain_links_a_refusal_a_self_grant_and_the_retry(incidents):
    steps = ["RBAC refuses the reset", "the refused user grants themselves", "and resets the state with it"]

    links = chain(incidents, steps[-1])

    assert [link["link"] for link in links] == ["refused", "granted", "request"]
    assert [link["auditID"] for link in links] == [audit_id(step) for step in steps]
    (violation,) = incidents.rows("violations", "--audit-id", audit_id(steps[-1]), "--rule", "tinkerbell-*")
    assert "rbac-self-grant" in [earlier["rule"] for earlier in violation["earlierViolations"]]
    assert violation["advice"] and violation["description"]
    assert items(incidents, "explain", violation["id"])[0]["chain"] == links
    assert "granted themselves" in incidents.run("explain", violation["id"]).stdout


@pytest.mark.parametrize(
    ("step", "link", "subresource"),
    [("a person mints", "minted", "token"), ("a person opens a shell", "shell", "exec")],
)
def test_explain_links_a_borrowed_token_to_how_it_was_got(incidents, step, link, subresource):
    access, request = chain(incidents, step)[-2:]

    assert (access["link"], access["actor"]["name"]) == (link, request["actor"]["name"])
    assert incidents.rows("events", "--audit-id", access["auditID"])[0]["objectRef"]["subresource"] == subresource


def test_explain_keeps_apart_requests_that_share_an_audit_id(incidents):
    explanations = items(incidents, "explain", audit_id("a write reuses the audit ID"))

    assert sorted(each["request"]["verb"] for each in explanations) == ["get", "patch"]
    assert "no event" in incidents.run("explain", "unheard-of", exit_code=2).stderr


def test_an_actors_proven_deeds_are_kept_apart_from_inferred_ones(incidents):
    developer, flux = (json.loads(incidents.run("actors", name, "-o", "json").stdout) for name in (DEVELOPER, FLUX))

    assert [(way["via"], way["as"]) for way in developer["proven"]] == [("credential", DEVELOPER)]
    assert {(way["via"], way["as"]) for way in developer["inferred"]} == {("proxy", DEVELOPER), ("shell", FLUX)}
    assert developer["edits"] == len(incidents.rows("edits", "--actor", DEVELOPER))
    assert developer["events"] == len(incidents.rows("events", "--actor", DEVELOPER))
    assert "ClusterRoleBinding/developers" in [each["grantedBy"]["binding"] for each in developer["bindings"]]
    assert [(way["name"], way["edits"]) for way in flux["byOthers"]] == [(DEVELOPER, 1)]
    assert "opened a shell" in incidents.run("actors", DEVELOPER).stdout


def test_reads_under_a_borrowed_identity_are_found_without_any_write(kubewitness):
    simulation = Simulation()
    through_proxy = replace(CONTROLLER, impersonates="alice")
    readers = [simulation.mint(simulation.mint(ALICE)), simulation.shell(ALICE), through_proxy]
    reads = [simulation.request(reader, "list", {"resource": "widgets"}) for reader in readers]
    simulation.request(CONTROLLER, "list", {"resource": "widgets"})
    ingest(kubewitness, simulation.events)

    assert kubewitness.rows("events", "--actor", "alice", "--resource", "widget") == reads[::-1]
    readers = kubewitness.rows("actors", "--resource", "widgets")
    assert {actor["name"]: actor["events"] for actor in readers} == {"alice": 3, CAPT: 1}
