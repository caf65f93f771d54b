"""Actors, and steps that note what the rules must say of them."""

import json
import uuid
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.support import Json
from tests.support.control_plane import Client, ControlPlane, Credential
from tests.support.process import wait_until

RBAC = "/apis/rbac.authorization.k8s.io/v1"
JSON_PATCH = {"Content_Type": "application/json-patch+json"}
APPLY = {"Content_Type": "application/apply-patch+yaml"}


def manifest(api_version: str, kind: str, path: str, spec: Json, **metadata: Any) -> Json:
    namespace, _, name = path.rpartition("/")
    place = {"namespace": namespace} if namespace else {}
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **place, **metadata}, "spec": spec}


def binding(name: str, role: str, *subjects: Json) -> Json:
    return {"metadata": {"name": name}, "roleRef": {"kind": "ClusterRole", "name": role}, "subjects": subjects}


class Actor(Client):
    def __init__(self, plane: ControlPlane, name: str, credential: Credential, agent: str = "curl/7.88.1") -> None:
        super().__init__(plane, credential, agent)
        self.plane, self.name, self.credential = plane, name, credential

    def using(self, agent: str) -> Actor:
        return Actor(self.plane, self.name, self.credential, agent)

    def kubectl(self, line: str, *more: str, stdin: Json | None = None, check: bool = True) -> str:
        done = self.plane.kubectl(*line.split(), *more, who=self.credential, stdin=json.dumps(stdin), check=check)
        return done.stdout.strip()

    def apply(self, document: Json, flags: str = "") -> None:
        self.kubectl(f"apply -f - {flags}", stdin=document)

    def refused(self, code: int, method: str, path: str, body: Any = None, **headers: str) -> None:
        status, reply = self.call(method, path, body, **headers)
        assert status == code, f"{method} {path}: {status} {reply}"


class Stage:
    def __init__(self, plane: ControlPlane, kubelet_port: int) -> None:
        self.plane = plane
        self.steps: list[Json] = []
        self.kubelet = self.person("system:node:worker-1", "system:nodes").using("kubelet/v1.34.3")
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet_port}},
        }
        with self.step("a known node joins", quiet="unknown-node"):
            self.kubelet.must("POST", "/api/v1/nodes", {"metadata": {"name": "worker-1"}, "status": status})
        self.admin = self.person("admin@example.com", "admins")
        self.grant(self.admin, "cluster-admin", {"kind": "Group", "name": "admins"})

    def person(self, name: str, *groups: str) -> Actor:
        return Actor(self.plane, name, self.plane.certificate(name, *groups))

    def colleague(self, name: str) -> Actor:
        """A new administrator, so that no rule remembers them."""
        return self.person(f"{name}@example.com", "admins")

    def grant(self, who: Actor, role: str, subject: Json) -> None:
        self.plane.api.must("POST", f"{RBAC}/clusterrolebindings", binding(f"{subject['name']}-{role}", role, subject))
        wait_until(lambda: who.call("GET", "/api/v1/namespaces/default/services")[0] == 200, "the binding")

    def namespaces(self, *names: str) -> None:
        for name in names:
            self.plane.create_namespace(name)
            self.wait_for(f"/api/v1/namespaces/{name}/serviceaccounts/default")

    def wait_for(self, path: str) -> None:
        """Until the object exists, or the list has an item."""

        def found() -> bool:
            status, reply = self.plane.api.call("GET", path)
            return status == 200 and reply.get("items") != []

        wait_until(found, path)

    def controller(self, namespace: str, account: str) -> Actor:
        """A program in a pod of the same name, whose token the kubelet obtained."""
        self.namespaces(namespace)
        base = f"/api/v1/namespaces/{namespace}"
        self.plane.api.must("POST", f"{base}/serviceaccounts", {"metadata": {"name": account}})
        spec = {"nodeName": "worker-1", "serviceAccountName": account, "containers": [{"name": "main", "image": "a"}]}
        self.plane.api.must("POST", f"{base}/pods", {"metadata": {"name": account}, "spec": spec})
        request = {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": account}}}
        tokens = f"{base}/serviceaccounts/{account}/token"
        wait_until(lambda: self.kubelet.call("POST", tokens, request)[0] == 201, "the node's access to the pod")
        token = self.kubelet.must("POST", tokens, request)["status"]["token"]
        actor = Actor(
            self.plane, f"system:serviceaccount:{namespace}:{account}", self.plane.bearer(token), "manager/v0"
        )
        self.grant(actor, "cluster-admin", {"kind": "ServiceAccount", "name": account, "namespace": namespace})
        return actor

    @contextmanager
    def step(self, what: str, *fires: str, quiet: str = "") -> Iterator[None]:
        """Each of `fires`, "RULE" or "RULE=SEVERITY", must be reported for just one request made meanwhile, by anyone.

        `quiet` names, with spaces between, rules that must not be.
        """
        first = self._mark()
        yield
        self.steps.append({"what": what, "from": first, "to": self._mark(), "fires": fires, "quiet": quiet.split()})

    def _mark(self) -> str:
        """The audit ID of a request that stands between two steps."""
        marker = str(uuid.uuid4())
        self.plane.api.call("GET", "/api/v1/namespaces/default", Audit_ID=marker)
        return marker

    def save(self, stem: Path) -> None:
        events = self.plane.audit_events()
        # An event is stamped just after its answer is sent, but always received before the next marker is.
        received = {event["auditID"]: event["requestReceivedTimestamp"] for event in events}
        lines = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events if event["verb"] != "watch")
        Path(f"{stem}.jsonl.zst").write_bytes(zstd.compress(lines.encode(), 15))
        steps = [step | {"from": received[step["from"]], "to": received[step["to"]]} for step in self.steps]
        Path(f"{stem}.expected.jsonl").write_text("".join(json.dumps(step) + "\n" for step in steps))
