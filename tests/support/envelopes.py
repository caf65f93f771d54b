"""Wraps the lines of a native audit log as clouds and log shippers do. Every wrapper streams."""

import base64
import csv
import gzip
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tests.support import Json

type Lines = Iterable[str]
type Wrapper = Callable[[Lines], Iterator[bytes]]

TIME = "2027-01-02T15:00:00.000Z"
MILLISECONDS = 1798902000000
LOG_GROUP = "/aws/eks/prod/cluster"
STREAM = "kube-apiserver-audit-0123456789abcdef"
AKS = "/SUBSCRIPTIONS/0/RESOURCEGROUPS/RG/PROVIDERS/MICROSOFT.CONTAINERSERVICE/MANAGEDCLUSTERS/PROD"
PIECE_BYTES = 16 << 10


@dataclass(frozen=True)
class Envelope:
    wrap: Wrapper
    cluster: str = "default"
    lossless: bool = True
    timed: bool = True  # whether it should keep a third of native speed
    unpacked: Wrapper | None = None  # the same before compression


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _batches(lines: Lines, size: int) -> Iterator[list[str]]:
    iterator = iter(lines)
    while batch := list(islice(iterator, size)):
        yield batch


def _each(text: Callable[[str], str], end: str = "\n") -> Wrapper:
    return lambda lines: ((text(line) + end).encode() for line in lines)


def _records(record: Callable[[str], Any], end: str = "\n") -> Wrapper:
    return _each(lambda line: _json(record(line)), end)


def _documents(document: Callable[[list[str]], Any], size: int = 100) -> Wrapper:
    return lambda lines: ((_json(document(batch)) + "\n").encode() for batch in _batches(lines, size))


def _one_list(before: str, item: Callable[[str], str], after: str, comma: str = ",") -> Wrapper:
    def wrap(lines: Lines) -> Iterator[bytes]:
        yield before.encode()
        for index, line in enumerate(lines):
            yield ((comma if index else "") + item(line)).encode()
        yield after.encode()

    return wrap


def _pretty(value: Any) -> str:
    return json.dumps(value, indent=2)


def _untyped(line: str) -> str:
    return line.replace('"kind":"Event","apiVersion":"audit.k8s.io/v1",', "", 1)


def _event_lists(lines: Lines) -> Iterator[bytes]:
    for batch in _batches(lines, 400):
        items = ",".join(map(_untyped, batch))
        yield f'{{"kind":"EventList","apiVersion":"audit.k8s.io/v1","metadata":{{}},"items":[{items}]}}\n'.encode()


def _gzip_members(wrapper: Wrapper, size: int = 500) -> Wrapper:
    return lambda lines: (gzip.compress(b"".join(wrapper(batch)), 1) for batch in _batches(lines, size))


def _subscription(batch: list[str]) -> Json:
    events = [{"id": str(index), "timestamp": MILLISECONDS, "message": line} for index, line in enumerate(batch)]
    return {
        "messageType": "DATA_MESSAGE",
        "owner": "1",
        "logGroup": LOG_GROUP,
        "logStream": STREAM,
        "logEvents": events,
    }


def _firehose(lines: Lines) -> Iterator[bytes]:
    check = {"id": "", "timestamp": MILLISECONDS, "message": "CWL CONTROL MESSAGE: Checking health of destination."}
    yield _json({"messageType": "CONTROL_MESSAGE", "logGroup": "", "logEvents": [check]}).encode()
    for batch in _batches(lines, 100):
        yield _json(_subscription(batch)).encode()


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _csv(columns: list[str], row: Callable[[str], list[str]]) -> Wrapper:
    def encode(cells: list[str]) -> bytes:
        csv.writer(text := io.StringIO()).writerow(cells)
        return text.getvalue().encode()

    def wrap(lines: Lines) -> Iterator[bytes]:
        yield encode(columns)
        yield from (encode(row(line)) for line in lines)

    return wrap


def _insights_row(line: str) -> str:
    cells = {"@timestamp": "2027-01-02 15:00:00.000", "@message": line, "@log": f"1:{LOG_GROUP}", "@ptr": "Cm0K"}
    return _json([{"field": name, "value": value} for name, value in cells.items()])


def _aks_record(line: str) -> Json:
    properties = {"log": line + "\n", "stream": "stdout", "pod": "kube-apiserver-0"}
    return {"category": "kube-audit", "resourceId": AKS, "time": TIME, "properties": properties}


_AKS_COLUMNS = {
    "Level": "level",
    "AuditId": "auditID",
    "Stage": "stage",
    "RequestUri": "requestURI",
    "Verb": "verb",
    "User": "user",
    "SourceIps": "sourceIPs",
    "UserAgent": "userAgent",
    "ObjectRef": "objectRef",
    "ResponseStatus": "responseStatus",
    "RequestObject": "requestObject",
    "ResponseObject": "responseObject",
    "RequestReceivedTime": "requestReceivedTimestamp",
    "StageReceivedTime": "stageTimestamp",
    "Annotations": "annotations",
}


def _aks_row(line: str) -> Json:
    event = json.loads(line)
    return {"TimeGenerated": TIME, "_ResourceId": AKS.lower()} | {to: event.get(of) for to, of in _AKS_COLUMNS.items()}


def _aks_cells(line: str) -> list[str]:
    return [cell if isinstance(cell, str) else "" if cell is None else _json(cell) for cell in _aks_row(line).values()]


_AKS_NAMES = ["TimeGenerated", "_ResourceId", *_AKS_COLUMNS]
_GRPC_CODES = {101: 2, 400: 3, 401: 16, 403: 7, 404: 5, 409: 10, 422: 3, 429: 8, 500: 13, 503: 14, 504: 4}


def gke_entry(line: str) -> Json:
    event = json.loads(line)
    target, status = event.get("objectRef"), event.get("responseStatus", {})
    name, method = event["requestURI"].split("?")[0].lstrip("/"), f"io.k8s.{event['verb']}"
    if target:
        group = target.get("apiGroup", "core")
        in_namespace = "namespace" in target and target["resource"] != "namespaces"
        scope = ["namespaces", target["namespace"]] if in_namespace else []
        rest = [target[key] for key in ("resource", "name", "subresource") if key in target]
        name = "/".join([group, target["apiVersion"], *scope, *rest])
        method = ".".join(["io.k8s", group, target["apiVersion"], target["resource"], event["verb"]])
    caller = {"principalEmail": event["user"].get("username", "")}
    if "impersonatedUser" in event:
        caller["authoritySelector"] = event["impersonatedUser"]["username"]
    payload = {
        "authenticationInfo": caller,
        "methodName": method,
        "requestMetadata": {"callerIp": event["sourceIPs"][-1], "callerSuppliedUserAgent": event.get("userAgent", "")},
        "resourceName": name,
        "serviceName": "k8s.io",
        "status": {"code": _GRPC_CODES.get(status.get("code"), 0), "message": status.get("message", "")},
    }
    for to, of in (("request", "requestObject"), ("response", "responseObject")):
        if isinstance(event.get(of), dict):
            payload[to] = {"@type": "k8s.io/Patch"} | event[of]
    dry_run = {"command.gke.io/dryRun": "All"} if "dryRun=All" in event["requestURI"] else {}
    last = {"last": True} if event["stage"] == "ResponseComplete" else {}
    return {
        "insertId": event["auditID"],
        "labels": event.get("annotations", {}) | dry_run,
        "operation": {"first": True, "id": event["auditID"], "producer": "k8s.io"} | last,
        "protoPayload": payload,
        "resource": {"labels": {"cluster_name": "prod"}, "type": "k8s_cluster"},
        "timestamp": event["stageTimestamp"],
    }


def block_yaml(value: Any, indent: str = "") -> str:
    """Maps and lists as gcloud and kubectl lay them out; scalars as JSON, which is YAML too."""
    if isinstance(value, dict) and value:
        entries = (
            (key if key.isalpha() else _json(key), block_yaml(item, indent + "  ")) for key, item in value.items()
        )
        return "".join(f"\n{indent}{key}:{text}" for key, text in entries)
    if isinstance(value, list) and value:
        return "".join(f"\n{indent}- {block_yaml(item, indent + '  ').lstrip()}" for item in value)
    return " " + json.dumps(value, ensure_ascii=False)


def _viaq(line: str) -> Json:
    event = json.loads(line)
    added = {"@timestamp": TIME, "timestamp": TIME, "hostname": "master-0", "log_type": "audit", "level": "default"}
    added |= {"log_source": "kubeAPI", "k8s_audit_level": event["level"]}
    return dict(sorted((event | added | {"openshift": {"cluster_id": "prod"}}).items()))


def _any_value(value: Any) -> Json:
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": _any_value(item)} for key, item in value.items()]}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [_any_value(item) for item in value]}}
    if type(value) is int:
        return {"intValue": str(value)}
    return {} if value is None else {{str: "stringValue", bool: "boolValue", float: "doubleValue"}[type(value)]: value}


def _otlp(body: Callable[[str], Any]) -> Wrapper:
    resource = _json({"attributes": [{"key": "openshift.cluster.uid", "value": {"stringValue": "prod"}}]})
    return _one_list(
        f'{{"resourceLogs":[{{"resource":{resource},"scopeLogs":[{{"scope":{{}},"logRecords":[',
        lambda line: _json({"timeUnixNano": f"{MILLISECONDS}000000", "body": _any_value(body(line))}),
        "]}]}]}",
    )


def _container_log(piece: Callable[[str, str, bool], str], size: int = PIECE_BYTES) -> Wrapper:
    """The apiserver's own messages on stderr come between the pieces."""

    def pieces(line: str) -> str:
        cut = [piece("stdout", line[at : at + size], at + size >= len(line)) for at in range(0, len(line), size)]
        klog = piece("stderr", "I0102 15:00:00.000000       1 controller.go:615] quota admission added", True)
        return f"\n{klog}\n".join(cut)

    return _each(pieces)


def _cri(stream: str, text: str, last: bool) -> str:
    return f"{TIME} {stream} {'F' if last else 'P'} {text}"


def _docker(stream: str, text: str, last: bool) -> str:
    return _json({"log": text + "\n" * last, "stream": stream, "time": TIME})


def _elastic(line: str) -> Json:
    event = json.loads(line)
    if "annotations" in event:
        keys = (key.partition("/") for key in event["annotations"])
        renamed = (domain.replace(".", "_") + slash + name for domain, slash, name in keys)
        event["annotations"] = dict(zip(renamed, event["annotations"].values(), strict=True))
    return {"@timestamp": TIME, "kubernetes": {"audit": event}, "orchestrator": {"cluster": {"name": "prod"}}}


def _cloudwatch_event(line: str) -> str:
    return _pretty({"logStreamName": STREAM, "timestamp": MILLISECONDS, "message": line, "eventId": "1"})


def _lambda_record(batch: list[str]) -> Json:
    return {"awslogs": {"data": _base64(gzip.compress(_json(_subscription(batch)).encode(), 1))}}


def _loki(batch: list[str]) -> Json:
    return {"streams": [{"stream": {"cluster": "prod"}, "values": [[f"{MILLISECONDS}000000", x] for x in batch]}]}


NATIVE = _each(str)
_SUBSCRIPTION = _documents(_subscription)
ARRAY = _one_list("[", str, "]")

ENVELOPES: dict[str, Envelope] = {
    "bom-crlf-blank-lines": Envelope(_one_list("\ufeff", str, "", comma="\r\n\r\n")),
    "pretty": Envelope(_each(lambda line: _pretty(json.loads(line)))),
    "back-to-back": Envelope(_each(str, end="")),
    "array": Envelope(ARRAY),
    "pretty-array": Envelope(_one_list("[\n", lambda line: _pretty(json.loads(line)), "\n]\n", comma=",\n")),
    "event-lists": Envelope(_event_lists),
    "concatenated-gzip": Envelope(_gzip_members(NATIVE), unpacked=NATIVE),
    "yaml": Envelope(_each(lambda line: "---" + block_yaml(json.loads(line))), timed=False),
    "yaml-list": Envelope(
        _one_list("apiVersion: v1\nitems:", lambda line: block_yaml([json.loads(line)]), "\nkind: List\n", comma=""),
        timed=False,
    ),
    "eks-filter-log-events": Envelope(
        _one_list('{\n"events": [\n', _cloudwatch_event, '\n],\n"nextToken": "x"\n}', ",\n")
    ),
    "eks-subscription": Envelope(_gzip_members(_SUBSCRIPTION), "prod", unpacked=_SUBSCRIPTION),
    "eks-firehose": Envelope(_firehose, "prod"),
    "eks-firehose-gzipped-twice": Envelope(_gzip_members(_gzip_members(_firehose)), "prod", unpacked=_firehose),
    "eks-lambda": Envelope(_documents(_lambda_record), "prod", unpacked=_SUBSCRIPTION),
    "eks-s3-export": Envelope(_each(lambda line: f"{TIME} {line}")),
    "eks-insights-cli": Envelope(_one_list('{"results":[', _insights_row, '],"status":"Complete"}'), "prod"),
    "eks-insights-console": Envelope(_one_list("[", lambda line: f'{{"@timestamp":"{TIME}","@message":{line}}}', "]")),
    "eks-insights-csv": Envelope(_csv(["@timestamp", "@message"], lambda line: [TIME, line]), timed=False),
    "gke-lines": Envelope(_records(gke_entry), "prod", lossless=False),
    "gke-array": Envelope(
        _one_list("[\n", lambda line: _pretty(gke_entry(line)), "\n]", ",\n"), "prod", lossless=False
    ),
    "gke-yaml": Envelope(_each(lambda line: "---" + block_yaml(gke_entry(line))), "prod", lossless=False, timed=False),
    "aks-diagnostics": Envelope(_records(_aks_record), "prod"),
    "aks-event-hubs": Envelope(_documents(lambda batch: {"records": [_aks_record(line) for line in batch]}), "prod"),
    "aks-audit-rows": Envelope(_records(_aks_row), "prod", lossless=False),
    "aks-audit-query": Envelope(
        _one_list(
            f'{{"tables":[{{"name":"PrimaryResult","columns":{_json([{"name": name} for name in _AKS_NAMES])},"rows":[',
            lambda line: _json(_aks_cells(line)),
            "]}]}",
        ),
        "prod",
        lossless=False,
    ),
    "aks-audit-csv": Envelope(_csv(_AKS_NAMES, _aks_cells), "prod", lossless=False, timed=False),
    "openshift-node-logs": Envelope(_each(lambda line: f"ip-10-0-1-7.ec2.internal {line}")),
    "openshift-viaq": Envelope(_records(_viaq), "prod"),
    "otlp": Envelope(_otlp(str), "prod"),
    "otlp-parsed-body": Envelope(_otlp(json.loads), "prod"),
    "fluent-bit": Envelope(_records(lambda line: {"log": line, "stream": "stdout", "time": TIME})),
    "fluentd-file": Envelope(_each(lambda line: f"{TIME}\tkube.audit\t{line}")),
    "filebeat": Envelope(_records(lambda line: {"@timestamp": TIME, "log": {"offset": 0}, "message": line})),
    "vector-merged": Envelope(_each(lambda line: f'{line[:-1]},"source_type":"file","timestamp":"{TIME}"}}')),
    "splunk-hec": Envelope(_each(lambda line: f'{{"time":{MILLISECONDS / 1000},"event":{line}}}', end="")),
    "elastic-hits": Envelope(_one_list('{"took":3,"hits":{"hits":[', lambda line: f'{{"_source":{line}}}', "]}}")),
    "elastic-integration": Envelope(_records(_elastic), "prod"),
    "loki": Envelope(_documents(_loki), "prod"),
    "cri": Envelope(_container_log(_cri)),
    "cri-short-pieces": Envelope(_container_log(_cri, 700)),
    "docker": Envelope(_container_log(_docker)),
    "docker-short-pieces": Envelope(_container_log(_docker, 700)),
}
