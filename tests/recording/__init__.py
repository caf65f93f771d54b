"""Acts out, on a real control plane, a request that breaks each built-in rule and a harmless twin.

The apiserver, its controllers and kubectl are real. The operators' writes are scripted, under pod-bound tokens.
"""

import socket
from pathlib import Path

import yaml

from tests.recording import access, operators, permissions, workloads
from tests.recording.stage import Stage
from tests.support.control_plane import DEFAULT_POLICY, ControlPlane


def record(work: Path, crds: Path, stem: Path) -> None:
    """Writes STEM.jsonl.zst and STEM.expected.jsonl. `crds` is a folder of the operators' CRDs."""
    policy = yaml.safe_load(DEFAULT_POLICY.read_text())
    policy["rules"].insert(0, {"level": "RequestResponse", "namespaces": ["payments"], "verbs": ["create", "patch"]})
    (work / "policy.yaml").write_text(yaml.safe_dump(policy))
    with socket.socket() as no_kubelet, ControlPlane(work, work / "policy.yaml", controllers=True) as plane:
        # Bound and never listening: execs and proxied requests are authorized and logged, then go nowhere.
        no_kubelet.bind(("127.0.0.1", 0))
        stage = Stage(plane, no_kubelet.getsockname()[1])
        operators.install(stage, crds)
        for scene in (*operators.SCENES, *permissions.SCENES, *workloads.SCENES, *access.SCENES):
            scene(stage)
        stage.save(stem)
