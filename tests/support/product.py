"""The kubewitness binary, run as a user runs it."""

import http.client
import json
import ssl
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support import Json
from tests.support.process import PATIENCE_SECONDS, Process, free_port

SANITIZER_REPORTS = ("ERROR: AddressSanitizer", "ERROR: LeakSanitizer", "WARNING: ThreadSanitizer", ": runtime error: ")


def assert_no_sanitizer_report(output: str) -> None:
    assert not any(report in output for report in SANITIZER_REPORTS), output[-8000:]


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Server:
    """A running `serve` or `forward`."""

    process: Process
    port: int
    tls: ssl.SSLContext | None = None
    ingest_token = "ingest-token-for-tests-0123456789"
    read_token = "read-token-for-tests-0123456789ab"

    @property
    def url(self) -> str:
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"

    def connect(self) -> http.client.HTTPConnection:
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)

    def request(self, method: str, path: str, token: str | None = None, body: bytes | None = None) -> Reply:
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        connection = self.connect()
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path: str) -> Reply:
        return self.request("GET", path, self.read_token)

    def post_events(self, events: Iterable[Json], path: str = "/audit") -> Reply:
        batch = {"kind": "EventList", "apiVersion": "audit.k8s.io/v1", "metadata": {}, "items": list(events)}
        return self.request("POST", path, self.ingest_token, json.dumps(batch).encode())

    def wait_until_ready(self) -> Server:
        self.process.wait_until(lambda: self.request("GET", "/readyz").status == 200, "/readyz")
        return self


class Kubewitness:
    """Runs commands in `directory`, so that they share the default database, `db`."""

    def __init__(self, binary: Path, directory: Path) -> None:
        self.binary, self.dir, self.db = binary, directory, directory / "kubewitness.db"
        self._processes: list[Process] = []

    def run(
        self, *arguments: str | Path, stdin: str = "", exit_code: int | None = 0
    ) -> subprocess.CompletedProcess[str]:
        """Fails unless the command ends with `exit_code`; None accepts any."""
        done = subprocess.run(
            [self.binary, *arguments], cwd=self.dir, input=stdin, capture_output=True, text=True, errors="replace"
        )
        assert_no_sanitizer_report(done.stderr)
        assert exit_code in (None, done.returncode), f"{arguments} exited with {done.returncode}: {done.stderr}"
        return done

    def rows(self, *arguments: str | Path) -> list[Json]:
        """Every row of a list command, such as rows("violations", "--rule", "rbac-self-grant")."""
        output = self.run(*arguments, "--limit", "0", "-o", "jsonl").stdout
        return [json.loads(line) for line in output.split("\n") if line]

    def start(self, *arguments: str | Path) -> Process:
        """Runs a command in the background, until the test ends at the latest."""
        log = self.dir / f"kubewitness-{len(self._processes)}.log"
        self._processes.append(Process([self.binary, *arguments], log))
        return self._processes[-1]

    def serve(self, *arguments: str | Path, port: int | None = None, tls: ssl.SSLContext | None = None) -> Server:
        """A `serve` that is ready. `tls` is the client's context, where `arguments` turn TLS on."""
        tokens = [*self._token_flag("ingest", Server.ingest_token), *self._token_flag("read", Server.read_token)]
        return self._listen(["serve", *tokens, *arguments], port, tls)

    def forward(self, *arguments: str | Path, port: int | None = None, tls: ssl.SSLContext | None = None) -> Server:
        return self._listen(["forward", *self._token_flag("ingest", Server.ingest_token), *arguments], port, tls)

    def close(self) -> None:
        for process in self._processes:
            process.stop()
        for process in self._processes:
            assert_no_sanitizer_report(process.output())

    def _token_flag(self, role: str, token: str) -> list[str | Path]:
        path = self.dir / f"test-{role}.token"
        path.touch(0o600)
        path.write_text(token + "\n")
        return [f"--{role}-token-file", path]

    def _listen(self, arguments: list[str | Path], port: int | None, tls: ssl.SSLContext | None) -> Server:
        port = port or free_port()
        return Server(self.start(*arguments, "--listen", f"127.0.0.1:{port}"), port, tls).wait_until_ready()
