"""kill -9 at random moments under load, for each source. KW_KILLS=100 gives the long form."""

import http.client
import itertools
import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from confluent_kafka import Producer

from tests.support.process import PATIENCE_SECONDS, free_port, wait_until
from tests.support.product import Server
from tests.support.serving import encoded, events, hardware_reset, metric, sql, stored_ids

KILLS = int(os.environ.get("KW_KILLS", "6"))


class Traffic:
    """Batches of consecutive events, each with one violation. Some are small enough for the tail, and some are not."""

    def __init__(self):
        self._rng, self._lock = random.Random(1), threading.Lock()
        self.count = self.batches = 0

    def batch(self):
        with self._lock:
            first, size = self.count, self._rng.choice([2, 5, 30, 100, 900])
            self.count, self.batches = first + size, self.batches + 1
        return hardware_reset(first) + events(first + 2, size - 2)

    def check(self, kubewitness):
        assert stored_ids(kubewitness) == Counter(range(self.count))
        assert sql(kubewitness.db, "PRAGMA integrity_check") == [("ok",)]
        violations = "SELECT count(*) FROM violations WHERE rule = 'tinkerbell-hardware-in-use'"
        assert sql(kubewitness.db, violations) == [(self.batches,)]
        print(f"{KILLS} kills, {self.count} events")


@contextmanager
def repeating(step, threads=1, pause=0.05):
    """Runs `step` again and again in the background, and lets the last runs finish."""
    stop = threading.Event()

    def repeat():
        while not stop.wait(pause):
            step()

    with ThreadPoolExecutor(threads) as pool:
        runs = [pool.submit(repeat) for _ in range(threads)]
        try:
            yield
        finally:
            stop.set()
    for run in runs:
        run.result()


def wait_for_work(server):
    server.process.wait_until(lambda: metric(server, "commit_duration_seconds_count"), "the first commit")


def kill_repeatedly(start):
    """Most kills fall in steady work, and every fifth while it starts and recovers."""
    rng = random.Random(2)
    for round_number in range(KILLS):
        server = start()
        if round_number % 5 != 4:
            wait_for_work(server)
        time.sleep(rng.uniform(0, 0.05 if round_number % 5 == 4 else 0.3))
        assert server.process.popen.poll() is None, server.process.output()
        server.process.kill()


def starter(kubewitness, *flags):
    port, token = free_port(), kubewitness.dir / "token"
    token.write_text(Server.ingest_token)
    command = ["serve", "--listen", f"127.0.0.1:{port}", "--ingest-token-file", token, *flags]
    return lambda: Server(kubewitness.start(*command), port)


def read_to_the_end(kubewitness, start, traffic):
    server = start().wait_until_ready()
    total = "SELECT coalesce(sum(events), 0) FROM blocks"
    server.process.wait_until(lambda: sql(kubewitness.db, total)[0][0] >= traffic.count, "every event")
    assert metric(server, "source_gaps_total") == 0
    server.process.kill()


def test_webhook(kubewitness):
    traffic, start, retried = Traffic(), starter(kubewitness), threading.Event()
    client = start()
    client.process.kill()

    def send_until_acknowledged():
        batch = traffic.batch()

        def attempt():
            with suppress(OSError, http.client.HTTPException):
                return client.post_events(batch).status == 200
            retried.set()

        wait_until(attempt, "an acknowledgement")

    with repeating(send_until_acknowledged, threads=4, pause=0.005):
        try:
            kill_repeatedly(start)
            wait_until(retried.is_set, "a sender that has to retry")
        finally:
            last = start()
    last.process.kill()
    traffic.check(kubewitness)


def test_kafka(kubewitness, kafka):
    traffic, topic = Traffic(), kafka.create_topic(partitions=3)
    start = starter(kubewitness, "--kafka-brokers", kafka.brokers, "--kafka-topic", topic)
    producer = Producer({"bootstrap.servers": kafka.brokers, "enable.idempotence": True, "compression.type": "lz4"})

    def produce():
        for value in encoded(traffic.batch()):
            producer.produce(topic, value)
        assert producer.flush(PATIENCE_SECONDS) == 0

    with repeating(produce, pause=0.1):
        kill_repeatedly(start)
    read_to_the_end(kubewitness, start, traffic)
    traffic.check(kubewitness)


def test_follow(kubewitness):
    traffic, log, rotations = Traffic(), kubewitness.dir / "audit.log", itertools.count()
    start = starter(kubewitness, "--follow", log)
    log.touch()

    def append():
        text = b"\n".join(encoded(traffic.batch())) + b"\n"
        with log.open("ab", buffering=0) as file:
            file.write(text[:100])
            time.sleep(0.01)
            file.write(text[100:])
        if traffic.batches % 40 == 0:
            log.rename(log.with_name(f"audit-{next(rotations):04}.log"))

    with repeating(append):
        kill_repeatedly(start)
    read_to_the_end(kubewitness, start, traffic)
    traffic.check(kubewitness)


def test_ingest_run_again(kubewitness):
    traffic, log, rng = Traffic(), kubewitness.dir / "audit.log", random.Random(2)
    kills = 0
    while kills < KILLS:
        with log.open("ab") as file:
            file.writelines(line + b"\n" for _ in range(3) for line in encoded(traffic.batch()))
        started = time.monotonic()
        kubewitness.run("ingest", "--db", "timing.db", log)
        duration, process = time.monotonic() - started, kubewitness.start("ingest", log)
        time.sleep(rng.uniform(0, duration))
        kills += process.stop(signal.SIGKILL) != 0
    kubewitness.run("ingest", log)
    traffic.check(kubewitness)
