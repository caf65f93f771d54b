"""The pytest plugin with the option and fixtures that tests/cli and tests/e2e share."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support import ROOT
from tests.support.incidents import INCIDENT_LOG
from tests.support.product import Kubewitness


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--shared", type=Path, help="the folder of third-party test data; see docs/development.md")


@pytest.fixture(scope="session")
def shared(request: pytest.FixtureRequest) -> Path:
    path: Path | None = request.config.getoption("--shared")
    if path is None:
        pytest.skip("needs third-party data that is not in the repository: pass --shared PATH")
    assert (path / "data").is_dir(), f"--shared: {path} has no data folder"
    return path.resolve()


@pytest.fixture(scope="session")
def binary() -> Path:
    return Path(os.environ.get("KUBEWITNESS", ROOT / "build/kubewitness")).resolve(strict=True)


@pytest.fixture
def kubewitness(binary: Path, tmp_path: Path) -> Iterator[Kubewitness]:
    """The binary in an empty folder."""
    product = Kubewitness(binary, tmp_path)
    yield product
    product.close()


@pytest.fixture
def incidents(kubewitness: Kubewitness) -> Kubewitness:
    """The binary in a folder whose database holds the incident log."""
    kubewitness.run("ingest", INCIDENT_LOG)
    return kubewitness
