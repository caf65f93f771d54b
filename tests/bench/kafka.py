"""`serve` catching up with a topic on a real broker."""

import tempfile
from contextlib import closing
from itertools import islice
from pathlib import Path

from tests.bench.bench import Bench
from tests.support.kafka import Kafka
from tests.support.product import Kubewitness
from tests.support.serving import cpu_seconds, peak_megabytes, wait_for_metric


def catch_up(bench: Bench, kafka: Kafka, name: str, log: Path, codec: str) -> None:
    topic = kafka.create_topic()
    with log.open("rb") as lines:
        while values := [line.rstrip() for line in islice(lines, 50_000)]:
            kafka.produce(topic, values, key="default", codec=codec)
    with (
        tempfile.TemporaryDirectory(dir=bench.scratch) as folder,
        closing(Kubewitness(bench.binary, Path(folder))) as product,
    ):
        server = product.serve("--kafka-brokers", kafka.brokers, "--kafka-topic", topic)
        wait_for_metric(server, "events_stored_total", kafka.end_offsets(topic)[0])
        cpu, peak = cpu_seconds(server.process), peak_megabytes(server.process)
    bench.report_cpu(f"Kafka, one event a message, {codec}, {name}", cpu, log)
    bench.report("its peak memory", f"{peak:.0f} MB")


def run(bench: Bench) -> None:
    with Kafka(bench.scratch / "kafka") as kafka:
        for name, log in bench.logs.items():
            catch_up(bench, kafka, name, log, "zstd")
        catch_up(bench, kafka, "1M events", bench.million_log, "lz4")
