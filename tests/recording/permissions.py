"""Roles, bindings, Secrets, tokens and certificates."""

import base64
import subprocess

from tests.recording.stage import JSON_PATCH, RBAC, Actor, Stage, binding, manifest
from tests.support import Json
from tests.support.process import wait_until

ROLES, BINDINGS = f"{RBAC}/clusterroles", f"{RBAC}/clusterrolebindings"
SELF_GRANT = "rbac-self-grant"


def rule(resource: str, *verbs: str, group: str = "") -> Json:
    return {"apiGroups": [group], "resources": [resource], "verbs": verbs}


def append(who: Actor, url: str, field: str, item: Json) -> None:
    who.must("PATCH", url, [{"op": "add", "path": f"/{field}/-", "value": item}], **JSON_PATCH)


def roles(s: Stage) -> None:
    gains = {
        "role-wildcard": rule("*", "get"),
        "role-escalation-verbs": rule("users", "impersonate"),
        "role-pod-exec": rule("pods/exec", "create"),
        "role-node-proxy": rule("nodes/proxy", "get"),
        "role-secret-access": rule("secrets", "list"),
        "role-write-verbs": rule("services", "delete"),
    }
    with s.step("a role that reads pods", quiet=f"{' '.join(gains)} system-role-changed {SELF_GRANT}"):
        s.admin.must("POST", ROLES, {"metadata": {"name": "growing"}, "rules": [rule("pods", "get")]})
    for name, gain in gains.items():
        with s.step(f"the role gains {gain}", name):
            append(s.admin, f"{ROLES}/growing", "rules", gain)
    with s.step("it gains nothing but a label", quiet=" ".join(gains)):
        s.admin.must("PATCH", f"{ROLES}/growing", {"metadata": {"labels": {"team": "a"}}})
    with s.step("a system role is deleted", "system-role-changed=high"):
        s.admin.must("DELETE", f"{ROLES}/system:heapster")


def self_grants(s: Stage) -> None:
    lead = s.person("lead@example.com", "leads")
    rules = [rule("services", "list"), rule("clusterroles", "patch", "escalate", group="rbac.authorization.k8s.io")]
    rules.append(rule("clusterrolebindings", "create", group="rbac.authorization.k8s.io"))
    s.admin.must("POST", ROLES, {"metadata": {"name": "leads"}, "rules": rules})
    s.grant(lead, "leads", {"kind": "Group", "name": "leads"})
    with s.step("a role that the writer does not hold is widened", quiet=f"{SELF_GRANT} rbac-escalation-refused"):
        append(lead, f"{ROLES}/growing", "rules", rule("nodes", "get"))
    with s.step("one that they hold is", f"{SELF_GRANT}=high"):
        append(lead, f"{ROLES}/leads", "rules", rule("nodes", "get"))
    with s.step("RBAC refuses a binding to more than they have", "rbac-escalation-refused=medium", quiet=SELF_GRANT):
        lead.refused(403, "POST", BINDINGS, binding("mine", "cluster-admin", {"kind": "User", "name": lead.name}))
    s.admin.must("POST", BINDINGS, binding("viewers", "view", {"kind": "User", "name": "bob"}))
    with s.step("their own group is patched into a binding", f"{SELF_GRANT}=high"):
        append(s.admin, f"{BINDINGS}/viewers", "subjects", {"kind": "Group", "name": "admins"})


def bindings(s: Stage) -> None:
    quiet = "cluster-admin-granted everyone-bound service-account-bound service-account-edits-rbac"
    with s.step("a user may view", quiet=quiet):
        s.admin.must("POST", BINDINGS, binding("carol", "view", {"kind": "User", "name": "carol"}))
    with s.step("a user is patched into the administrators' binding", "cluster-admin-granted=high"):
        append(s.admin, f"{BINDINGS}/admins-cluster-admin", "subjects", {"kind": "User", "name": "carol"})
    with s.step("a service account is bound", "service-account-bound"):
        append(
            s.admin, f"{BINDINGS}/carol", "subjects", {"kind": "ServiceAccount", "name": "a", "namespace": "default"}
        )
    with s.step("every service account is", "everyone-bound=medium"):
        append(s.admin, f"{BINDINGS}/carol", "subjects", {"kind": "Group", "name": "system:serviceaccounts"})
    installer = s.controller("tools", "installer")
    with s.step("a workload creates two roles", "service-account-edits-rbac=low"):
        for name in ("first", "second"):
            installer.must("POST", ROLES, {"metadata": {"name": name}})


def secrets(s: Stage) -> None:
    s.namespaces("payments")
    url, reader, app = "/api/v1/namespaces/payments/secrets", s.colleague("reader"), s.controller("apps", "app")
    with s.step("Secrets are created", quiet="secret-changed token-secret-created"):
        for i in range(15):
            s.admin.must("POST", url, {"metadata": {"name": f"key-{i}"}, "stringData": {"key": "not-a-secret"}})
    with s.step("a workload reads one twice", "secret-read-by-workload", quiet="secret-read secrets-listed"):
        for _ in range(2):
            app.must("GET", f"{url}/key-0")
    with s.step("and again", quiet="secret-read-by-workload"):
        app.must("GET", f"{url}/key-0")
    with s.step("a person reads one often", "secret-read=low", quiet="secret-read-burst secret-read-refused"):
        for _ in range(15):
            reader.must("GET", f"{url}/key-0")
    with s.step("then all the others", "secret-read-burst=high"):
        for i in range(1, 15):
            reader.must("GET", f"{url}/key-{i}")
    with s.step("and lists those of every namespace", "secrets-listed=medium"):
        reader.must("GET", "/api/v1/secrets")
    with s.step("someone may not", "secret-read-refused=low"):
        s.person("guest@example.com").refused(403, "GET", f"{url}/key-0")
    with s.step("a person changes one", "secret-changed=low"):
        reader.must("PATCH", f"{url}/key-0", {"stringData": {"key": "nor-is-this"}})
    with s.step("a Secret for a lasting token", "token-secret-created=medium"):
        metadata = {"name": "token", "annotations": {"kubernetes.io/service-account.name": "default"}}
        reader.must("POST", url, {"metadata": metadata, "type": "kubernetes.io/service-account-token"})
    with s.step("a person mints a token for a month", "token-minted=high"):
        reader.kubectl("create token default -n payments --duration=720h")
    with s.step("the kubelet mints one", quiet="token-minted"):
        request = {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": "app"}}}
        s.kubelet.must("POST", "/api/v1/namespaces/apps/serviceaccounts/app/token", request)


def certificates(s: Stage) -> None:
    command = "openssl req -new -newkey ed25519 -nodes -keyout /dev/null -subj /CN=dave"
    request = base64.b64encode(subprocess.run(command.split(), check=True, capture_output=True).stdout).decode()
    url = "/apis/certificates.k8s.io/v1/certificatesigningrequests"

    def ask(name: str, signer: str) -> None:
        spec = {"request": request, "signerName": signer, "usages": ["client auth"]}
        s.admin.must("POST", url, manifest("certificates.k8s.io/v1", "CertificateSigningRequest", name, spec))

    with s.step("a certificate from another signer", quiet="client-certificate"):
        ask("mesh", "example.com/mesh")
    with s.step("a client certificate is requested", "client-certificate=low"):
        ask("dave", "kubernetes.io/kube-apiserver-client")
    with s.step("and approved by who asked", "client-certificate=high"):
        s.admin.kubectl("certificate approve dave")


def anonymous(s: Stage) -> None:
    nobody = Actor(s.plane, "system:anonymous", s.plane.bearer(""))
    with s.step("an anonymous request is refused", quiet="anonymous-request"):
        nobody.refused(403, "GET", "/api/v1/namespaces/default/pods")
    with s.step("anonymous callers are bound to a role", "everyone-bound=high"):
        s.admin.must("POST", BINDINGS, binding("open", "edit", {"kind": "User", "name": nobody.name}))
    with s.step("one lists pods", "anonymous-request=high"):
        wait_until(lambda: nobody.call("GET", "/api/v1/namespaces/default/pods")[0] == 200, "the binding")
    with s.step("and creates one", "anonymous-request=critical"):
        pod = manifest("v1", "Pod", "stranger", {"containers": [{"name": "a", "image": "registry.example.com/a"}]})
        nobody.must("POST", "/api/v1/namespaces/default/pods", pod)
    s.admin.must("DELETE", f"{BINDINGS}/open")


SCENES = (roles, self_grants, bindings, secrets, certificates, anonymous)
