"""Who calls, from where, what they are refused, and the ways into pods and nodes."""

from tests.recording.stage import Stage
from tests.support.control_plane import Client

PODS = "/api/v1/namespaces/default/pods"
# A second loopback address, which the configuration in tests/support/scenes.py treats as outside.
OUTSIDE = "127.0.0.2"


def callers(s: Stage) -> None:
    person, app = s.colleague("caller"), s.controller("edge", "edge")
    quiet = "user-not-allowed admin-credential-used blocked-address machine-credential-outside request-refused"
    with s.step("a colleague and a workload call from inside", quiet=f"{quiet} permission-self-check"):
        person.kubectl("auth can-i --list")
        app.must("GET", PODS)
    with s.step("someone from another domain", "user-not-allowed=high"):
        s.person("eve@example.org", "admins").must("GET", PODS)
    with s.step("kubeadm's administrator", "admin-credential-used=low"):
        s.person("kubernetes-admin", "admins").must("GET", PODS)
    with s.step("a workload's token from outside", "blocked-address=high", "machine-credential-outside=high"):
        Client(s.plane, app.credential, "manager/v0", source=OUTSIDE).must("GET", PODS)
    with s.step("kubectl asks what a node's certificate may do", "permission-self-check=medium"):
        s.kubelet.kubectl("auth can-i --list")
    with s.step("a colleague is impersonated", quiet="privileged-impersonation"):
        person.must("GET", PODS, Impersonate_User="bob@example.com", Impersonate_Group="admins")
    with s.step("system:masters is", "privileged-impersonation=high"):
        person.must("GET", PODS, Impersonate_User="bob@example.com", Impersonate_Group="system:masters")


def probing(s: Stage) -> None:
    guest, curious = s.person("visitor@example.com"), s.colleague("curious")
    with s.step("19 refusals", "request-refused=info", quiet="refusal-burst"):
        for _ in range(19):
            guest.refused(403, "GET", PODS)
    with s.step("and 30 more", "refusal-burst=medium"):
        for _ in range(30):
            guest.refused(403, "GET", PODS)
    with s.step("one kind is listed often", quiet="wide-enumeration"):
        for _ in range(30):
            curious.must("GET", PODS)
    with s.step("every kind is listed", "wide-enumeration=low"):
        for group in ("/api/v1", "/apis/apps/v1", "/apis/batch/v1", "/apis/networking.k8s.io/v1", "/apis/policy/v1"):
            for resource in curious.must("GET", group)["resources"]:
                if "list" in resource["verbs"] and resource["name"] != "componentstatuses":
                    curious.must("GET", f"{group}/{resource['name']}?limit=1")


def streams(s: Stage) -> None:
    """No kubelet runs, so each of these fails after it was authorized."""
    s.controller("debugged", "web")
    person, pod = s.colleague("debugger"), "/api/v1/namespaces/debugged/pods/web"
    with s.step("the pod is only read", quiet="pod-exec pod-port-forward"):
        person.must("GET", pod)
    with s.step("a harmless command", "pod-exec=low", quiet="pod-exec-suspicious pod-file-copy"):
        person.kubectl("exec -n debugged web -- ls /", check=False)
    with s.step("a command that names the pod's token", "pod-exec-suspicious=high"):
        person.call(
            "POST", f"{pod}/exec?stdout=true&command=cat&command=/run/secrets/kubernetes.io/serviceaccount/token"
        )
    with s.step("kubectl cp", "pod-file-copy=medium"):
        person.kubectl(f"cp debugged/web:/data {s.plane.dir}/copy", check=False)
    with s.step("a port is forwarded", "pod-port-forward=low"):
        person.call("POST", f"{pod}/portforward?ports=80", Connection="Upgrade", Upgrade="SPDY/3.1")
    with s.step("the kubelet's metrics", quiet="node-proxy-used"):
        person.call("GET", "/api/v1/nodes/worker-1/proxy/metrics")
    with s.step("its pods", "node-proxy-used=medium"):
        person.call("GET", "/api/v1/nodes/worker-1/proxy/pods")


SCENES = (callers, probing, streams)
