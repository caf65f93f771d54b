"""verify, checkpoint and export, on databases and bundles that someone has changed."""

import base64
import json
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.incidents import read_events
from tests.support.serving import events, hardware_reset
from tests.support.simulation import as_lines

DAY = 86_400_000  # in the numbers of `event`
# KW_EVERY_BYTE=1 changes each byte of a block in turn.
EVERY_BYTE = bool(os.environ.get("KW_EVERY_BYTE"))
KEY = "kubewitness.db.signing-key.pub"


def sql(kubewitness, statement, *values):
    with closing(sqlite3.connect(kubewitness.db)) as connection, connection:
        return (
            connection.execute(statement, values).fetchall()
            if values or "SELECT" in statement[:6]
            else connection.executescript(statement)
        )


def add_day(kubewitness, day):
    """A block of ten events, with a violation or more."""
    kubewitness.run("ingest", "-", stdin=as_lines(hardware_reset(day * DAY) + events(day * DAY + 2, 8)))


def faults(kubewitness, *flags):
    return kubewitness.run("verify", *flags, exit_code=1).stdout


@pytest.fixture
def record(kubewitness):
    """Blocks that start at 1, 11 and 21, and two triage decisions."""
    for day in range(3):
        add_day(kubewitness, day)
    ids = [each["id"] for each in kubewitness.rows("violations")[:2]]
    kubewitness.run("triage", "resolve", *ids, "--who", "alice", "--why", "undone")
    assert "30 events in 3 blocks" in kubewitness.run("verify").stdout
    return kubewitness


@pytest.mark.parametrize("column", ["filter", "directory", "data"])
def test_any_changed_byte_of_a_block_is_found(record, column):
    ((original,),) = sql(record, f"SELECT {column} FROM block_data WHERE first_seq = 11")
    places = (
        range(len(original))
        if EVERY_BYTE
        else [0, len(original) - 1, *random.Random(1).sample(range(len(original)), 8)]
    )
    for place in places:
        changed = bytearray(original)
        changed[place] ^= 1 << place % 8
        sql(record, f"UPDATE block_data SET {column} = ? WHERE first_seq = 11", bytes(changed))
        (fault,) = faults(record).splitlines()
        assert "block 11 (events 11 to 20, 2026-01-02" in fault


SWAP = "UPDATE {0} SET first_seq = 99 WHERE first_seq = 1; UPDATE {0} SET first_seq = 1 WHERE first_seq = 11; "
SWAP += "UPDATE {0} SET first_seq = 11 WHERE first_seq = 99; "
CHANGES = {
    "DELETE FROM block_data WHERE first_seq = 11": "block 11",
    "DELETE FROM block_data WHERE first_seq = 1": "block 1 (events 1 to 10",
    "DELETE FROM block_data WHERE first_seq = 1; INSERT INTO prunings VALUES (0, 10, 10)": "no pruning accounts for it",
    "DELETE FROM blocks WHERE first_seq = 1": "events 1 to 10 are missing",
    "DELETE FROM blocks WHERE first_seq = 11; DELETE FROM block_data WHERE first_seq = 11": "11 to 20 are missing",
    "DELETE FROM blocks WHERE first_seq = 21; DELETE FROM block_data WHERE first_seq = 21": "21 to 30 are missing",
    "DELETE FROM blocks; DELETE FROM block_data": "events 1 to 30 are missing",
    SWAP.format("blocks") + SWAP.format("block_data"): "block 11",
    "UPDATE blocks SET chain = NULL WHERE first_seq = 21": "block 21",
    "UPDATE blocks SET chain = NULL": "block 1 ",
    "UPDATE blocks SET last_time = 0 WHERE first_seq = 11": "block 11",
    "UPDATE blocks SET first_time = first_time || 'x' WHERE first_seq = 11": "block 11",
    "DELETE FROM journal WHERE number = 2": "journal entries 2 to 2 are missing",
    "DELETE FROM journal WHERE number = (SELECT max(number) FROM journal)": "missing from the end",
    "DELETE FROM journal": "journal entries 1 to",
    "DELETE FROM journal; DELETE FROM heads WHERE chain = 'journal'": "head 'journal' was deleted",
    "UPDATE journal SET record = json_set(record, '$.severity', 'x') WHERE number = 2": "journal entry 2 (violation ",
    "UPDATE journal SET action = 'withdraw' WHERE number = 2": "journal entry 2 ",
    "UPDATE journal SET violation = CAST(violation AS BLOB) WHERE number = 2": "journal entry 2 ",
    "UPDATE journal SET time = time || 'x' WHERE number = 2": "journal entry 2 ",
    **{
        f"UPDATE journal SET {column} = 1 WHERE number = 2": "journal entry 2 "
        for column in ("recorded", "violation", "row", "time", "chain")
    },
    "INSERT INTO journal SELECT 99, 0, 'withdraw', violation, row, time, chain, record FROM journal LIMIT 1": "missing",
    "DROP VIEW standing; CREATE VIEW standing AS SELECT * FROM journal WHERE 0": "'standing' was redefined",
    "DROP VIEW violations": "'violations' was dropped",
    "DROP TABLE journal": "'journal' was dropped",
    "CREATE TRIGGER hush BEFORE INSERT ON journal BEGIN SELECT RAISE(IGNORE); END": "trigger 'hush'",
    "INSERT INTO kept_states VALUES (2 << 20, '{}')": "event 2 is overlaid",
    "UPDATE logbook SET record = json_set(record, '$.who', 'bob') WHERE number = 1": "logbook entry 1 (triage)",
    "DELETE FROM logbook WHERE number = 2": "logbook entries 2 to 2 are missing",
}


@pytest.mark.sanitize
def test_changes_with_sqlite_are_found_and_placed(record):
    original = record.dir / "original.db"
    record.run("backup", original)
    for statement, place in CHANGES.items():
        shutil.copy(original, record.db)
        sql(record, statement)
        assert place in faults(record), statement


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM journal WHERE number = (SELECT max(number) FROM journal)",
        "DELETE FROM blocks WHERE first_seq = 21; DELETE FROM block_data WHERE first_seq = 21",
        "UPDATE blocks SET chain = NULL WHERE first_seq = 21",
    ],
)
def test_later_ingest_does_not_cover_a_change_up(record, statement):
    sql(record, statement)
    add_day(record, 3)
    assert faults(record)


def test_nothing_vouches_for_a_changed_database(record):
    sql(record, "DELETE FROM journal WHERE number = 1")
    assert record.run("checkpoint", exit_code=1).stdout == ""
    record.run("export", "bundle", exit_code=1)
    assert not (record.dir / "bundle").exists()
    assert "Verification FAILED" in record.run("report", exit_code=1).stdout


def test_a_checkpoint_finds_a_rollback_and_a_rewrite(record):
    record.run("backup", "earlier.db")
    add_day(record, 3)
    record.run("checkpoint", "--out", "checkpoint.json")
    trust = ["--checkpoint", "checkpoint.json", "--public-key", KEY]
    add_day(record, 4)
    assert "which covers 40 events" in record.run("verify", *trust).stdout

    shutil.copy(record.dir / "earlier.db", record.db)
    record.run("verify")
    assert "events 31 to 40 are missing, although a checkpoint covers them" in faults(record, *trust)
    add_day(record, 5)
    assert "events 1 to 40 are not those that the checkpoint signed" in faults(record, *trust)


def test_a_checkpoint_needs_its_signature_and_its_key(record):
    checkpoint = json.loads(record.run("checkpoint").stdout)
    (record.dir / "statement").write_text(json.dumps(checkpoint["statement"], sort_keys=True, separators=(",", ":")))
    (record.dir / "signature").write_bytes(base64.b64decode(checkpoint["signature"]))
    openssl = f"openssl pkeyutl -verify -pubin -inkey {KEY} -rawin -in statement -sigfile signature"
    subprocess.run(openssl.split(), cwd=record.dir, check=True)
    assert (record.dir / KEY).with_suffix("").stat().st_mode & 0o077 == 0

    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", record.dir / "other.pem"], check=True)
    record.run("checkpoint", "--key", "other.pem", "--out", "other.json")
    assert "not the one in" in faults(record, "--checkpoint", "other.json", "--public-key", KEY)
    checkpoint["statement"]["heads"]["blocks"]["length"] = 20
    (record.dir / "changed.json").write_text(json.dumps(checkpoint))
    assert "signature does not match" in faults(record, "--checkpoint", "changed.json")
    assert "not a checkpoint" in record.run("verify", "--checkpoint", KEY, exit_code=2).stderr


def test_verify_works_after_pruning_and_reanalysis(record):
    record.run("checkpoint", "--out", "checkpoint.json")
    record.run("prune", "--before", "2026-01-03")
    record.run("reanalyze")
    add_day(record, 3)
    assert (
        "Pruned: the first 20 events, up to 2026-01-02"
        in record.run("verify", "--checkpoint", "checkpoint.json").stdout
    )
    sql(record, "DELETE FROM block_data WHERE first_seq = 21")
    assert "block 21" in faults(record)


def test_the_unsealed_tail_is_named_and_its_loss_is_found(record):
    server = record.serve()
    assert server.post_events(events(9 * DAY, 5)).status == 200
    assert "Not yet in the chain: the newest 5 events" in server.get("/api/v1/verify").json()["notes"][0]
    server.process.kill()
    sql(record, "DELETE FROM blocks WHERE chain IS NULL")
    assert "unsealed events 31 to 35 are missing" in faults(record)


@pytest.mark.sanitize
def test_a_bundle_holds_its_scope_and_verifies_without_the_database(incidents):
    violations = incidents.rows("violations", "-n", "shop")
    incidents.run("export", "bundle", "-n", "shop", "--framework", "soc2")
    assert "File exists" in incidents.run("export", "bundle", exit_code=2).stderr
    incidents.db.unlink()
    assert "as they were signed" in incidents.run("verify", "bundle", "--public-key", KEY).stdout

    bundle = incidents.dir / "bundle"
    stock = "openssl pkeyutl -verify -pubin -inkey public-key.pem -rawin -in SHA256SUMS -sigfile SHA256SUMS.sig"
    subprocess.run(f"{stock} && sha256sum -c SHA256SUMS", shell=True, cwd=bundle, check=True)
    refs = ((each, each.get("objectRef", {})) for each in read_events())
    in_shop = [each for each, ref in refs if ref.get("namespace") == "shop" and ref["resource"] != "namespaces"]
    assert read_events(bundle / "events-default.jsonl.zst") == in_shop
    assert [each["id"] for each in read_events(bundle / "violations.jsonl")] == [each["id"] for each in violations]


def test_a_changed_bundle_fails(record):
    record.run("export", "bundle")
    bundle = record.dir / "bundle"
    for path in list(bundle.iterdir()):
        original = path.read_bytes()
        middle = len(original) // 2
        path.write_bytes(original[:middle] + bytes([original[middle] ^ 1]) + original[middle + 1 :])
        assert path.name.removesuffix(".sig") in faults(record, bundle)
        path.unlink()
        assert f"{path.name} is missing" in faults(record, bundle)
        path.write_bytes(original)
    (bundle / "extra.csv").touch()
    assert "extra.csv was added" in faults(record, bundle)

    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", record.dir / "other.pem"], check=True)
    record.run("export", "forged", "--key", "other.pem")
    assert "not the one in" in faults(record, "forged", "--public-key", KEY)
