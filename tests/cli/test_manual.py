"""The commands and links that the README and docs/ show."""

import os
import re
import shutil
import subprocess

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These start a server or need a cluster, a cloud or root. tests/e2e runs their like; here only their flags are checked.
NEEDS_MORE = re.compile(r"\./dev|\b(serve|forward|sudo|kubectl|helm|docker|aws|gcloud|oc|curl|cmake)\b|--server")
# 1 is "a check found something".
STOP_AT_AN_ERROR = 'set -eu; kubewitness() { command kubewitness "$@" || [ $? = 1 ]; }\n'


def blocks(page):
    """Each block of commands, and the output shown below it."""
    found = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", page.read_text(), re.DOTALL)
    return [(commands.replace("\\\n", " "), shown) for commands, shown in found]


def runnable(commands):
    return "\n".join(line for line in commands.splitlines() if not NEEDS_MORE.search(line.split(" # ")[0]))


def pages_with(wanted):
    return [pytest.param(page, id=page.name) for page in PAGES if any(wanted(block) for block, _ in blocks(page))]


@pytest.mark.parametrize("page", pages_with(lambda commands: "kubewitness " in runnable(commands)))
def test_commands_run_and_print_what_is_shown(incidents, page):
    (incidents.dir / "tests").symlink_to(ROOT / "tests")
    (incidents.dir / "bin").mkdir()
    (incidents.dir / "bin/kubewitness").symlink_to(incidents.binary)
    shutil.copy(ROOT / "tests/support/audit-policy.yaml", incidents.dir)
    env = {**os.environ, "PATH": f"{incidents.dir}/bin:{os.environ['PATH']}"}

    for commands, shown in blocks(page):
        script = STOP_AT_AN_ERROR + runnable(commands)
        done = subprocess.run(["bash", "-c", script], cwd=incidents.dir, env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{commands}\n{done.stderr}"
        assert set(shown.split()) - {"..."} <= set((done.stdout + done.stderr).split()), commands


@pytest.mark.parametrize("page", pages_with(lambda commands: re.search(r"kubewitness [a-z]+ ", commands)))
def test_flags_exist(kubewitness, page):
    commands = "".join(block for block, _ in blocks(page))
    for command, rest in re.findall(r"(?m)(?:^|\| |^sudo )kubewitness ((?:rules |triage )?[a-z]+)([^|#\n]*)", commands):
        known = re.findall(r"--[a-z-]+", kubewitness.run(*command.split(), "--help").stdout)
        assert set(re.findall(r" (--[a-z-]+)", rest)) <= set(known), command + rest


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []
