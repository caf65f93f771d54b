"""A real Kubernetes control plane on loopback, with audit logging on."""

import http.client
import json
import ssl
import subprocess
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support import Json
from tests.support.pki import Authority
from tests.support.process import PATIENCE_SECONDS, Process, free_port, wait_until

DEFAULT_POLICY = Path(__file__).with_name("audit-policy.yaml")


@dataclass(frozen=True)
class Credential:
    kubeconfig: Path
    token: str | None = None
    pem: Path | None = None


class Client:
    """Talks to the apiserver the way a client-go program does, under a chosen user agent."""

    def __init__(
        self, plane: ControlPlane, credential: Credential, user_agent: str = "curl/7.88.1", source: str = "127.0.0.1"
    ) -> None:
        self._port, self._source = plane.port, source
        self._context = ssl.create_default_context(cafile=plane.authority.cert)
        if credential.pem:
            self._context.load_cert_chain(credential.pem)
        self._headers = {"User-Agent": user_agent, "Accept": "application/json"}
        if credential.token:
            self._headers["Authorization"] = f"Bearer {credential.token}"

    def call(self, method: str, path: str, body: Any = None, **headers: str) -> tuple[int, Json]:
        """`_` in a header's name stands for `-`. A PATCH is a merge patch unless Content_Type says otherwise."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        extra = {name.replace("_", "-"): value for name, value in headers.items()}
        payload = None if body is None else json.dumps(body)
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self._port, context=self._context, timeout=PATIENCE_SECONDS, source_address=(self._source, 0)
        )
        try:
            connection.request(method, path, payload, {**self._headers, "Content-Type": kind, **extra})
            response = connection.getresponse()
            text = response.read()
        finally:
            connection.close()
        return response.status, json.loads(text) if text.startswith(b"{") else {}

    def must(self, method: str, path: str, body: Any = None, **headers: str) -> Json:
        status, reply = self.call(method, path, body, **headers)
        if status >= 300:
            raise RuntimeError(f"{method} {path}: {status} {reply.get('message')}")
        return reply


class ControlPlane:
    """etcd and kube-apiserver, for a `with` block. Audit events go to `audit_log`.

    `flags` come last on the apiserver's command line, so they override. Without `controllers` (the controller manager
    and the scheduler) nothing makes default service accounts, so the admission plugin that wants them is off.
    """

    def __init__(
        self, directory: Path, policy: Path = DEFAULT_POLICY, flags: Sequence[str] = (), controllers: bool = False
    ) -> None:
        self.dir, self.policy, self.flags, self.controllers = directory, policy, flags, controllers
        self.audit_log = directory / "audit.log"
        self.port = free_port()
        self.authority = Authority(directory)
        self.root = self.certificate("kubernetes-super-admin", "system:masters")
        self.api = Client(self, self.root, "kubeadm/v1.34.3 (linux/amd64)")
        self._processes: list[Process] = []

    def __enter__(self) -> ControlPlane:
        try:
            self._start_apiserver(self._start_etcd())
            if self.controllers:
                self._start_controllers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            process.kill()

    def stop_apiserver(self) -> None:
        """Shuts it down in order, which flushes its audit backends."""
        self._apiserver.stop()

    def certificate(self, user: str, *groups: str) -> Credential:
        pem = self.authority.client(user, *groups).pem
        return Credential(self._kubeconfig({"client-certificate": str(pem), "client-key": str(pem)}), pem=pem)

    def bearer(self, token: str) -> Credential:
        return Credential(self._kubeconfig({"token": token}), token=token)

    def service_account(self, namespace: str, name: str) -> Credential:
        """A new service account that may do anything, with a token that `root` minted."""
        accounts = f"/api/v1/namespaces/{namespace}/serviceaccounts"
        self.create_namespace(namespace)
        self.api.must("POST", accounts, {"metadata": {"name": name}})
        binding = {
            "metadata": {"name": f"{namespace}-{name}"},
            "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": namespace}],
        }
        self.api.must("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", binding)
        credential = self.bearer(self.api.must("POST", f"{accounts}/{name}/token", {"spec": {}})["status"]["token"])
        wait_until(lambda: Client(self, credential).call("GET", accounts)[0] == 200, f"{name}'s binding")
        return credential

    def create_namespace(self, name: str) -> None:
        """Does nothing if it exists."""
        if self.api.call("GET", f"/api/v1/namespaces/{name}")[0] == 404:
            self.api.must("POST", "/api/v1/namespaces", {"metadata": {"name": name}})

    def install_crd(self, crd: Json) -> None:
        """Returns once its objects can be written. Does nothing if it exists."""
        crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        if self.api.call("GET", f"{crds}/{crd['metadata']['name']}")[0] == 404:
            self.api.must("POST", crds, crd)
        spec = crd["spec"]
        version = next(version["name"] for version in spec["versions"] if version["served"])

        def discovered() -> bool:
            resources = self.api.call("GET", f"/apis/{spec['group']}/{version}")[1].get("resources", [])
            return any(resource["name"] == spec["names"]["plural"] for resource in resources)

        wait_until(discovered, crd["metadata"]["name"])

    def kubectl(
        self, *arguments: str | Path, who: Credential | None = None, stdin: str = "", check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        command = ["kubectl", f"--kubeconfig={(who or self.root).kubeconfig}", f"--cache-dir={self.dir}/cache"]
        done = subprocess.run([*command, *arguments], input=stdin, text=True, capture_output=True)
        assert not (check and done.returncode), f"kubectl {arguments}: {done.stderr}"
        return done

    def audit_events(self) -> list[Json]:
        """The audit log so far, with every request that has been answered."""
        if self._apiserver.popen.poll() is None:
            # An event is written just after its response, so wait for that of one more request.
            marker = str(uuid.uuid4())
            self.api.call("POST", "/api/v1/namespaces?dryRun=All", {"metadata": {"name": marker}}, Audit_ID=marker)
            wait_until(lambda: marker.encode() in self.audit_log.read_bytes(), "the audit log")
        with self.audit_log.open("rb") as log:
            return [json.loads(line) for line in log if line.endswith(b"\n")]

    def _kubeconfig(self, user: Json) -> Path:
        cluster = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": str(self.authority.cert)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        }
        path = self.dir / f"{uuid.uuid4()}.kubeconfig"
        path.touch(0o600)
        path.write_text(json.dumps(config))
        return path

    def _spawn(self, *command: str) -> Process:
        self._processes.append(Process(command, self.dir / f"{command[0]}.log"))
        return self._processes[-1]

    def _start_etcd(self) -> str:
        url, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self._spawn(
            "etcd",
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={url}",
            f"--advertise-client-urls={url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        return url

    def _start_apiserver(self, etcd: str) -> None:
        serving, signing = self.authority.server("kube-apiserver"), self.authority.server("service-accounts")
        self._apiserver = self._spawn(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none",
            f"--tls-cert-file={serving.cert}",
            f"--tls-private-key-file={serving.key}",
            f"--client-ca-file={self.authority.cert}",
            "--authorization-mode=Node,RBAC",
            "--allow-privileged=true",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={signing.cert}",
            f"--service-account-signing-key-file={signing.key}",
            "--service-cluster-ip-range=10.96.0.0/16",
            f"--audit-policy-file={self.policy}",
            f"--audit-log-path={self.audit_log}",
            "--audit-log-maxsize=10000",
            "--shutdown-watch-termination-grace-period=1s",
            *([] if self.controllers else ["--disable-admission-plugins=ServiceAccount"]),
            *self.flags,
        )
        for path in ("/readyz", "/api/v1/namespaces/default"):
            self._wait_for(self._apiserver, path)

    def _start_controllers(self) -> None:
        manager = self._spawn(
            "kube-controller-manager",
            f"--kubeconfig={self.certificate('system:kube-controller-manager').kubeconfig}",
            "--secure-port=0",
            "--leader-elect=false",
            "--use-service-account-credentials",
            "--service-account-private-key-file=service-accounts.key",
            f"--root-ca-file={self.authority.cert}",
            "--kube-api-qps=200",
            "--kube-api-burst=300",
            "--node-monitor-grace-period=1h",
        )
        scheduler = self.certificate("system:kube-scheduler")
        self._spawn("kube-scheduler", f"--kubeconfig={scheduler.kubeconfig}", "--secure-port=0", "--leader-elect=false")
        self._wait_for(manager, "/api/v1/namespaces/default/serviceaccounts/default")

    def _wait_for(self, process: Process, path: str) -> None:
        process.wait_until(lambda: self.api.call("GET", path)[0] == 200, path)
