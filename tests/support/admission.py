"""ValidatingAdmissionPolicies on a real apiserver."""

import json
import re
import uuid
from pathlib import Path

from tests.support import Json
from tests.support.control_plane import ControlPlane
from tests.support.process import wait_until

POLICIES = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies"
BINDINGS = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings"
CLUSTER_SCOPED = ("ClusterRole", "ValidatingAdmissionPolicy", "ControlConfiguration")


def logging_bodies(directory: Path) -> ControlPlane:
    """A control plane of its own, since policies reach every namespace, that logs the bodies of all requests."""
    rules = [
        {"level": "None", "users": ["system:apiserver"], "verbs": ["get", "list", "watch"]},
        {"level": "RequestResponse"},
    ]
    policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": rules}
    (directory / "policy.json").write_text(json.dumps(policy))
    return ControlPlane(directory, directory / "policy.json")


def collection(manifest: Json) -> str:
    """Where to POST it."""
    version, kind = manifest["apiVersion"], manifest["kind"]
    resource = re.sub("ys$", "ies", re.sub("ss$", "s", kind.lower() + "s")).replace("ingress", "ingresses")
    namespace = manifest["metadata"].get("namespace", "default")
    scope = "" if kind.startswith(CLUSTER_SCOPED) else f"/namespaces/{namespace}"
    return f"/{'apis' if '/' in version else 'api'}/{version}{scope}/{resource}"


def install_probe(plane: ControlPlane, name: str, expression: str) -> bool:
    """Has the apiserver hold new ConfigMaps of this name to `expression`. False if it refuses the expression."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    spec = {
        "matchConstraints": {"resourceRules": [rule | {"resourceNames": [name]}]},
        "validations": [{"expression": expression}],
    }
    if plane.api.call("POST", POLICIES, {"metadata": {"name": name}, "spec": spec})[0] != 201:
        return False
    binding = {"metadata": {"name": name}, "spec": {"policyName": name, "validationActions": ["Deny"]}}
    plane.api.must("POST", BINDINGS, binding)
    return True


def probe(plane: ControlPlane, name: str) -> tuple[int, Json]:
    return plane.api.call("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", {"metadata": {"name": name}})


def wait_until_enforced(plane: ControlPlane) -> None:
    """The apiserver takes up policies and bindings in order, a moment after it stores them."""
    name = f"probe-{uuid.uuid4()}"
    assert install_probe(plane, name, "false")
    wait_until(lambda: probe(plane, name)[0] == 422, "the policies to be enforced")


def wait_until_admitted(plane: ControlPlane, method: str, path: str, body: Json) -> None:
    wait_until(lambda: plane.api.call(method, f"{path}?dryRun=All", body)[0] < 300, f"{method} {path} to be admitted")
