"""Admission policies as rules, `rules backtest`, `rules export` and `preflight`, on the incident log."""

import json

import pytest
import yaml

from tests.support.incidents import INCIDENT_LOG

HARDWARE = {"apiGroups": ["tinkerbell.org"], "apiVersions": ["*"], "resources": ["hardware"]}
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def policy(expression, operations=("CREATE", "UPDATE"), rule=None, **spec):
    rules = [HARDWARE | {"operations": list(operations)} | (rule or {})]
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicy",
        "metadata": {"name": "trial"},
        "spec": {"matchConstraints": {"resourceRules": rules}, "validations": [{"expression": expression}]} | spec,
    }


def binding(**spec):
    body = {"policyName": "trial", "validationActions": ["Deny"]} | spec
    return policy("") | {"kind": "ValidatingAdmissionPolicyBinding", "spec": body}


def backtest(kubewitness, *manifests, options=(), exit_code=1):
    text = yaml.safe_dump_all(manifests)
    done = kubewitness.run("rules", "backtest", "-", "-o", "jsonl", *options, stdin=text, exit_code=exit_code)
    return json.loads(done.stdout)


def preflight(kubewitness, *manifests, options=(), exit_code=0):
    text = yaml.safe_dump_all(manifests)
    done = kubewitness.run("preflight", "-f", "-", "-o", "jsonl", *options, stdin=text, exit_code=exit_code)
    return [json.loads(line) for line in done.stdout.splitlines()]


def reasons(report):
    return {entry["reason"] for entry in report["notEvaluated"]}


def test_backtest_says_who_would_have_been_refused(incidents):
    report = backtest(incidents, policy("false", ["UPDATE"]), options=["--limit", "3"])

    edits = incidents.rows("edits", "--resource", "hardware")
    updates = [
        one for one in edits if one["verb"] in ("update", "patch") and one["code"] == 200 and "subresource" not in one
    ]
    for origin in ("manual", "controller"):
        assert report["refused"]["byOrigin"][origin] == sum(one["origin"] == origin for one in updates) > 0
    assert [one["auditID"] for one in report["refused"]["items"]] == [one["auditID"] for one in updates[:3]]
    assert not report["bound"]


def test_backtest_lists_the_objects_that_only_ratcheting_keeps_editable(incidents):
    good = "object.spec.?metadata.?state.orValue('') != 'in_use'"

    strict = backtest(incidents, policy(good))
    ratcheted = backtest(incidents, policy(f"{good} || oldObject != null && !({good.replace('object', 'oldObject')})"))

    assert strict["uneditable"]["count"] > 0 == ratcheted["uneditable"]["count"]
    assert [one["object"] for one in ratcheted["unrepeatable"]["items"]] == [
        one["object"] for one in strict["uneditable"]["items"]
    ]


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [
        (policy("authorizer.group('').resource('pods').check('get').allowed()"), "authorizer's answers"),
        (
            policy("params.data.on == 'yes'", paramKind={"apiVersion": "v1", "kind": "ConfigMap"}),
            "params are not known",
        ),
        (policy("false", rule={"apiVersions": ["v2"]}), "convert the object"),
        (policy("has(oldObject.data)", ["UPDATE"], {"apiGroups": [""], "resources": ["configmaps"]}), "old object"),
    ],
)
def test_what_cannot_be_replayed_is_not_evaluated(incidents, manifest, reason):
    report = backtest(incidents, manifest, exit_code=0)

    assert any(reason in given for given in reasons(report))


def test_an_unknown_does_not_matter_where_the_rest_decides(incidents):
    report = backtest(incidents, policy("authorizer.path('/').check('get').allowed() || has(object.spec)"), exit_code=0)

    assert report["writes"] > 0
    assert not any("authorizer" in reason for reason in reasons(report))


def test_a_policy_is_a_rule_whose_binding_gives_the_severity(kubewitness):
    limits = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "limits"}, "data": {"name": "node-4"}}
    manifests = [
        policy("request.name != params.data.name", paramKind={"apiVersion": "v1", "kind": "ConfigMap"}),
        binding(validationActions=["Warn"], paramRef={"name": "limits", "parameterNotFoundAction": "Deny"}),
        limits,
    ]
    (kubewitness.dir / "policy.yaml").write_text("\ufeff" + yaml.safe_dump_all(manifests), newline="\r\n")

    kubewitness.run("ingest", INCIDENT_LOG, "--rules", "policy.yaml")

    found = kubewitness.rows("violations", "--rule", "trial")
    assert {(one["object"]["name"], one["severity"]) for one in found} == {("node-4", "low")}


@pytest.mark.parametrize(
    ("manifest", "problem"),
    [
        (policy("objcet.spec == 1"), "unknown variable 'objcet'; did you mean 'object'?"),
        (policy("true", ["PATCH"]), "expected one of *, CREATE, UPDATE, DELETE, CONNECT"),
        (policy("true", validation=[]), "did you mean 'validations'?"),
        (binding(), "no ValidatingAdmissionPolicy is called 'trial'"),
        ({"apiVersion": "v1", "kind": "Pod"}, "expected a ValidatingAdmissionPolicy"),
    ],
)
def test_a_broken_policy_is_refused_with_its_place(kubewitness, manifest, problem):
    (kubewitness.dir / "policy.yaml").write_text(yaml.safe_dump(manifest))

    (line,) = kubewitness.run("rules", "check", "policy.yaml", exit_code=2).stderr.splitlines()

    assert "policy.yaml:" in line and problem in line


@pytest.mark.parametrize("rule", ["eksa-immutable-field", "capi-invalid-duration"])
def test_an_exported_rule_refuses_the_writes_that_the_rule_reported(incidents, rule):
    report = backtest(incidents, *yaml.safe_load_all(incidents.run("rules", "export", rule).stdout))

    reported = {one["auditID"] for one in incidents.rows("violations", "--rule", rule) if one["severity"] != "info"}
    assert {one["auditID"] for one in report["refused"]["items"]} == reported != set()


def test_export_says_why_admission_cannot_express_a_rule(kubewitness):
    done = kubewitness.run("rules", "export", "compliance-remediation-no-pool", exit_code=2)

    assert "admission cannot see other objects" in done.stderr
    assert done.stdout == ""


def hardware(name, state, **metadata):
    body = {"metadata": {"name": name, "namespace": "eksa-system"} | metadata, "spec": {"metadata": {"state": state}}}
    return {"apiVersion": "tinkerbell.org/v1alpha1", "kind": "Hardware"} | body


def ingest_one(kubewitness, stored, resource, bodies=True):
    """A log in which a person created `stored`."""
    group, _, version = stored["apiVersion"].rpartition("/")
    event = {
        "auditID": "created",
        "stage": "ResponseComplete",
        "stageTimestamp": "2027-01-02T03:04:05Z",
        "verb": "create",
        "user": {"username": "alice"},
        "objectRef": stored["metadata"] | {"apiGroup": group, "apiVersion": version, "resource": resource},
        "responseStatus": {"code": 201},
    }
    kubewitness.run("ingest", "-", stdin=json.dumps(event | ({"responseObject": stored} if bodies else {})))


def test_preflight_stops_a_manifest_that_would_reprovision_hardware(kubewitness):
    ingest_one(kubewitness, hardware("node-1", "in_use"), "hardware")
    manifests = [hardware("node-1", "provisioning"), hardware("node-2", "provisioning")]

    in_use, spare = preflight(kubewitness, *manifests, exit_code=1)

    assert [(one["rule"], one["path"]) for one in in_use["violations"]] == [
        ("tinkerbell-hardware-in-use", "/spec/metadata/state")
    ]
    assert (spare["action"], spare["violations"]) == ("create", [])
    assert preflight(kubewitness, hardware("node-1", "in_use"))[0]["action"] == "none"


def test_preflight_removes_what_the_last_manifest_set_and_keeps_the_rest(kubewitness):
    def deployment(*containers, **metadata):
        spec = {"template": {"spec": {"containers": list(containers)}}}
        return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"} | metadata, "spec": spec}

    app, old, injected = ({"name": name, "image": name} for name in ("app", "old", "injected"))
    applied = {LAST_APPLIED: json.dumps(deployment(app, old, labels={"mine": "1"}))}
    live = deployment(app, injected, old, namespace="shop", labels={"mine": "1"}, annotations=applied)
    ingest_one(kubewitness, live, "deployments")

    (result,) = preflight(kubewitness, deployment(app | {"image": "new"}), options=["-n", "shop"])

    assert {change["path"].split("/containers/")[-1]: change.get("new") for change in result["changes"]} == {
        "/metadata/labels/mine": None,
        "0/image": "new",
        "2": None,
    }


def test_preflight_does_not_pass_an_object_whose_state_the_log_lacks(kubewitness):
    ingest_one(kubewitness, hardware("node-1", "in_use"), "hardware", bodies=False)

    (result,) = preflight(kubewitness, hardware("node-1", "provisioning"), exit_code=1)

    assert "tinkerbell-hardware-in-use" in {entry["rule"] for entry in result["notEvaluated"]}


def test_preflight_shows_no_secret_value_and_refuses_an_unknown_cluster(incidents):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"key": "hunter2"}}

    assert "hunter2" not in json.dumps(preflight(incidents, secret, options=["--fail-on", "critical"]))
    refusal = incidents.run("preflight", "-f", "-", "--cluster", "prod", stdin=json.dumps(secret), exit_code=2)
    assert "the database has default" in refusal.stderr


def test_preflight_looks_up_the_manifests_before_this_one(incidents):
    def manifest(group, kind, name, spec, **metadata):
        return {"apiVersion": group, "kind": kind, "metadata": {"name": name} | metadata, "spec": spec}

    selector, compliance = {"node-role.kubernetes.io/gpu": ""}, "compliance.openshift.io/v1alpha1"
    machine_config = {"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfig"}
    pool = manifest(
        machine_config["apiVersion"], "MachineConfigPool", "gpu", {"nodeSelector": {"matchLabels": selector}}
    )
    scan = manifest(compliance, "ComplianceScan", "gpu", {"nodeSelector": selector})
    spec, labels = {"current": {"object": machine_config}}, {"compliance.openshift.io/scan-name": "gpu"}
    remediation = manifest(compliance, "ComplianceRemediation", "fix", spec, labels=labels)

    violations = preflight(incidents, scan, remediation, exit_code=1)[1]["violations"]

    assert [one["rule"] for one in violations] == ["compliance-remediation-no-pool"]
    assert preflight(incidents, pool, scan, remediation)[2]["violations"] == []
