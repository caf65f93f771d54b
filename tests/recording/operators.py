"""The failures that the operator packs are for, made in more ways than the incident log has."""

from pathlib import Path
from typing import Any

import yaml

from tests.recording.stage import APPLY, JSON_PATCH, Actor, Stage, manifest
from tests.support import Json
from tests.support.admission import BINDINGS, POLICIES, wait_until_enforced

IN_USE = "tinkerbell-hardware-in-use"
# No conversion webhook runs here, so each of these is served in one version.
ONLY_VERSION = {"clusters.cluster.x-k8s.io": "v1beta1", "machinedeployments.cluster.x-k8s.io": "v1beta2"}


def install(s: Stage, crds: Path) -> None:
    for path in sorted(crds.glob("*.yaml")):
        crd = next(filter(None, yaml.load_all(path.read_text(), yaml.CSafeLoader)))
        if only := ONLY_VERSION.get(crd["metadata"]["name"]):
            crd["spec"]["versions"] = [v | {"storage": True} for v in crd["spec"]["versions"] if v["name"] == only]
        s.plane.install_crd(crd)
    s.namespaces("metal", "metadata-only", "fleet", "search")


def hardware(path: str) -> Json:
    interface = {"dhcp": {"mac": "02:00:00:00:00:01"}, "netboot": {"allowPXE": True}}
    spec = {"interfaces": [interface], "metadata": {"state": "provisioning"}}
    return manifest("tinkerbell.org/v1alpha1", "Hardware", path, spec)


def allow_pxe(value: bool) -> list[Json]:
    return [{"op": "replace", "path": "/spec/interfaces/0/netboot/allowPXE", "value": value}]


def tinkerbell(s: Stage) -> None:
    capt = s.controller("capt-system", "capt-controller-manager")
    tink = s.controller("tink-system", "tink-controller-manager")
    clusterctl = s.admin.using("clusterctl/v1.8.3")
    url = "/apis/tinkerbell.org/v1alpha1/namespaces/metal/hardware"
    ownership = {
        "labels": {"v1alpha1.tinkerbell.org/ownerName": "machine"},
        "finalizers": ["tinkerbellmachine.infrastructure.cluster.x-k8s.io"],
        "annotations": {"v1alpha1.tinkerbell.org/provisioned": "true"},
    }
    with s.step("CAPT provisions Hardware", quiet=f"{IN_USE} unseen-edit"):
        for name in ("pxe", "replaced", "applied", "deleted", "moved", "swept"):
            s.admin.must("POST", url, hardware(f"metal/{name}"))
            capt.must("PATCH", f"{url}/{name}", {"metadata": ownership, "spec": {"metadata": {"state": "in_use"}}})
            capt.must("PATCH", f"{url}/{name}", allow_pxe(False), **JSON_PATCH)
    with s.step("Tink toggles allowPXE", quiet=IN_USE):
        for value in (True, False):
            tink.must("PATCH", f"{url}/pxe", allow_pxe(value), **JSON_PATCH)
    with s.step("a person turns allowPXE on with a JSON patch", f"{IN_USE}=critical"):
        s.admin.must("PATCH", f"{url}/pxe", allow_pxe(True), **JSON_PATCH)
    with s.step("kubectl replace drops the state and the ownership", f"{IN_USE}=critical"):
        s.admin.kubectl("replace -f -", stdin=hardware("metal/replaced"))
    with s.step("server-side apply takes the state over, claiming to be the CLI", f"{IN_USE}=critical"):
        s.admin.apply(hardware("metal/applied"), "--server-side --force-conflicts --field-manager=eks-a-cli")
    with s.step("Hardware in use is deleted", f"{IN_USE}=critical"):
        s.admin.must("DELETE", f"{url}/deleted")
    with s.step("or swept up by a deletecollection", f"{IN_USE}=critical"):
        s.admin.must("DELETE", f"{url}?fieldSelector=metadata.name=swept")
    for_move = [
        {"op": "add", "path": "/metadata/annotations", "value": {"clusterctl.cluster.x-k8s.io/delete-for-move": ""}}
    ]
    with s.step("clusterctl move replaces the annotations", f"{IN_USE}=low"):
        clusterctl.must("PATCH", f"{url}/moved", for_move, **JSON_PATCH)
    with s.step("deletes the Hardware", f"{IN_USE}=low"):
        clusterctl.must("DELETE", f"{url}/moved")
    with s.step("and empties its finalizers", f"{IN_USE}=low"):
        clusterctl.must("PATCH", f"{url}/moved", {"metadata": {"finalizers": []}})
    unlogged = url.replace("metal", "metadata-only")
    s.admin.must("POST", unlogged, hardware("metadata-only/node"))
    with s.step("CAPT writes where no bodies are logged", quiet="unseen-edit"):
        capt.must("PATCH", f"{unlogged}/node", {"spec": {"metadata": {"state": "in_use"}}})
    with s.step("a person does", "unseen-edit=low"):
        s.admin.must("PATCH", f"{unlogged}/node", {"spec": {"metadata": {"state": "provisioning"}}})


def eksa_cluster(name: str, **spec: Any) -> Json:
    machines = {"machineGroupRef": {"kind": "VSphereMachineConfig", "name": "machines"}}
    blocks = {"pods": {"cidrBlocks": ["192.168.0.0/16"]}, "services": {"cidrBlocks": ["10.96.0.0/12"]}}
    base = {
        "kubernetesVersion": "1.30",
        "managementCluster": {"name": "mgmt"},
        "datacenterRef": {"kind": "VSphereDatacenterConfig", "name": "dc-1"},
        "controlPlaneConfiguration": {"count": 3, "endpoint": {"host": "192.0.2.10"}, **machines},
        "workerNodeGroupConfigurations": [{"name": "md-0", "count": 2, **machines}],
        "clusterNetwork": {"cniConfig": {"cilium": {}}, **blocks},
    }
    return manifest("anywhere.eks.amazonaws.com/v1alpha1", "Cluster", f"fleet/{name}", base | spec)


def eks_anywhere(s: Stage) -> None:
    url = "/apis/anywhere.eks.amazonaws.com/v1alpha1/namespaces/fleet/clusters"
    bundles = {"apiVersion": "anywhere.eks.amazonaws.com/v1alpha1", "name": "bundles-1", "namespace": "eksa-system"}
    every = "eksa-unsupported-create eksa-invalid-spec eksa-immutable-field eksa-paused-bypass eksa-bundles-ref-removed"
    with s.step("workload clusters are created and upgraded", quiet=f"{every} eksa-unsupported-upgrade"):
        s.admin.must("POST", url, eksa_cluster("old", bundlesRef=bundles))
        s.admin.must("POST", url, eksa_cluster("new", eksaVersion="v0.21.0"))
        s.admin.must("PATCH", f"{url}/new", {"spec": {"kubernetesVersion": "1.31", "eksaVersion": "v0.22.0"}})
    with s.step("a management cluster is created by server-side apply", "eksa-unsupported-create=high"):
        s.admin.apply(eksa_cluster("mgmt", bundlesRef=bundles), "--server-side")
    with s.step("an upgrade skips a version", "eksa-unsupported-upgrade=high"):
        s.admin.must("PATCH", f"{url}/new", {"spec": {"kubernetesVersion": "1.33"}})
    with s.step("today's webhook freezes the node mask", "eksa-immutable-field=high"):
        s.admin.must("PATCH", f"{url}/new", {"spec": {"clusterNetwork": {"nodes": {"cidrMaskSize": 25}}}})
    with s.step("a JSON patch removes the workers", "eksa-invalid-spec=medium"):
        s.admin.must(
            "PATCH", f"{url}/old", [{"op": "remove", "path": "/spec/workerNodeGroupConfigurations"}], **JSON_PATCH
        )
    s.admin.must("PATCH", f"{url}/old", {"metadata": {"annotations": {"anywhere.eks.amazonaws.com/paused": "true"}}})
    with s.step("the CLI moves a paused cluster", "eksa-paused-bypass=low"):
        s.admin.must("PATCH", f"{url}/old?fieldManager=eks-a-cli", {"spec": {"datacenterRef": {"name": "dc-2"}}})
    with s.step("kubectl replace leaves bundlesRef out", "eksa-bundles-ref-removed=high"):
        s.admin.kubectl("replace -f -", stdin=eksa_cluster("mgmt"))


def remediation(scan: str) -> Json:
    spec = {
        "apply": False,
        "current": {"object": {"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "KubeletConfig"}},
    }
    labels = {"compliance.openshift.io/scan-name": scan}
    return manifest("compliance.openshift.io/v1alpha1", "ComplianceRemediation", scan, spec, labels=labels)


def compliance(s: Stage) -> None:
    operator = s.controller("openshift-compliance", "compliance-operator")
    url = "/apis/compliance.openshift.io/v1alpha1/namespaces/openshift-compliance"
    version = "machineconfiguration.openshift.io/v1"
    no_pool, wide, tampered = (f"compliance-remediation-{name}" for name in ("no-pool", "wide-pool", "tampered"))
    for role in ("edge", "worker"):
        spec = {"nodeSelector": {f"node-role.kubernetes.io/{role}": ""}}
        s.admin.must(
            "POST", f"{url}/compliancescans", manifest("compliance.openshift.io/v1alpha1", "ComplianceScan", role, spec)
        )
    with s.step("no pool was ever seen", quiet=no_pool):
        operator.must("POST", f"{url}/complianceremediations", remediation("edge"))
    with s.step("the operator says that there is none", f"{no_pool}=high"):
        status = {"applicationState": "Error", "errorMessage": "no matching MachineconfigPool"}
        operator.must("PATCH", f"{url}/complianceremediations/edge/status", {"status": status})
    for role in ("worker", "master"):
        selector = {"nodeSelector": {"matchLabels": {f"node-role.kubernetes.io/{role}": ""}}}
        pool = manifest(version, "MachineConfigPool", role, selector, labels={"pool": role, "managed": "true"})
        s.admin.must("POST", f"/apis/{version}/machineconfigpools", pool)
    with s.step("a remediation with a pool is created and applied", quiet=f"{no_pool} controller-owned-edit"):
        operator.must("POST", f"{url}/complianceremediations", remediation("worker"))
        s.admin.must("PATCH", f"{url}/complianceremediations/worker", {"spec": {"apply": True}})
    with s.step("the one without is set to apply", f"{no_pool}=high"):
        s.admin.must("PATCH", f"{url}/complianceremediations/edge", {"spec": {"apply": True}})

    configs, fix = f"/apis/{version}/kubeletconfigs", {"spec": {"kubeletConfig": {"eventRecordQPS": 10}}}
    for name, labels in (("narrow", {"pool": "worker"}), ("wide", {"managed": "true"})):
        config = {"machineConfigPoolSelector": {"matchLabels": labels}, "kubeletConfig": {"maxPods": 200}}
        s.admin.must("POST", configs, manifest(version, "KubeletConfig", name, config))
    with s.step("the operator patches one pool's KubeletConfig", quiet=f"{wide} {tampered}"):
        operator.must("PATCH", f"{configs}/narrow", fix)
    with s.step("and one that selects two", f"{wide}=medium"):
        operator.must("PATCH", f"{configs}/wide", fix)
    with s.step("its owner changes their own field", quiet=tampered):
        s.admin.must("PATCH", f"{configs}/narrow", {"spec": {"kubeletConfig": {"maxPods": 250}}})
    with s.step("then the operator's", f"{tampered}=high", "controller-owned-edit=medium"):
        s.admin.must("PATCH", f"{configs}/narrow", {"spec": {"kubeletConfig": {"eventRecordQPS": None}}})
    with s.step("a patched KubeletConfig is deleted", f"{tampered}=high"):
        s.admin.must("DELETE", f"{configs}/wide")


def elasticsearch(name: str, template: Json, version: str = "v1") -> Json:
    spec = {"version": "8.15.0", "nodeSets": [{"name": "hot", "count": 3, "podTemplate": template}]}
    return manifest(f"elasticsearch.k8s.elastic.co/{version}", "Elasticsearch", f"search/{name}", spec)


def eck(s: Stage) -> None:
    url = "/apis/elasticsearch.k8s.elastic.co/v1/namespaces/search/elasticsearches"
    slip, unknown, dropped = {"tolerations": [{"key": "gvisor"}]}, "eck-unknown-field", "unknown-field-dropped"
    with s.step("a valid template", quiet=f"{unknown} {dropped}"):
        s.admin.apply(elasticsearch("good", {"spec": slip}))
    with s.step("v1beta1 prunes the slip, which kubectl apply recorded", unknown, dropped):
        s.admin.apply(elasticsearch("beta", slip, "v1beta1"), "--validate=false")
    s.admin.must("POST", url, elasticsearch("patched", {}))
    with s.step("v1beta1 prunes it from a patch", unknown, dropped):
        changed = elasticsearch("patched", slip)["spec"] | {"version": "8.16.0"}
        s.admin.must("PATCH", f"{url.replace('v1', 'v1beta1')}/patched", {"spec": changed})
    with s.step("a JSON patch adds a typo", f"{unknown}=medium"):
        typo = [{"op": "add", "path": "/spec/nodeSets/0/podTemplate/spec/nodeSelecter", "value": {"disk": "ssd"}}]
        s.admin.must("PATCH", f"{url}/good", typo, **JSON_PATCH)
    with s.step("a node set is put before the one with the typo", quiet=unknown):
        s.admin.must(
            "PATCH", f"{url}/good", [{"op": "add", "path": "/spec/nodeSets/0", "value": {"name": "new"}}], **JSON_PATCH
        )
    with s.step("the server drops a key of a JSON patch", dropped):
        steps = [{"op": "add", "path": f"/spec/{key}", "value": "8.17.0"} for key in ("version", "imag")]
        s.admin.must("PATCH", f"{url}/good", steps, **JSON_PATCH)


def refuse_unitless_timeouts(admin: Actor) -> None:
    """Stands in for Cluster API's webhook."""
    rule = {
        "apiGroups": ["cluster.x-k8s.io"],
        "apiVersions": ["*"],
        "operations": ["UPDATE"],
        "resources": ["clusters"],
    }
    check = {"expression": "object.spec.topology.controlPlane.nodeDrainTimeout.matches('[smh]$')"}
    policy = {"matchConstraints": {"resourceRules": [rule]}, "validations": [check]}
    admin.must("POST", POLICIES, {"metadata": {"name": "capi"}, "spec": policy})
    admin.must(
        "POST", BINDINGS, {"metadata": {"name": "capi"}, "spec": {"policyName": "capi", "validationActions": ["Deny"]}}
    )
    wait_until_enforced(admin.plane)


def cluster_api(s: Stage) -> None:
    capi, bad = s.controller("capi-system", "capi-manager"), "capi-invalid-duration"
    url = "/apis/cluster.x-k8s.io/v1beta1/namespaces/fleet/clusters"

    def cluster(timeout: str) -> Json:
        topology = {"class": "standard", "version": "v1.30.0", "controlPlane": {"nodeDrainTimeout": timeout}}
        return manifest("cluster.x-k8s.io/v1beta1", "Cluster", "fleet/prod", {"topology": topology})

    with s.step("a valid timeout", quiet=bad):
        s.admin.must("POST", url, cluster("10s"))
    with s.step("admission policies are installed", quiet=bad):
        refuse_unitless_timeouts(s.admin)
    with s.step("admission refuses the controller's quoted timeout, which it tries three times", f"{bad}=medium"):
        for _ in range(3):
            capi.refused(422, "PATCH", f"{url}/prod?fieldManager=capi-topology&force=true", cluster('"10s"'), **APPLY)
    with s.step("a dry run with a negative one", f"{bad}=medium"):
        s.admin.must("PATCH", f"{url}/prod?dryRun=All", cluster("-5m"))
    with s.step("v1beta2's schema refuses negative seconds", f"{bad}=medium"):
        spec = {"clusterName": "prod", "template": {"spec": {"deletion": {"nodeDrainTimeoutSeconds": -1}}}}
        deployments = "/apis/cluster.x-k8s.io/v1beta2/namespaces/fleet/machinedeployments"
        s.admin.refused(422, "POST", deployments, manifest("cluster.x-k8s.io/v1beta2", "MachineDeployment", "md", spec))


SCENES = (tinkerbell, eks_anywhere, compliance, eck, cluster_api)
