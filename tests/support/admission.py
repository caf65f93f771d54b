"""ValidatingAdmissionPolicies on a real apiserver."""

import uuid

from tests.support import Json
from tests.support.control_plane import ControlPlane
from tests.support.process import wait_until

POLICIES = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies"
BINDINGS = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings"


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
