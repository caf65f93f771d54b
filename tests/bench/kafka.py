"""`serve` catching up with a topic on a real broker."""

from contextlib import closing
from itertools import islice

from tests.bench.bench import Bench
from tests.support.kafka import Kafka
from tests.support.product import Kubewitness
from tests.support.serving import cpu_seconds, peak_megabytes, wait_for_metric


def run(bench: Bench) -> None:
    yardstick = bench.million_ingest.cpu_seconds
    folder = bench.scratch / "kafka"
    with Kafka(folder) as kafka, closing(Kubewitness(bench.binary, folder)) as product:
        topic = kafka.create_topic()
        with bench.million_log.open("rb") as log:
            while values := [line.rstrip() for line in islice(log, 50_000)]:
                kafka.produce(topic, values, key="default", codec="zstd")
        server = product.serve("--kafka-brokers", kafka.brokers, "--kafka-topic", topic)
        wait_for_metric(server, "events_stored_total", kafka.end_offsets(topic)[0])
        cpu, peak = cpu_seconds(server.process), peak_megabytes(server.process)
    figure = f"{cpu / yardstick:.2f}x the CPU of `ingest` ({cpu:.2f} s against {yardstick:.2f} s)"
    bench.report("Kafka, one event a message, zstd, 1M events", figure, "within 1.5x", cpu <= 1.5 * yardstick)
    bench.report("its peak memory", f"{peak:.0f} MB")
