"""`serve` and `forward` against a real broker."""

import json
import os
import re
import signal
from collections import Counter

import pytest

from tests.support.incidents import read_events, score
from tests.support.kafka import SASL_PASSWORD, SASL_USER
from tests.support.process import wait_until
from tests.support.serving import (
    configure,
    encoded,
    event,
    event_list,
    events,
    hardware_reset,
    metric,
    sql,
    stored_ids,
    wait_for_metric,
)


@pytest.fixture
def topic(kafka):
    return kafka.create_topic()


def flags(kafka, topic):
    return ["--kafka-brokers", kafka.brokers, "--kafka-topic", topic]


def wait_for_events(server, count):
    wait_for_metric(server, "events_stored_total", count, source="kafka")


def gaps(kubewitness):
    return [row[0] for row in sql(kubewitness.db, "SELECT description FROM source_gaps")]


@pytest.mark.sanitize
def test_the_incident_log_scores_in_full_from_a_topic_with_every_codec(kubewitness, kafka):
    topic, log = kafka.create_topic(partitions=3), encoded(read_events())
    for index, codec in enumerate(["gzip", "snappy", "lz4", "zstd"]):
        kafka.produce(topic, log[index::5], codec=codec)
    kafka.produce(topic, [event_list(log[4::5]), b"not json", b""], codec="zstd")
    server = kubewitness.serve(*flags(kafka, topic))
    wait_for_events(server, len(log))
    wait_for_metric(server, "quarantined_total", 1)
    result = score(kubewitness)
    assert (result.right, result.misses) == (85, [])


@pytest.mark.sanitize
def test_forward_redacts_keys_by_cluster_and_loses_nothing_on_the_way(kubewitness, kafka, topic):
    forward, log = kubewitness.forward(*flags(kafka, topic)), read_events()
    body = event_list([*encoded(log), b'{"auditID":"x","verb":tru}'])
    assert forward.request("POST", "/audit/prod", forward.ingest_token, body).json()["stored"] == len(log)
    messages = kafka.consume(topic)
    assert Counter(message.key() for message in messages) == {b"prod": len(log), b"quarantine": 1}
    assert b"canary-not-a-real-secret" in body
    assert not [m for m in messages if b"canary-not-a-real-secret" in m.value() or b"Y2FuYXJ5LW5vdC1h" in m.value()]

    server = kubewitness.serve(*flags(kafka, topic))
    wait_for_events(server, len(log))
    wait_for_metric(server, "quarantined_total", 1)
    assert score(kubewitness).misses == []
    # With the same key, an event is the same by either road.
    assert server.post_events(log, "/audit/prod").json()["duplicates"] == len(log)


def test_an_event_too_large_for_the_topic_goes_without_its_bodies(kubewitness, kafka, topic):
    large = event(2, responseObject={"noise": os.urandom(1_500_000).hex()})
    assert kubewitness.forward(*flags(kafka, topic)).post_events([event(1), large, event(3)]).status == 200
    arrived = {each["auditID"]: each for each in (json.loads(message.value()) for message in kafka.consume(topic))}
    assert arrived.keys() == {"1", "2", "3"}
    assert arrived["2"] == event(2, annotations={"audit.k8s.io/truncated": "true"})


@pytest.mark.parametrize("mechanism", ["certificate", "PLAIN"])
def test_tls_and_sasl(kubewitness, kafka, topic, mechanism):
    section = {"topic": topic, "tls": {"caFile": kafka.authority.cert}}
    if mechanism == "certificate":
        client = kafka.authority.client("witness")
        section["brokers"] = kafka.tls_brokers
        section["tls"] |= {"certFile": client.cert, "keyFile": client.key}
    else:
        (password := kubewitness.dir / "password").write_text(SASL_PASSWORD + "\n")
        section["brokers"] = [kafka.sasl_brokers]
        section["sasl"] = {"mechanism": mechanism, "username": SASL_USER, "passwordFile": password}
    config = configure(kubewitness, kafka=section)
    assert kubewitness.forward(*config).post_events(events(0, 3)).status == 200
    wait_for_events(kubewitness.serve(*config), 3)


def serve_with_password(kubewitness, kafka, topic, mechanism, password):
    (path := kubewitness.dir / "password").write_text(password)
    sasl = {"mechanism": mechanism, "username": SASL_USER, "passwordFile": path}
    section = {"brokers": kafka.sasl_brokers, "topic": topic, "tls": {"caFile": kafka.authority.cert}, "sasl": sasl}
    return kubewitness.serve(*configure(kubewitness, kafka=section))


def test_a_wrong_password_is_reported_and_not_shown(kubewitness, kafka, topic):
    server = serve_with_password(kubewitness, kafka, topic, "PLAIN", "not-the-password")
    server.process.wait_until(lambda: "Authentication failed" in server.process.output(), "the cause")
    assert b"[-]kafka" in server.get("/readyz?verbose").body
    assert "not-the-password" not in server.process.output()


def test_scram_works_or_names_the_library_that_it_needs(kubewitness, kafka, topic):
    kafka.produce(topic, encoded(events(0, 3)))
    server = serve_with_password(kubewitness, kafka, topic, "SCRAM-SHA-512", SASL_PASSWORD)
    version = re.findall(r"librdkafka (\d+)\.(\d+)\.(\d+)", kubewitness.run("--version").stdout)[0]
    if tuple(map(int, version)) >= (2, 6, 1):
        wait_for_events(server, 3)
    else:
        assert "librdkafka 2.6.1" in server.process.output()


def test_shards_split_a_topic_and_pick_up_added_partitions(kubewitness, kafka):
    topic = kafka.create_topic(partitions=2)
    servers = [kubewitness.serve(*flags(kafka, topic), "--kafka-shard", f"{i}/2", "--db", f"{i}.db") for i in (0, 1)]
    for partition in range(4):
        if partition == 2:
            wait_for_events(servers[1], 10)
            kafka.add_partitions(topic, 4)
        kafka.produce(topic, encoded(events(10 * partition, 10)), partition=partition)
    for index, server in enumerate(servers):
        wait_for_events(server, 20)
        wait_until(lambda s=server, i=index: f'partition="{i + 2}"'.encode() in s.get("/metrics").body, "the lag")
        wait_for_metric(server, "kafka_lag_messages", 0)
        expected = Counter(number for number in range(40) if number // 10 % 2 == index)
        assert stored_ids(kubewitness, "--db", f"{index}.db") == expected


def read_ten_then_stop(kubewitness, kafka, topic):
    kafka.produce(topic, encoded(events(0, 10)))
    server = kubewitness.serve(*flags(kafka, topic))
    wait_for_events(server, 10)
    assert server.process.stop() == 0


def test_a_restart_resumes_where_it_stopped(kubewitness, kafka, topic):
    read_ten_then_stop(kubewitness, kafka, topic)
    kafka.produce(topic, encoded(events(10, 5)))
    kafka.trim(topic, 10)
    server = kubewitness.serve(*flags(kafka, topic))
    wait_for_events(server, 5)
    assert (metric(server, "events_duplicate_total"), gaps(kubewitness)) == (0, [])


def test_a_topic_trimmed_past_our_offset_is_a_recorded_gap(kubewitness, kafka, topic):
    read_ten_then_stop(kubewitness, kafka, topic)
    kafka.produce(topic, encoded(events(10, 10)))
    kafka.trim(topic, 15)
    wait_for_events(kubewitness.serve(*flags(kafka, topic)), 5)
    assert gaps(kubewitness) == ["offsets 10 to 14 were deleted before they were read"]


@pytest.mark.parametrize("refilled", [4, 10, 25])
def test_a_topic_made_again_while_we_were_down_is_read_from_its_start(kubewitness, kafka, topic, refilled):
    read_ten_then_stop(kubewitness, kafka, topic)
    kafka.delete_topic(topic)
    kafka.produce(kafka.create_topic(topic), encoded(events(100, refilled)))
    wait_for_events(kubewitness.serve(*flags(kafka, topic)), refilled)
    (gap,) = gaps(kubewitness)
    assert "made again" in gap


@pytest.mark.sanitize
def test_a_topic_made_again_and_refilled_between_two_fetches_is_noticed(kubewitness, kafka, topic):
    kafka.produce(topic, encoded(events(0, 10)))
    server = kubewitness.serve(*flags(kafka, topic))
    wait_for_events(server, 10)
    server.process.popen.send_signal(signal.SIGSTOP)
    try:
        kafka.delete_topic(topic)
        kafka.produce(kafka.create_topic(topic), encoded(events(100, 25)))
    finally:
        server.process.popen.send_signal(signal.SIGCONT)
    wait_for_events(server, 35)
    assert len(gaps(kubewitness)) == 1


def test_violations_go_to_a_topic(kubewitness, kafka, topic):
    receiver = {"type": "kafka", "topic": topic, "severity": "critical", "groupWait": "0s"}
    config = configure(kubewitness, kafka={"brokers": kafka.brokers}, alerts={"receivers": [receiver]})
    server = kubewitness.serve(*config)
    server.post_events(hardware_reset(10), "/audit/prod")
    wait_for_metric(server, "alerts_sent_total", 1)
    (message,) = kafka.consume(topic)
    assert (message.key(), json.loads(message.value())["rule"]) == (b"prod", "tinkerbell-hardware-in-use")
