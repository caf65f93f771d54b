"""The Helm chart: against a real apiserver, and its pods' arguments against the real binary."""

import base64
import json
import ssl
import subprocess

import pytest
import yaml

from tests.support import ROOT
from tests.support.incidents import read_events
from tests.support.kafka import SASL_PASSWORD, SASL_USER
from tests.support.pod import find, run_pod, secret_files
from tests.support.process import wait_until

CHART = ROOT / "deploy/helm/kubewitness"
KAFKA = {"brokers": ["kafka:9092"], "topic": "audit"}
OUR_RULES = """
pack: ours
description: Our own rules.
rules:
  - id: our-rule
    severity: low
    description: A namespace is created.
    advice: Ask first.
    match: {resources: [namespaces]}
    checks:
      - {when: request.operation == 'CREATE', message: A new namespace}
    tests:
      - {name: created, operation: CREATE, object: {metadata: {name: a}}, fires: true}
      - {name: deleted, operation: DELETE, object: {metadata: {name: a}}, fires: false}
"""
EVERYTHING = {
    "image": {"repository": "registry.example/kubewitness", "tag": "1.0", "pullSecrets": ["pull"]},
    "tls": {"existingSecret": "tls", "clientCertificates": True},
    "credentials": {"existingSecret": "tokens", "clusterTokensSecret": "clusters"},
    "config": {"kafka": KAFKA},
    "ruleFiles": {"ours.yaml": OUR_RULES},
    "extraSecrets": ["broker", "slack"],
    "serve": {"replicas": 3, "storage": {"className": "ssd"}, "tolerations": [{"operator": "Exists"}]},
    "forward": {"replicas": 2, "service": {"type": "LoadBalancer"}, "podAnnotations": {"team": "security"}},
    "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
}
VARIANTS = {"defaults": {}, "proxy": {"tls": {"behindProxy": True}}, "everything": EVERYTHING}


def helm(*arguments, values, check=True):
    command = ["helm", *arguments, CHART, "--values", "-"]
    done = subprocess.run(command, input=json.dumps(values), capture_output=True, text=True)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def render(values, release="kubewitness"):
    return list(filter(None, yaml.safe_load_all(helm("template", release, values=values).stdout)))


def secret(name, files):
    data = {key: base64.b64encode(text.encode()).decode() for key, text in files.items()}
    return {"kind": "Secret", "metadata": {"name": name}, "data": data}


def post(server, token, events, path="/audit"):
    return server.request("POST", path, token, json.dumps({"kind": "EventList", "items": events}).encode()).status


def stored(product, pod, what):
    return product.rows(what, "--db", product.dir / pod / "data/kubewitness.db")


@pytest.fixture(scope="module")
def restricted(control_plane):
    """A namespace that warns of any pod template below the strictest Pod Security Standard."""
    control_plane.create_namespace("chart")
    control_plane.kubectl("label", "namespace", "chart", "pod-security.kubernetes.io/warn=restricted")
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    monitors = {
        "group": "monitoring.coreos.com",
        "scope": "Namespaced",
        "names": {"kind": "ServiceMonitor", "plural": "servicemonitors"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": anything}],
    }
    control_plane.install_crd({"metadata": {"name": "servicemonitors.monitoring.coreos.com"}, "spec": monitors})
    return "chart"


@pytest.mark.parametrize("variant", VARIANTS)
def test_helm_and_the_apiserver_accept_it(control_plane, restricted, variant):
    helm("lint", "--strict", "--kube-version=1.34.0", values=VARIANTS[variant])
    objects = render(VARIANTS[variant], release="a-release-whose-name-is-as-long-as-helm-lets-it-be-53")

    flags = ["--dry-run=server", "--validate=strict", "--warnings-as-errors", "-n", restricted]
    done = control_plane.kubectl("create", *flags, "-f", "-", stdin=yaml.safe_dump_all(objects))
    assert done.stdout.count("(server dry run)") == len(objects)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"serve": {"replicas": 2}}, "needs config.kafka"),
        ({"forward": {"replicas": 1}}, "needs config.kafka"),
        ({"tls": {"clientCertificates": True}}, "needs tls.existingSecret"),
        ({"tls": {"behindProxy": True, "existingSecret": "tls"}}, "turns TLS off"),
        ({"serve": {"replica": 2}}, "replica"),
        ({"serve": {"storage": {"size": "large"}}}, "size"),
    ],
)
def test_values_that_cannot_work_are_refused(values, cause):
    done = helm("template", "kubewitness", values=values, check=False)

    assert done.returncode != 0
    assert cause in done.stderr


def test_the_monitor_reaches_each_pod_once():
    objects = render({**EVERYTHING, "serve": {"replicas": 1}})
    wanted = find(objects, "ServiceMonitor")["spec"]["selector"]["matchLabels"].items()
    services = [o for o in objects if o["kind"] == "Service" and wanted <= o["metadata"]["labels"].items()]

    for kind in ("StatefulSet", "Deployment"):
        labels = find(objects, kind)["spec"]["template"]["metadata"]["labels"].items()
        assert sum(service["spec"]["selector"].items() <= labels for service in services) == 1


def test_the_image_tag_is_the_version_of_the_binary(kubewitness):
    [container] = find(render({}), "StatefulSet")["spec"]["template"]["spec"]["containers"]

    assert container["image"].split(":") == kubewitness.run("--version").stdout.split()[:2]


def test_an_upgrade_keeps_the_secrets_and_restarts_for_a_new_config(control_plane):
    def install(values):
        target = ["--kubeconfig", control_plane.root.kubeconfig, "-n", "chart-upgrade", "--create-namespace"]
        assert (
            "port-forward kubewitness-0" in helm("upgrade", "--install", *target, "kubewitness", values=values).stdout
        )
        listed = control_plane.kubectl("get", "secrets,statefulsets", "-n", "chart-upgrade", "-o", "json")
        objects = json.loads(listed.stdout)["items"]
        secrets = [find(objects, "Secret", f"kubewitness-{name}")["data"] for name in ("tls", "credentials")]
        return secrets, find(objects, "StatefulSet")["spec"]["template"]

    secrets, pod = install({})
    assert install({"ruleFiles": {"ours.yaml": OUR_RULES}}) == (secrets, pod)
    later_secrets, later_pod = install({"config": {"retention": {"maxAge": "90d"}}})
    assert later_secrets == secrets
    assert later_pod != pod


@pytest.mark.parametrize("behind_proxy", [False, True])
def test_the_pod_serves_with_what_the_chart_made(kubewitness, behind_proxy):
    objects = render({"tls": {"behindProxy": behind_proxy}})
    tokens = secret_files(find(objects, "Secret", "kubewitness-credentials"))
    tls = None
    if not behind_proxy:
        tls = ssl.create_default_context(cadata=secret_files(find(objects, "Secret", "kubewitness-tls"))["ca.crt"])
    server = run_pod(kubewitness, find(objects, "StatefulSet"), objects, tls)

    assert post(server, tokens["read-token"], read_events()) == 403
    assert post(server, tokens["ingest-token"], read_events()) == 200
    found = server.request("GET", "/api/v1/violations?rule=tinkerbell-hardware-in-use", tokens["read-token"])
    assert found.json()["items"]
    assert not any(token in server.process.output() for token in tokens.values())


def test_the_pod_takes_the_certificates_of_setup_and_our_rules(kubewitness):
    kubewitness.run("setup", "--cluster", "prod")
    made = kubewitness.dir / "kubewitness-setup"
    files = {name: (made / "server" / name).read_text() for name in ("tls.crt", "tls.key", "ca.crt")}
    values = {"tls": {"existingSecret": "tls", "clientCertificates": True}, "ruleFiles": {"ours.yaml": OUR_RULES}}
    objects = [*render(values), secret("tls", files)]
    [kubeconfig] = (made / "clusters/prod").glob("*kubeconfig*")
    user = yaml.safe_load(kubeconfig.read_text())["users"][0]["user"]
    pem = made / "client.pem"
    pem.write_bytes(b"".join(base64.b64decode(user[f"client-{part}-data"]) for part in ("certificate", "key")))
    tls = ssl.create_default_context(cadata=files["ca.crt"])
    tls.load_cert_chain(pem)
    server = run_pod(kubewitness, find(objects, "StatefulSet"), objects, tls)

    assert post(server, None, read_events(), "/audit/prod") == 200
    violations = stored(kubewitness, "kubewitness-0", "violations")
    assert {v["cluster"] for v in violations if v["rule"] == "our-rule"} == {"prod"}


def test_forward_and_two_replicas_split_the_clusters(kubewitness, kafka):
    mounted = "/etc/kubewitness/secrets/broker"
    broker = {
        "brokers": [kafka.sasl_brokers],
        "topic": kafka.create_topic(partitions=2),
        "tls": {"caFile": f"{mounted}/ca.crt"},
        "sasl": {"mechanism": "PLAIN", "username": SASL_USER, "passwordFile": f"{mounted}/password"},
    }
    values = {
        "tls": {"behindProxy": True},
        "credentials": {"existingSecret": "tokens", "clusterTokensSecret": "clusters"},
        "config": {"kafka": broker},
        "extraSecrets": ["broker"],
        "serve": {"replicas": 2},
        "forward": {"replicas": 1},
    }
    clusters = {f"cluster-{number}": f"token-of-cluster-{number}" for number in range(6)}
    objects = [
        *render(values),
        secret("tokens", {key: f"our-{key}" for key in ("ingest-token", "read-token", "admin-token", "redaction-key")}),
        secret("clusters", clusters),
        secret("broker", {"ca.crt": kafka.authority.cert.read_text(), "password": SASL_PASSWORD}),
    ]
    front = run_pod(kubewitness, find(objects, "Deployment"), objects, None)
    for index in range(2):
        run_pod(kubewitness, find(objects, "StatefulSet"), objects, None, index)

    events = read_events()[:200]
    for cluster, token in clusters.items():
        assert post(front, token, events, f"/audit/{cluster}") == 200

    def shares():
        found = [{edit["cluster"] for edit in stored(kubewitness, f"kubewitness-{i}", "edits")} for i in range(2)]
        return found if found[0] | found[1] == set(clusters) else None

    first, second = wait_until(shares, "every cluster's edits")
    assert first and second and not first & second
