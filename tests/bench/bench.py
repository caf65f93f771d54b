"""Inputs, measurements and the table of results."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tests.bench.grow_log import grown
from tests.support import DATA

type Command = Sequence[str | Path]
BUSY_LOG = DATA / "busy.jsonl.zst"
MB = 1e6


@dataclass(frozen=True)
class Cost:
    """Of a whole process."""

    seconds: float
    cpu_seconds: float
    peak_mb: float


def measure(command: Command, cwd: Path, env: Mapping[str, str] | None = None, exit_code: int = 0) -> Cost:
    """Runs a command once. GNU time gives its peak memory: a child of this process would inherit ours."""
    with tempfile.NamedTemporaryFile("r") as peak:
        before, started = os.times(), time.perf_counter()
        done = subprocess.run(
            ["time", "-qf", "%M", "-o", peak.name, *command],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        seconds, after = time.perf_counter() - started, os.times()
        if done.returncode != exit_code:
            raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr.decode()}")
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Cost(seconds, cpu, int(peak.read()) * 1024 / MB)


def median(costs: Sequence[Cost]) -> Cost:
    """The median times, and the highest peak."""
    seconds, cpu = (
        statistics.median(values) for values in zip(*((c.seconds, c.cpu_seconds) for c in costs), strict=True)
    )
    return Cost(seconds, cpu, max(cost.peak_mb for cost in costs))


def remove_database(db: Path) -> None:
    for path in db.parent.glob(db.name + "*"):
        path.unlink()


class Bench:
    """`inputs` keeps generated logs from one run to the next; `scratch` lasts for this run."""

    def __init__(self, binary: Path, inputs: Path, scratch: Path, runs: int) -> None:
        self.binary, self.inputs, self.scratch, self.runs = binary, inputs, scratch, runs

    def input(self, name: str, content: Callable[[], Iterable[bytes]]) -> Path:
        path = self.inputs / name
        if not path.exists():
            self.inputs.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(name + ".partial")
            with draft.open("wb") as file:
                file.writelines(content())
                os.fsync(file.fileno())
            draft.rename(path)
        return path

    @cached_property
    def million_log(self) -> Path:
        """1,024,776 events, 1.92 GB."""
        return self.input("million.jsonl", lambda: grown(BUSY_LOG, 12))

    @cached_property
    def logs(self) -> dict[str, Path]:
        """What each interface is timed on. Nothing is to be tuned to the last: it shows how far tuning carries."""
        return {
            "1M events": self.million_log,
            "85,000 events": self.input("busy.jsonl", lambda: grown(BUSY_LOG, 1)),
            "the scenes log": self.input("scenes.jsonl", lambda: grown(DATA / "scenes.jsonl.zst", 100)),
        }

    def ingest_once(self, log: Path, db: Path, *flags: str | Path) -> Cost:
        """Into a new database."""
        remove_database(db)
        return measure([self.binary, "ingest", "--db", db, *flags, log], self.scratch)

    def repeat(self, *contenders: Callable[[], Cost]) -> list[Cost]:
        """Each one's median. They take turns, after a round that fills the page cache."""
        rounds = [[contender() for contender in contenders] for _ in range(self.runs + 1)]
        return [median(costs) for costs in zip(*rounds[1:], strict=True)]

    def report_cpu(self, what: str, cpu_seconds: float, log: Path) -> None:
        """Of a server that has just taken in a log, beside `ingest` on the same."""
        yardstick = self.repeat(lambda: self.ingest_once(log, self.scratch / "yardstick.db"))[0].cpu_seconds
        figure = f"{cpu_seconds / yardstick:.2f}x the CPU of `ingest` ({cpu_seconds:.2f} s against {yardstick:.2f} s)"
        self.report(what, figure, "within 1.5x", cpu_seconds <= 1.5 * yardstick)

    @cached_property
    def million_db(self) -> Path:
        self.ingest_once(self.million_log, db := self.scratch / "million.db")
        return db

    @cached_property
    def ten_million_db(self) -> Path:
        db = self.scratch / "ten-million.db"
        with subprocess.Popen([self.binary, "ingest", "--db", db, "-"], stdin=subprocess.PIPE) as ingest:
            assert ingest.stdin
            ingest.stdin.writelines(grown(BUSY_LOG, 120))
        assert ingest.returncode == 0
        return db

    @staticmethod
    def report(what: str, figure: str, target: str = "", met: bool = True) -> None:
        verdict = "" if not target else "met" if met else "SHORT"
        print(f"| {what:<52} | {figure:<58} | {target:<14} | {verdict:<5} |", flush=True)
