"""Grows a recorded audit log to any size: python -m tests.bench.grow_log LOG.zst COPIES > big.jsonl

Each copy moves to a later hour and gets its own UIDs, team namespaces and resource versions, so nothing is a
duplicate and the number of distinct objects grows with the log.
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from tests.support.incidents import read_log

VERSION = b'"resourceVersion":"'
UUID = rb"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"
VARYING = re.compile(rb'(%b|"\d{4}-\d\d-\d\dT\d\d:|%b\d+|team-)' % (UUID, VERSION))


def shifted(part: bytes, copy: int) -> bytes:
    if part == b"team-":
        return b"team%d-" % copy
    if part.startswith(VERSION):
        return VERSION + b"%d" % (int(part[len(VERSION) :]) + copy * 1_000_000)
    if part.startswith(b'"'):
        later = datetime.strptime(part.decode(), '"%Y-%m-%dT%H:') + timedelta(hours=copy)
        return later.strftime('"%Y-%m-%dT%H:').encode()
    new = hashlib.blake2b(part + b"%d" % copy, digest_size=16).hexdigest()
    return f"{new[:8]}-{new[8:12]}-{new[12:16]}-{new[16:20]}-{new[20:]}".encode()


def grown(path: Path, copies: int) -> Iterator[bytes]:
    """The log is searched once: that takes far longer than putting a copy together."""
    pieces = VARYING.split(read_log(path))
    parts = pieces[1::2]
    for copy in range(copies):
        if copy:
            new = {part: shifted(part, copy) for part in set(parts)}
            pieces[1::2] = map(new.__getitem__, parts)
        yield b"".join(pieces)


if __name__ == "__main__":
    sys.stdout.buffer.writelines(grown(Path(sys.argv[1]), int(sys.argv[2])))
