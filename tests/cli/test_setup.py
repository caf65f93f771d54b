"""What `setup` writes. tests/e2e/test_apiserver.py gives it to a real apiserver."""

import base64
import ssl

import pytest
import yaml

from tests.support.product import Server
from tests.support.serving import encoded, event_list, events

BODY = event_list(encoded(events(0, 1)))


def credential(kubewitness, cluster):
    kubeconfig = yaml.safe_load((kubewitness.dir / f"out/clusters/{cluster}/audit-webhook.kubeconfig").read_text())
    return kubeconfig["clusters"][0]["cluster"] | kubeconfig["users"][0]["user"]


def context_of(kubewitness, cluster):
    data = {key: base64.b64decode(value) for key, value in credential(kubewitness, cluster).items() if key != "server"}
    (pem := kubewitness.dir / "client.pem").write_bytes(data["client-certificate-data"] + data["client-key-data"])
    context = ssl.create_default_context(cadata=data["certificate-authority-data"].decode())
    context.load_cert_chain(pem)
    return context


def test_a_second_run_adds_a_cluster_and_keeps_the_first_and_the_users_settings(kubewitness):
    config = kubewitness.dir / "out/server/kubewitness.yaml"
    kubewitness.run("setup", "--dir", "out", "--cluster", "one", "--url", "https://witness.example:8443/")
    config.write_text(config.read_text() + "retention: {maxAge: 9000d}\n")
    kubewitness.run("setup", "--dir", "out", "--cluster", "two")
    assert credential(kubewitness, "one")["server"] == "https://witness.example:8443/audit/one"
    assert yaml.safe_load(config.read_text())["retention"] == {"maxAge": "9000d"}
    assert not [path for path in (kubewitness.dir / "out").rglob("*") if path.is_file() and path.stat().st_mode & 0o077]

    one = kubewitness.serve("--config", config, tls=context_of(kubewitness, "one"))
    two = Server(one.process, one.port, context_of(kubewitness, "two"))
    assert [client.request("POST", "/audit/one", body=BODY).status for client in (one, two)] == [200, 403]
    connection = two.connect()
    connection.connect()
    assert ("DNS", "witness.example") in connection.sock.getpeercert()["subjectAltName"]


def test_behind_a_proxy_the_cluster_gets_a_token(kubewitness):
    kubewitness.run("setup", "--dir", "out", "--cluster", "one", "--url", "https://witness.example", "--behind-proxy")
    server, token = (
        kubewitness.serve("--config", "out/server/kubewitness.yaml"),
        credential(kubewitness, "one")["token"],
    )
    assert [server.request("POST", f"/audit/{name}", token, BODY).status for name in ("one", "two")] == [200, 403]


@pytest.mark.parametrize(("flag", "value", "cause"), [("--url", "http://a", "https"), ("--cluster", "../a", "name")])
def test_a_bad_flag_writes_nothing(kubewitness, flag, value, cause):
    assert cause in kubewitness.run("setup", flag, value, exit_code=2).stderr
    assert list(kubewitness.dir.iterdir()) == []
