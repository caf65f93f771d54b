"""A real Apache Kafka broker in KRaft mode, on loopback."""

import os
import signal
import subprocess
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewPartitions, NewTopic

from tests.support.pki import Authority
from tests.support.process import PATIENCE_SECONDS, Process, free_port, wait_until

SASL_USER, SASL_PASSWORD = "witness", "broker-password-for-tests"
CLUSTER_ID = "a3ViZXdpdG5lc3MtdGVzdA"
# Librdkafka's level for "critical": it would otherwise report each attempt on a broker that is still starting.
QUIET = {"log_level": 2}


def _java(*arguments: str | Path) -> list[str | Path]:
    quick_start = ["-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    return ["java", *quick_start, "-cp", f"{os.environ['KW_TOOLS']}/kafka/*", *arguments]


class Kafka:
    """One broker, for a `with` block. It keeps its ports and data across stop() and start().

    `brokers` is plaintext. With `secure` there are also `tls_brokers`, which wants a client certificate from
    `authority`, and `sasl_brokers`: TLS with PLAIN or SCRAM-SHA-512, for SASL_USER.
    """

    def __init__(self, directory: Path, secure: bool = False) -> None:
        self.dir, self.secure = directory, secure
        self.authority = Authority(directory)
        self.brokers, self.tls_brokers, self.sasl_brokers = (f"127.0.0.1:{free_port()}" for _ in range(3))
        self._properties = directory / "server.properties"

    def __enter__(self) -> Kafka:
        self._properties.write_text("".join(f"{key}={value}\n" for key, value in self._settings().items()))
        scram = f"SCRAM-SHA-512=[name={SASL_USER},password={SASL_PASSWORD}]"
        self.tool("kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", self._properties, "--add-scram", scram)
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()

    def start(self) -> None:
        self._process = Process(_java("kafka.Kafka", self._properties), self.dir / f"kafka-{uuid.uuid4().hex[:8]}.log")
        try:
            self._process.wait_until(lambda: "Kafka Server started" in self._process.output(), "the broker")
        except BaseException:
            self._process.kill()
            raise

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self._process.stop(how)

    def restart(self) -> None:
        self.stop()
        self.start()

    def tool(self, main_class: str, *arguments: str | Path, stdin: bytes = b"") -> bytes:
        """Runs one of Kafka's own tools, such as org.apache.kafka.tools.ConsoleProducer."""
        done = subprocess.run(_java(main_class, *arguments), input=stdin, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3000:]
        return done.stdout

    def create_topic(self, name: str | None = None, partitions: int = 1, config: dict[str, str] | None = None) -> str:
        """Returns its name: a new one by default, so that tests can share the broker."""
        topic = name or f"topic-{uuid.uuid4().hex[:8]}"
        self._administer("create_topics", [NewTopic(topic, partitions, 1, config=config or {})])
        wait_until(lambda: len(self.end_offsets(topic)) == partitions, f"topic {topic}")
        return topic

    def delete_topic(self, topic: str) -> None:
        self._administer("delete_topics", [topic])
        wait_until(lambda: not self.end_offsets(topic), f"the deletion of {topic}")

    def add_partitions(self, topic: str, total: int) -> None:
        self._administer("create_partitions", [NewPartitions(topic, total)])
        wait_until(lambda: len(self.end_offsets(topic)) == total, f"the partitions of {topic}")

    def trim(self, topic: str, before: int, partition: int = 0) -> None:
        """Drops the records before an offset, as retention would."""
        self._administer("delete_records", [TopicPartition(topic, partition, before)])

    def produce(
        self, topic: str, values: Iterable[bytes], key: str | None = None, partition: int = -1, codec: str = "none"
    ) -> None:
        """Returns once the broker has every value."""
        failures = []

        def delivered(error: object, _: object) -> None:
            if error:
                failures.append(error)

        producer = Producer(self._client({"compression.type": codec, "enable.idempotence": True}))
        for value in values:
            producer.produce(topic, value, key, partition, on_delivery=delivered)
        assert producer.flush(PATIENCE_SECONDS) == 0 and not failures, failures

    def consume(self, topic: str) -> list[Any]:
        """Every message that the topic holds now. A message has key(), value(), partition() and offset()."""
        consumer = Consumer(self._client({"group.id": "unused", "enable.partition.eof": True}))
        unfinished, messages = set(self.end_offsets(topic)), []
        consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in unfinished])
        while unfinished:
            message = consumer.poll(PATIENCE_SECONDS)
            assert message is not None, f"no end to {topic}"
            if message.error():
                unfinished.discard(message.partition() or 0)
            else:
                messages.append(message)
        consumer.close()
        return messages

    def end_offsets(self, topic: str) -> dict[int, int]:
        """By partition; empty while the topic is unknown or has a partition without a leader."""
        consumer = Consumer(self._client({"group.id": "unused"}))
        try:
            partitions = consumer.list_topics(topic, PATIENCE_SECONDS).topics[topic].partitions
            return {p: consumer.get_watermark_offsets(TopicPartition(topic, p), 10)[1] for p in partitions}
        except KafkaException:
            return {}
        finally:
            consumer.close()

    def _client(self, settings: dict[str, Any]) -> dict[str, Any]:
        offsets = {"enable.auto.commit": False} if "group.id" in settings else {}
        return {"bootstrap.servers": self.brokers, **QUIET, **offsets, **settings}

    def _administer(self, operation: str, subjects: list[Any]) -> None:
        admin = AdminClient(self._client({}))
        for outcome in getattr(admin, operation)(subjects).values():
            outcome.result(PATIENCE_SECONDS)

    def _settings(self) -> dict[str, object]:
        controller = f"127.0.0.1:{free_port()}"
        listeners = f"PLAINTEXT://{self.brokers}"
        if self.secure:
            listeners += f",SSL://{self.tls_brokers},SASL_SSL://{self.sasl_brokers}"
        login, jaas = "org.apache.kafka.common.security", "listener.name.sasl_ssl.{}.sasl.jaas.config"
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL",
            "log.dirs": self.dir / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "broker.heartbeat.interval.ms": 200,
            "log.cleaner.dedupe.buffer.size": 2 << 20,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.authority.server("broker").pem,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.authority.cert,
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            jaas.format("plain"): f'{login}.plain.PlainLoginModule required user_{SASL_USER}="{SASL_PASSWORD}";',
            jaas.format("scram-sha-512"): f"{login}.scram.ScramLoginModule required;",
        }
