"""Exported policies on a real apiserver, held to the test cases of the rules that they were made from."""

import copy
import json

import pytest
import yaml

from tests.support import ROOT
from tests.support.admission import collection, logging_bodies, wait_until_enforced

# The resource that each pack's cases are about, as (group, plural, kind).
PACKS = {
    "tinkerbell": ("tinkerbell.org", "hardware", "Hardware"),
    "eks-anywhere": ("anywhere.eks.amazonaws.com", "clusters", "Cluster"),
    "cluster-api": ("cluster.x-k8s.io", "clusters", "Cluster"),
}
# Other keys stage what only the log has, such as outcomes and missing bodies.
STAGEABLE = {"name", "fires", "severity", "message", "object", "given", "set", "operation", "origin", "actor"}


@pytest.fixture
def plane(tmp_path_factory):
    with logging_bodies(tmp_path_factory.mktemp("export")) as started:
        yield started


def exported(kubewitness):
    answers = [line.split(maxsplit=1) for line in kubewitness.run("rules", "export").stdout.splitlines()]
    ids = [rule for rule, answer in answers if answer == "yes"]
    return ids, list(yaml.safe_load_all(kubewitness.run("rules", "export", *ids).stdout))


def free_form_crd(group, plural, kind):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    spec = {"group": group, "names": {"plural": plural, "kind": kind}, "scope": "Namespaced", "versions": versions}
    return {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}


def edited(manifest, edits):
    manifest = copy.deepcopy(manifest)
    for pointer, value in sorted(copy.deepcopy(edits).items()):
        *parents, last = (key.replace("~1", "/") for key in pointer.split("/")[1:])
        at = manifest
        for key in parents:
            if isinstance(at, list) and int(key) == len(at):
                at.append({})
            at = at[int(key)] if isinstance(at, list) else at.setdefault(key, {})
        if isinstance(at, list):
            at[int(last) : int(last) + 1] = [] if value is None else [value]
        elif value is None:
            at.pop(last, None)
        else:
            at[last] = value
    return manifest


def staged_cases(pack_name, ids):
    """Each (rule, case, object) that an apiserver can act out, for a person or for a controller."""
    pack = yaml.safe_load((ROOT / f"analyzers/rules/packs/{pack_name}.yaml").read_text())
    for rule in (rule for rule in pack["rules"] if rule["id"] in ids):
        defaults = rule.get("testDefaults", pack.get("defaults", {}).get("testDefaults", {}))
        for case in (defaults | test for test in rule["tests"]):
            if case.keys() <= STAGEABLE and case.get("origin", "manual") in ("manual", "controller"):
                fixture = pack["fixtures"][case["object"]] if isinstance(case["object"], str) else case["object"]
                yield rule["id"], case, edited(json.loads(json.dumps(fixture)), case.get("given", {}))


def test_exported_policies_refuse_what_their_rules_report(plane, kubewitness):
    ids, manifests = exported(kubewitness)
    assert {"tinkerbell-hardware-in-use", "eksa-immutable-field", "capi-invalid-duration"} <= set(ids)

    # Each case has a namespace, labelled with its rule. Old objects are stored before any policy is in force.
    requests = []
    for pack, (group, plural, kind) in PACKS.items():
        plane.install_crd(free_form_crd(group, plural, kind))
        for rule, case, before in staged_cases(pack, ids):
            namespace, labels = f"case-{len(requests)}", {"rule": f"kubewitness-{rule}"}
            plane.api.must("POST", "/api/v1/namespaces", {"metadata": {"name": namespace, "labels": labels}})
            before = edited(before, {"/apiVersion": f"{group}/v1", "/kind": kind, "/metadata/namespace": namespace})
            path = f"/apis/{group}/v1/namespaces/{namespace}/{plural}"
            operation = case.get("operation", "update" if "set" in case else "create")
            if operation != "create":
                before, path = plane.api.must("POST", path, before), f"{path}/{before['metadata']['name']}"
            method = {"create": "POST", "update": "PUT", "delete": "DELETE"}[operation]
            requests.append(
                (rule, case, method, path, None if method == "DELETE" else edited(before, case.get("set", {})))
            )
    for manifest in manifests:
        if policy := manifest["spec"].get("policyName"):
            manifest["spec"]["matchResources"] = {"namespaceSelector": {"matchLabels": {"rule": policy}}}
        plane.api.must("POST", collection(manifest), manifest)
    wait_until_enforced(plane)

    wrong = []
    for rule, case, method, path, body in requests:
        user = case["actor"] if isinstance(case.get("actor"), str) else "alice"
        status, reply = plane.api.call(method, path, body, Impersonate_User=user, Impersonate_Group="system:masters")
        message = reply.get("message", "")
        refused = "denied request" in message and "resulted in error" not in message
        if not (refused if case["fires"] else status < 300):
            wrong.append(f"{rule}: {case['name']}: {status} {message}")
    assert wrong == []
    assert len(requests) >= 70
    assert any(case.get("origin") == "controller" and not case["fires"] for _, case, *_ in requests)
