"""Grows a recorded audit log to any size: python -m tests.bench.grow_log LOG.zst COPIES > big.jsonl

Each copy moves to a later hour and gets its own UIDs, team namespaces and resource versions, so nothing is a
duplicate and the number of distinct objects grows with the log.
"""

import functools
import hashlib
import re
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

UUID = re.compile(rb"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}")
HOUR = re.compile(rb'"(\d{4}-\d\d-\d\dT\d\d):')
VERSION = re.compile(rb'"resourceVersion":"(\d+)')


def shifted(log: bytes, copy: int) -> bytes:
    @functools.cache
    def uid(old: bytes) -> bytes:
        new = hashlib.blake2b(old + b"%d" % copy, digest_size=16).hexdigest()
        return f"{new[:8]}-{new[8:12]}-{new[12:16]}-{new[16:20]}-{new[20:]}".encode()

    @functools.cache
    def hour(old: bytes) -> bytes:
        later = datetime.strptime(old.decode(), "%Y-%m-%dT%H") + timedelta(hours=copy)
        return later.strftime('"%Y-%m-%dT%H:').encode()

    log = UUID.sub(lambda match: uid(match[0]), log)
    log = HOUR.sub(lambda match: hour(match[1]), log)
    log = VERSION.sub(lambda match: b'"resourceVersion":"%d' % (int(match[1]) + copy * 1_000_000), log)
    return log.replace(b"team-", b"team%d-" % copy)


def read_log(path: Path) -> bytes:
    return subprocess.run(["zstd", "-dcf", path], check=True, capture_output=True).stdout


def grown(path: Path, copies: int) -> Iterator[bytes]:
    log = read_log(path)
    return (shifted(log, copy) if copy else log for copy in range(copies))


if __name__ == "__main__":
    sys.stdout.buffer.writelines(grown(Path(sys.argv[1]), int(sys.argv[2])))
