"""Pods, their templates, and the cluster's own configuration."""

from typing import Any

from tests.recording.stage import APPLY, RBAC, Stage, binding, manifest
from tests.support import Json

STRATEGIC = {"Content_Type": "application/strategic-merge-patch+json"}
IMAGE = "registry.example.com/web:1"


def workload(kind: str, path: str, **pod: Any) -> Json:
    labels = {"app": path.rpartition("/")[2]}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": IMAGE}], **pod}}
    return manifest("apps/v1", kind, path, {"selector": {"matchLabels": labels}, "template": template})


def templates(s: Stage) -> None:
    s.namespaces("shop")
    developer, url = s.colleague("developer"), "/apis/apps/v1/namespaces/shop/deployments"
    gains: dict[str, Json] = {
        "privileged-container": {"containers": [{"name": "app", "securityContext": {"privileged": True}}]},
        "dangerous-capability": {
            "containers": [{"name": "app", "securityContext": {"capabilities": {"add": ["BPF"]}}}]
        },
        "host-namespace": {"hostNetwork": True, "hostPID": True, "hostIPC": True},
        "sensitive-host-mount": {"volumes": [{"name": "node", "hostPath": {"path": "/var/run"}}]},
        "unapproved-image": {"containers": [{"name": "app", "image": "other.example.com/web:1"}]},
        "sidecar-added": {"containers": [{"name": "extra", "image": IMAGE}]},
    }

    def change(pod: Json, label: str) -> None:
        """Returns once Kubernetes has made a ReplicaSet and a Pod of it."""
        template = {"metadata": {"labels": {"step": label}}, "spec": pod}
        developer.must("PATCH", f"{url}/web", {"spec": {"template": template}}, **STRATEGIC)
        s.wait_for(f"/api/v1/namespaces/shop/pods?labelSelector=step={label}")

    others = "daemonset-created job-changed system-namespace-workload rbac-then-workload"
    with s.step("a plain Deployment", "new-workload-editor=info", quiet=f"{' '.join(gains)} {others}"):
        developer.must("POST", url, workload("Deployment", "web"))
    for name, pod in gains.items():
        with s.step(f"its template gains {pod}", name):
            change(pod, name)
    with s.step("it is rolled out again", quiet=f"{' '.join(gains)} new-workload-editor controller-owned-edit"):
        change({}, "again")
    flux = s.controller("flux-system", "kustomize-controller")
    with s.step("GitOps deploys a privileged container", "privileged-container=high", quiet="borrowed-identity"):
        agent = workload(
            "Deployment", "agent", containers=[{"name": "a", "image": IMAGE, "securityContext": {"privileged": True}}]
        )
        flux.must("PATCH", f"{url}/agent?fieldManager=kustomize-controller", agent, **APPLY)
        s.wait_for("/api/v1/namespaces/shop/pods?labelSelector=app=agent")
    with s.step("a person writes as it", "borrowed-identity=high"):
        developer.must("PATCH", f"{url}/agent", {"metadata": {"labels": {"a": "b"}}}, Impersonate_User=flux.name)
    with s.step("a person claims to be clusterctl and changes its image", "controller-owned-edit=low"):
        image = {"spec": {"template": {"spec": {"containers": [{"name": "a", "image": f"{IMAGE}.1"}]}}}}
        developer.using("clusterctl/v1.8.3").must("PATCH", f"{url}/agent", image, **STRATEGIC)
    with s.step("a DaemonSet", "daemonset-created=low"):
        developer.must("POST", "/apis/apps/v1/namespaces/shop/daemonsets", workload("DaemonSet", "everywhere"))
    with s.step("a CronJob", "job-changed=info"):
        developer.kubectl(f"create cronjob nightly -n shop --image={IMAGE}", "--schedule=0 0 1 1 *")
    with s.step("a binding, then a workload", "rbac-then-workload=low"):
        developer.must(
            "POST", f"{RBAC}/namespaces/shop/rolebindings", binding("web", "view", {"kind": "User", "name": "a"})
        )
        developer.must("POST", url, workload("Deployment", "next"))


def pods(s: Stage) -> None:
    url, spec = "/api/v1/namespaces/kube-system", {"containers": [{"name": "app", "image": IMAGE}]}
    with s.step("a service account in an ordinary namespace", quiet="system-namespace-service-account"):
        s.admin.must("POST", "/api/v1/namespaces/shop/serviceaccounts", {"metadata": {"name": "helper"}})
    with s.step("one in kube-system", "system-namespace-service-account=low"):
        s.admin.must("POST", f"{url}/serviceaccounts", {"metadata": {"name": "helper"}})
    with s.step(
        "a pod there", "system-namespace-workload=medium", quiet="controller-service-account-pod ephemeral-container"
    ):
        s.admin.must("POST", f"{url}/pods", manifest("v1", "Pod", "helper", spec | {"serviceAccountName": "helper"}))
    with s.step("one that runs as a controller", "controller-service-account-pod=high"):
        s.admin.must(
            "POST", f"{url}/pods", manifest("v1", "Pod", "x", spec | {"serviceAccountName": "deployment-controller"})
        )
    with s.step("kubectl debug", "ephemeral-container=medium", "privileged-container=high"):
        s.admin.kubectl(f"debug helper -n kube-system --image={IMAGE} --profile=sysadmin")


def exposure(s: Stage) -> None:
    services, ingresses = "/api/v1/namespaces/shop/services", "/apis/networking.k8s.io/v1/namespaces/shop/ingresses"
    policies, configs = (
        "/apis/networking.k8s.io/v1/namespaces/shop/networkpolicies",
        "/api/v1/namespaces/payments/configmaps",
    )
    ingress = {"tls": [{"secretName": "tls"}], "defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}
    quiet = (
        "node-port-service ingress-without-tls network-policy-changed configmap-credential admission-control-changed"
    )
    with s.step("an application is exposed with care", quiet=quiet):
        s.admin.must("POST", services, manifest("v1", "Service", "web", {"ports": [{"port": 80}]}))
        s.admin.must("POST", ingresses, manifest("networking.k8s.io/v1", "Ingress", "web", ingress))
        s.admin.must("POST", policies, manifest("networking.k8s.io/v1", "NetworkPolicy", "closed", {"podSelector": {}}))
        s.admin.must("POST", configs, {"metadata": {"name": "web"}, "data": {"password": "${FROM_SECRET}"}})
    with s.step("a NodePort", "node-port-service=low"):
        s.admin.must("PATCH", f"{services}/web", {"spec": {"type": "NodePort"}})
    with s.step("TLS is removed", "ingress-without-tls=low"):
        s.admin.must("PATCH", f"{ingresses}/web", {"spec": {"tls": None}})
    with s.step("the NetworkPolicy is deleted", "network-policy-changed=low"):
        s.admin.must("DELETE", f"{policies}/closed")
    with s.step("a password in a ConfigMap", "configmap-credential=medium"):
        s.admin.must("PATCH", f"{configs}/web", {"data": {"password": "not-a-real-password"}})
    with s.step("an admission policy's binding is deleted", "admission-control-changed=medium"):
        s.admin.must("DELETE", "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/capi")


def configuration(s: Stage) -> None:
    for name, rule in (("coredns", "cluster-dns-changed"), ("aws-auth", "aws-auth-changed")):
        with s.step(f"a ConfigMap called {name} elsewhere", quiet=rule):
            s.admin.must("POST", "/api/v1/namespaces/shop/configmaps", {"metadata": {"name": name}})
        with s.step("and in kube-system", rule):
            s.admin.must("POST", "/api/v1/namespaces/kube-system/configmaps", {"metadata": {"name": name}})
    level = "pod-security.kubernetes.io/enforce"
    with s.step("an approved namespace enforces Pod Security", quiet="unapproved-namespace pod-security-weakened"):
        s.admin.must("POST", "/api/v1/namespaces", {"metadata": {"name": "team-a", "labels": {level: "baseline"}}})
        s.admin.must("PATCH", "/api/v1/namespaces/team-a", {"metadata": {"labels": {level: "restricted"}}})
    with s.step("and stops", "pod-security-weakened=medium"):
        s.admin.must("PATCH", "/api/v1/namespaces/team-a", {"metadata": {"labels": {level: None}}})
    with s.step("another namespace", "unapproved-namespace"):
        s.admin.must("POST", "/api/v1/namespaces", {"metadata": {"name": "scratch"}})
    with s.step("Events are listed", quiet="events-deleted"):
        s.admin.must("GET", "/api/v1/namespaces/shop/events")
    with s.step("and deleted", "events-deleted=medium"):
        s.admin.must("DELETE", "/api/v1/namespaces/shop/events")
    stranger = s.person("system:node:stranger", "system:nodes").using("kubelet/v1.34.3")
    with s.step("an unknown node joins", "unknown-node=high"):
        stranger.must("POST", "/api/v1/nodes", {"metadata": {"name": "stranger"}})
    with s.step("and fails to a second time", "unknown-node=medium"):
        stranger.refused(409, "POST", "/api/v1/nodes", {"metadata": {"name": "stranger"}})


SCENES = (templates, pods, exposure, configuration)
