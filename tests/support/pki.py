"""A throw-away certificate authority."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Certificate:
    cert: Path
    key: Path
    pem: Path  # both in one file


class Authority:
    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.dir = directory
        self.cert = self._request("ca", "/CN=test-ca", "-addext", "keyUsage=critical,keyCertSign").cert

    def server(self, name: str = "server") -> Certificate:
        return self._sign(name, f"/CN={name}", "subjectAltName=IP:127.0.0.1,DNS:localhost")

    def client(self, user: str, *groups: str) -> Certificate:
        subject = "".join(f"/O={group}" for group in groups) + f"/CN={user}"
        return self._sign("".join(c if c.isalnum() else "-" for c in user), subject, "extendedKeyUsage=clientAuth")

    def _sign(self, stem: str, subject: str, extension: str) -> Certificate:
        issuer = ["-CA", "ca.crt", "-CAkey", "ca.key"]
        return self._request(stem, subject, *issuer, "-addext", "basicConstraints=CA:FALSE", "-addext", extension)

    def _request(self, stem: str, subject: str, *arguments: str) -> Certificate:
        cert, key, pem = (self.dir / f"{stem}.{suffix}" for suffix in ("crt", "key", "pem"))
        new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", str(key)]
        command = ["openssl", "req", "-x509", *new_key, "-days", "2", "-out", str(cert), "-utf8", "-subj", subject]
        subprocess.run([*command, *arguments], cwd=self.dir, check=True, capture_output=True)
        pem.write_text(cert.read_text() + key.read_text())
        return Certificate(cert, key, pem)
