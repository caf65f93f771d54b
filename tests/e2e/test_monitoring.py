"""The Grafana dashboard and the Prometheus alert rules ask only for what a real `serve` exposes."""

import json
import re
import ssl
from collections import defaultdict

import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support import ROOT
from tests.support.pki import Authority
from tests.support.serving import Receiver, configure, hardware_reset, wait_for_metric

# Prometheus adds these when it scrapes.
TARGET_LABELS = {"job", "instance"}


def queries():
    """Each expression, with the text whose placeholders it fills."""
    rules = yaml.safe_load((ROOT / "dashboards/prometheus/alerts.yaml").read_text())
    for group in rules["groups"]:
        yield from ((rule["expr"], " ".join(rule["annotations"].values())) for rule in group["rules"])
    grafana = json.loads((ROOT / "dashboards/grafana/kubewitness.json").read_text())
    for panel in grafana["panels"]:
        yield from ((target["expr"], target.get("legendFormat", "")) for target in panel["targets"])
    yield from ((variable["query"], "") for variable in grafana["templating"]["list"] if variable["type"] == "query")


def labels_used(expression, text):
    groupings = ",".join(re.findall(r"\b(?:by|without) \((.*?)\)", expression))
    matchers = re.findall(r"[{,] ?(\w+)(?:=|!=|=~)", expression)
    return {*re.findall(r"\w+", groupings), *matchers, *re.findall(r"\{\{(?: \$labels\.)?(\w+)", text)}


def exposed_labels(server):
    labels = defaultdict(set)
    for family in text_string_to_metric_families(server.get("/metrics").body.decode()):
        for sample in family.samples:
            labels[sample.name].update(sample.labels)
    return dict(labels)


def test_every_metric_and_label_that_they_name_is_exposed(kubewitness, kafka):
    authority = Authority(kubewitness.dir)
    certificate, topic = authority.server(), kafka.create_topic()
    kafka.produce(topic, [json.dumps(event).encode() for event in hardware_reset(10)])
    with Receiver() as receiver:
        server = kubewitness.serve(
            *configure(kubewitness, alerts={"receivers": [{"name": "hook", "type": "webhook", "url": receiver.url}]}),
            *["--kafka-brokers", kafka.brokers, "--kafka-topic", topic],
            *["--tls-cert-file", certificate.cert, "--tls-key-file", certificate.key],
            tls=ssl.create_default_context(cafile=authority.cert),
        )
        server.post_events(hardware_reset(20))
        wait_for_metric(server, "violations_total", 2, severity="critical")
        server.process.wait_until(lambda: "kubewitness_kafka_lag_messages" in exposed_labels(server), "Kafka's lag")
        exposed = exposed_labels(server)

    for expression, text in queries():
        names = re.findall(r"\bkubewitness_\w+", expression)
        assert names or expression.startswith("up{"), expression
        assert set(names) <= exposed.keys(), expression
        assert labels_used(expression, text) <= TARGET_LABELS.union(*(exposed[name] for name in names)), expression
