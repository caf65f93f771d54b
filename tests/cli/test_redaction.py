"""The Secret value planted in the incident log reaches neither the database nor any output."""

import base64
import json
import re
import sqlite3
import subprocess
from contextlib import closing

from tests.support.incidents import read_events

CANARY = b"canary-not-a-real-secret"
ZSTD_FRAME = re.compile(re.escape(b"\x28\xb5\x2f\xfd"))


def leaks(data):
    return CANARY in data or base64.b64encode(CANARY) in data


def unpacked_blobs(db):
    with closing(sqlite3.connect(db)) as connection:
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for row in connection.execute(f'SELECT * FROM "{table}"'):
                for blob in (cell for cell in row if isinstance(cell, bytes)):
                    yield blob
                    for frame in ZSTD_FRAME.finditer(blob):
                        yield subprocess.run(["zstd", "-dc"], input=blob[frame.start() :], capture_output=True).stdout


def test_the_planted_value_is_nowhere(incidents):
    (planted,) = (event for event in read_events() if leaks(json.dumps(event).encode()))
    # Cut short it cannot be redacted, so the quarantine must not keep its text.
    cut = json.dumps(planted, separators=(",", ":"))[:-40]
    incidents.run("ingest", "-", stdin=f"{cut}\n{json.dumps(planted)}\n")

    stored = b"".join(unpacked_blobs(incidents.db))
    assert b"redacted:" in stored
    assert not leaks(stored)
    assert not any(leaks(path.read_bytes()) for path in incidents.dir.iterdir())
    for command in ("events", "edits", "violations"):
        assert not leaks(json.dumps(incidents.rows(command)).encode())
