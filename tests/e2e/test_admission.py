"""Our verdicts on admission policies, taken from the audit log, against those of the apiserver that wrote it."""

import json
import re
import uuid
from collections import Counter

import pytest
import yaml

from tests.support import ROOT
from tests.support.admission import collection, logging_bodies, wait_until_admitted, wait_until_enforced

LABEL = "admission-policy-test"
DENIAL = re.compile(r"ValidatingAdmissionPolicy '(.*?)' with binding '.*?' denied request: (.*)", re.DOTALL)


@pytest.fixture
def plane(tmp_path_factory):
    with logging_bodies(tmp_path_factory.mktemp("admission")) as started:
        yield started


def apiserver_verdict(event):
    """(policy, message) of the first validation that failed, or None."""
    if denial := DENIAL.search(event["responseStatus"].get("message", "")):
        return denial[1], denial[2]
    audited = json.loads(event["annotations"].get("validation.policy.admission.k8s.io/validation_failure", "[]"))
    return (audited[0]["policy"], audited[0]["message"]) if audited else None


def assert_same_verdicts(plane, kubewitness, files, audit_ids):
    """Through both --rules and backtest. Returns the apiserver's verdicts."""
    theirs = {one["auditID"]: apiserver_verdict(one) for one in plane.audit_events() if one["auditID"] in audit_ids}
    assert theirs.keys() == set(audit_ids)
    kubewitness.run("ingest", plane.audit_log, *(f"--rules={file}" for file in files))
    backtest = kubewitness.run("rules", "backtest", *files, "--limit=0", "-o", "json", exit_code=1)
    reports = json.loads(backtest.stdout)["items"]
    policies = {report["policy"] for report in reports}
    found_at_ingest = [row for row in kubewitness.rows("violations") if row["rule"] in policies]

    def gist(message):  # the causes of errors are worded differently
        return " ".join(message.split()).split(" resulted in error")[0]

    for rows in (found_at_ingest, [row for report in reports for row in report["refused"]["items"]]):
        ours = {row["auditID"]: row for row in rows if row["auditID"] in theirs}
        assert {key: row["rule"] for key, row in ours.items()} == {key: one[0] for key, one in theirs.items() if one}
        assert [row for key, row in ours.items() if not gist(row["message"]).startswith(gist(theirs[key][1]))] == []
    return theirs


def set_field(manifest, edit):
    """Applies `a.b.[0].c=VALUE`, making missing parents."""
    path, text = edit.split("=", 1)
    keys = [int(key[1:-1]) if key.startswith("[") else key for key in path.split(".")]
    try:
        value = json.loads(text)
    except ValueError:
        value = text
    for key, following in zip(keys, [*keys[1:], None], strict=True):
        if isinstance(key, int):
            manifest += [None] * (key + 1 - len(manifest))
        present = manifest[key] if isinstance(key, int) else manifest.get(key)
        manifest[key] = value if following is None else present or ([] if isinstance(following, int) else {})
        manifest = manifest[key]


def stage_library(library):
    """The bindings and params for all cases, by name, and each case with its manifest.

    Each pairing of a policy with params gets its own value of the label that the library's bindings select, so that all
    can be enforced at once.
    """

    def template(name):
        return yaml.safe_load((library / "test-resources" / name).read_text())

    bindings, params, cases = {}, {}, []
    for control in sorted((library / "controls").iterdir()):
        policy = yaml.safe_load((control / "policy.yaml").read_text())["metadata"]["name"]
        for case in json.loads((control / "tests.json").read_text()):
            param = case.get("param_template", "default-control-configuration.yaml")
            binding_file = case.get("binding_template", "policy-binding.yaml")
            name = f"{control.name.lower()}-{param.split('-')[0]}-{binding_file.removesuffix('.yaml')}"
            params[param] = template(param) | {"metadata": {"name": param}}
            binding = bindings[name] = template(binding_file) | {"metadata": {"name": name}}
            binding["spec"]["policyName"], binding["spec"]["paramRef"]["name"] = policy, param
            binding["spec"]["matchResources"]["objectSelector"]["matchLabels"][LABEL] = name
            binding["spec"]["validationActions"].append("Audit")  # so that the log shows warnings too
            manifest = template(case["template"])
            for edit in case.get("field_change_list", []):
                set_field(manifest, edit)
            if LABEL in manifest["metadata"].get("labels", {}):
                manifest["metadata"]["labels"][LABEL] = name
            cases.append((case, manifest))
    return [*params.values(), *bindings.values()], cases


def test_the_kubescape_library(shared, plane, kubewitness):
    library = shared / "data/admission-policies"
    policies = sorted(library.glob("controls/*/policy.yaml"))
    setup, cases = stage_library(library)
    plane.install_crd(yaml.safe_load((library / "configuration/policy-configuration-definition.yaml").read_text()))
    for manifest in [yaml.safe_load(path.read_text()) for path in policies] + setup:
        plane.api.must("POST", collection(manifest), manifest)
    for namespace in {manifest["metadata"].get("namespace", "default") for _, manifest in cases}:
        plane.create_namespace(namespace)
    wait_until_enforced(plane)
    # The apiserver finds a new kind of params a while later, and until then refuses whatever needs them.
    passing = next(manifest for case, manifest in cases if case["expected"] == "pass")
    wait_until_admitted(plane, "POST", collection(passing), passing)

    audit_ids = [str(uuid.uuid4()) for _ in cases]
    for (_, manifest), audit_id in zip(cases, audit_ids, strict=True):
        if plane.api.call("POST", collection(manifest), manifest, Audit_ID=audit_id)[0] == 201:
            name = manifest["metadata"]["name"]
            plane.api.must("DELETE", f"{collection(manifest)}/{name}?propagationPolicy=Background")
    (kubewitness.dir / "setup.yaml").write_text(yaml.safe_dump_all(setup))

    theirs = assert_same_verdicts(plane, kubewitness, [*policies, "setup.yaml"], audit_ids)
    outcomes = Counter((case["expected"], bool(theirs[key])) for (case, _), key in zip(cases, audit_ids, strict=True))
    assert outcomes == {("fail", True): 352, ("pass", False): 275, ("warn", True): 1}


def test_old_objects_namespaces_params_subresources_and_errors(plane, kubewitness):
    policies = ROOT / "tests/data/admission_policies.yaml"
    api, maps = plane.api, "/api/v1/namespaces/{}/configmaps"
    plain, gold = maps.format("plain"), maps.format("gold")
    pod, scale = "/api/v1/namespaces/plain/pods/web", "/apis/apps/v1/namespaces/plain/deployments/web/scale"
    rbac, leases = "/apis/rbac.authorization.k8s.io/v1", "/apis/coordination.k8s.io/v1/namespaces/plain/leases"

    def named(name, **labels):
        return {"metadata": {"name": name, "labels": labels}}

    api.must("POST", "/api/v1/namespaces", named("plain"))
    api.must("POST", "/api/v1/namespaces", named("gold", tier="gold"))
    api.must("POST", plain, named("limits") | {"data": {"step": "2"}})
    plane.kubectl("-n=plain", "create", "deployment", "web", "--image=web")
    plane.kubectl("-n=plain", "run", "web", "--image=web")
    plane.kubectl("apply", "-f", policies)
    wait_until_enforced(plane)
    wait_until_admitted(plane, "PATCH", scale, {"spec": {"replicas": 1}})

    robot = {"Impersonate_User": "system:apiserver", "Impersonate_Group": "system:masters"}
    steps = [
        (None, "POST", plain, named("ice", frozen="true") | {"data": {"a": "1"}}),
        ("immutable", "PATCH", f"{plain}/ice", {"data": {"a": "2"}}),
        ("immutable", "PATCH", f"{plain}/ice", {"data": {"a": "2"}, "metadata": {"labels": None}}),
        (None, "PATCH", f"{plain}/ice", {"metadata": {"labels": {"team": "a"}}}),
        ("immutable", "DELETE", f"{plain}/ice", None),
        ("by-namespace", "POST", gold, named("other")),
        (None, "POST", gold, named("gold-one")),
        (None, "POST", gold, named("exempt")),
        (None, "POST", gold, named("by-a-robot"), robot),
        (None, "PATCH", scale, {"spec": {"replicas": 3}}),
        ("scale", "PATCH", scale, {"spec": {"replicas": 6}}),
        (None, "PATCH", scale, {"spec": {"replicas": 0}}),
        ("pods", "POST", f"{pod}/exec?command=sh&stdout=true", None),
        ("pods", "GET", f"{pod}/exec?command=ls&stdout=1&tty=1", None),
        (None, "POST", f"{pod}/exec?command=ls&stdout=true", None),
        ("pods", "POST", f"{pod}/eviction", named("web") | {"apiVersion": "policy/v1", "kind": "Eviction"}),
        (None, "POST", f"{rbac}/namespaces/plain/roles", named("role", checked="true")),
        ("fails-closed", "POST", f"{rbac}/clusterroles", named("role", checked="true")),
        (None, "POST", plain, named("open")),
        ("fails-open", "PATCH", f"{plain}/open", {"data": {"key": "bad"}}),
        ("leases", "POST", leases, named("lock")),
        (None, "POST", leases, named("lock") | {"spec": {"holderIdentity": "a"}}),
    ]
    for number, (_, method, path, body, *headers) in enumerate(steps):
        api.call(method, path, body, Audit_ID=f"step-{number}", **(headers[0] if headers else {}))

    theirs = assert_same_verdicts(plane, kubewitness, [policies], [f"step-{number}" for number in range(len(steps))])
    assert [verdict and verdict[0] for verdict in theirs.values()] == [step[0] for step in steps]
