"""Audit logs that other projects published."""

import csv

from tests.support.product import Kubewitness


def test_every_public_sample_gives_its_count(binary, shared, tmp_path):
    with (shared / "data/public/SOURCES.tsv").open() as sources:
        samples = list(csv.DictReader(sources, delimiter="\t"))
    assert samples
    names = {"container-api": "Google Cloud API", "auditd": "Linux auditd"}
    for index, sample in enumerate(samples):
        (folder := tmp_path / str(index)).mkdir()
        kubewitness, path, count = (
            Kubewitness(binary, folder),
            shared / "data/public" / sample["file"],
            int(sample["events"]),
        )
        message = kubewitness.run("ingest", path, exit_code=0 if count else 2).stderr
        if count:
            lines = [line for line in path.read_text().splitlines() if line.startswith('{"')]
            assert len(kubewitness.rows("events")) == count - (len(lines) - len(set(lines))), path
        else:
            assert message.count("\n") == 1 and names[path.stem.split("NEGATIVE-")[1]] in message
