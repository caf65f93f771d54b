"""Traffic for a running server, what it reports of itself, and a receiver for its alerts."""

import json
import os
import re
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from tests.support import Json
from tests.support.process import Process, wait_until
from tests.support.product import Kubewitness, Server

START = datetime(2026, 1, 1, tzinfo=UTC)
ALICE = {"username": "alice", "groups": ["system:authenticated"]}
CAPT = {"username": "system:serviceaccount:capt-system:capt-controller-manager"}


def event(number: int, **fields: Any) -> Json:
    """A kubelet's read, with the audit ID str(number), `number` milliseconds after START."""
    time = (START + timedelta(milliseconds=number)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    return {
        "level": "Metadata",
        "auditID": str(number),
        "stage": "ResponseComplete",
        "requestURI": "/api/v1/nodes/node-1",
        "verb": "get",
        "user": {"username": "system:node:node-1", "groups": ["system:nodes"]},
        "userAgent": "kubelet/v1.34.3",
        "objectRef": {"resource": "nodes", "name": "node-1", "apiVersion": "v1"},
        "responseStatus": {"code": 200},
        "requestReceivedTimestamp": time,
        "stageTimestamp": time,
    } | fields


def events(first: int, count: int) -> list[Json]:
    return [event(number) for number in range(first, first + count)]


def hardware_write(number: int, name: str, generation: int, state: str, user: Json) -> Json:
    """Generation 1 creates the Hardware, and later ones patch its state."""
    metadata = {"name": name, "namespace": "eksa-system", "uid": f"uid-{name}"}
    change = {"spec": {"metadata": {"state": state}}}
    stored = {"apiVersion": "tinkerbell.org/v1alpha1", "kind": "Hardware", **change}
    stored["metadata"] = metadata | {"resourceVersion": str(number + 1), "generation": generation}
    return event(
        number,
        level="RequestResponse",
        requestURI=f"/apis/tinkerbell.org/v1alpha1/namespaces/eksa-system/hardware/{name}",
        verb="create" if generation == 1 else "patch",
        user=user,
        userAgent="manager/v0.0.0" if user == CAPT else "kubectl/v1.34.3",
        objectRef={"apiGroup": "tinkerbell.org", "apiVersion": "v1alpha1", "resource": "hardware", **metadata},
        responseStatus={"code": 201 if generation == 1 else 200},
        requestObject=stored if generation == 1 else change,
        responseObject=stored,
    )


def hardware_reset(number: int, user: Json = ALICE) -> list[Json]:
    """Two events, of which the second, `number` + 1, violates tinkerbell-hardware-in-use."""
    name = f"node-{number}"
    return [hardware_write(number, name, 1, "in_use", CAPT), hardware_write(number + 1, name, 2, "provisioning", user)]


def encoded(items: Iterable[Json]) -> list[bytes]:
    return [json.dumps(item, separators=(",", ":")).encode() for item in items]


def event_list(items: Iterable[bytes]) -> bytes:
    return b'{"kind":"EventList","apiVersion":"audit.k8s.io/v1","metadata":{},"items":[' + b",".join(items) + b"]}"


def configure(kubewitness: Kubewitness, **sections: Any) -> list[str | Path]:
    """The flag for a configuration file with these sections."""
    path = kubewitness.dir / "config.yaml"
    path.write_text(json.dumps(sections, default=str))
    return ["--config", path]


def metric(server: Server, name: str, **labels: str) -> float:
    """The sum over the series that have these labels."""
    series = re.findall(rf"^kubewitness_{name}(\{{.*\}})? (\S+)$", server.get("/metrics").body.decode(), re.MULTILINE)
    return sum(float(value) for have, value in series if all(f'{k}="{v}"' in have for k, v in labels.items()))


def wait_for_metric(server: Server, name: str, value: float, **labels: str) -> None:
    server.process.wait_until(lambda: metric(server, name, **labels) == value, f"{name} to be {value}")


def peak_megabytes(process: Process) -> float:
    status = Path(f"/proc/{process.popen.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def cpu_seconds(process: Process) -> float:
    fields = Path(f"/proc/{process.popen.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def sql(db: Path, statement: str) -> list[Any]:
    with closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as connection:
        return connection.execute(statement).fetchall()


def stored_ids(kubewitness: Kubewitness, *flags: str | Path) -> Counter[int]:
    """How often each numbered event is in the database."""
    return Counter(int(row["auditID"]) for row in kubewitness.rows("events", *flags))


class Receiver(ThreadingHTTPServer):
    """Keeps what is posted to it, for a `with` block. `status` is its answer, and it stalls while `open` is clear."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status, self.attempts = 200, 0
        self.open = threading.Event()
        self.open.set()
        self.requests: list[tuple[str, dict[str, str], Any]] = []  # the accepted ones: path, headers, body
        self.tunnels: list[str] = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self) -> None:
        self.open.set()
        self.shutdown()
        super().server_close()

    def alerts(self) -> list[tuple[str, str]]:
        """The status and audit ID of each violation that came in the webhook format."""
        return [(body["status"], each["auditID"]) for _, _, body in self.requests for each in body["violations"]]

    def wait_for(self, status: str, audit_id: str) -> None:
        wait_until(lambda: (status, audit_id) in self.alerts(), f"the {status} alert of {audit_id}")


class _Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.attempts += 1
        self.server.open.wait()
        status = self.server.status
        if status == 200:
            self.server.requests.append((self.path, dict(self.headers), body))
        self.send_response(status)
        self.end_headers()

    def do_CONNECT(self) -> None:
        """Plays a proxy, and then the server behind it."""
        self.server.tunnels.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.close_connection = False

    def log_message(self, format: str, *args: Any) -> None:
        pass
