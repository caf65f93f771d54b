"""What `cmake --install` and the Debian package lay down, used away from the checkout."""

import configparser
import subprocess

import pytest

from tests.support import ROOT
from tests.support.incidents import INCIDENT_LOG, score
from tests.support.product import Kubewitness


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def package(binary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    output("cpack", "--config", binary.parent / "CPackConfig.cmake", "-B", folder)
    [deb] = folder.glob("kubewitness_*.deb")
    return deb


@pytest.fixture(scope="module", params=["cmake", "deb"])
def prefix(request, binary, tmp_path_factory):
    root = tmp_path_factory.mktemp(request.param)
    if request.param == "cmake":
        output("cmake", "--install", binary.parent, "--prefix", root)
        return root
    output("dpkg-deb", "--extract", request.getfixturevalue("package"), root)
    return root / "usr"


@pytest.fixture
def installed(prefix, tmp_path):
    product = Kubewitness(prefix / "bin/kubewitness", tmp_path)
    yield product
    product.close()


def test_rules_and_dashboard_are_built_in(installed):
    installed.run("ingest", INCIDENT_LOG)
    assert score(installed).misses == []

    page = installed.serve().get("/")
    assert page.status == 200
    assert b"<script" in page.body


def test_the_binary_needs_nothing_of_the_compiler(prefix):
    """Without its cache the loader knows the system's folders only."""
    loader, binary = ["ld.so", "--inhibit-cache"], prefix / "bin/kubewitness"

    assert f"libstdc++.so.6 => {prefix}/bin/../lib/kubewitness/" in output(*loader, "--list", binary)
    assert "kubewitness" in output(*loader, binary, "--version")


def test_completions_are_those_of_the_binary(installed, prefix):
    zsh = "vendor-completions" if prefix.name == "usr" else "site-functions"
    for shell, path in [
        ("bash", "bash-completion/completions/kubewitness"),
        ("zsh", f"zsh/{zsh}/_kubewitness"),
        ("fish", "fish/vendor_completions.d/kubewitness.fish"),
    ]:
        assert (prefix / "share" / path).read_text() == installed.run("completion", shell).stdout != ""


def test_the_licence_and_the_manual_come_along(prefix):
    for source in [ROOT / "LICENSE", ROOT / "NOTICE", *ROOT.glob("docs/*.md")]:
        assert (prefix / "share/doc/kubewitness" / source.name).read_bytes() == source.read_bytes()


def test_the_unit_runs_as_the_user_that_is_created_for_it(prefix):
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read_string((prefix / "lib/systemd/system/kubewitness.service").read_text())
    kind, user, *_, home = (prefix / "lib/sysusers.d/kubewitness.conf").read_text().split()

    assert (kind, user, home) == ("u", unit["Service"]["User"], unit["Service"]["WorkingDirectory"])
    assert home == f"/var/lib/{unit['Service']['StateDirectory']}"


def test_the_package_depends_on_run_time_libraries_only(package):
    names = {entry.split()[0] for entry in output("dpkg-deb", "--field", package, "Depends").split(",")}

    assert {"librdkafka1", "libsqlite3-0", "libzstd1"} <= names
    assert not [name for name in names if name.endswith("-dev")]
