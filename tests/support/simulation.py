"""A naive model of an apiserver. It writes audit events, and knows by construction what each edit is."""

import copy
import json
import random
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from tests.support import Json

START = datetime(2027, 1, 2, tzinfo=UTC)
EXTRA = "authentication.kubernetes.io/"
KUBECTL, MANAGER = "kubectl/v1.34.3 (linux/amd64)", "manager/v0.0.0 (linux/amd64)"
CAPT = "system:serviceaccount:capt-system:capt-controller-manager"


@dataclass(frozen=True)
class Client:
    """A credential and user agent, and who is really behind them."""

    user: Json
    agent: str
    actor: str
    origin: str
    impersonates: str | None = None


def person(name: str, agent: str = KUBECTL, impersonates: str | None = None) -> Client:
    return Client({"username": name, "groups": ["system:authenticated"]}, agent, name, "manual", impersonates)


def account(name: str, token: str, pod: str | None = None) -> Json:
    extra = {f"{EXTRA}credential-id": [f"JTI={token}"]} | ({f"{EXTRA}pod-name": [pod]} if pod else {})
    return {"username": name, "groups": ["system:serviceaccounts"], "extra": extra}


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield path, value
        return
    for key, child in value.items():
        if key not in ("resourceVersion", "generation", "apiVersion", "kind"):
            yield from leaves(child, f"{path}/{key.replace('/', '~1')}")


def changes(before: Json, after: Json) -> dict[str, tuple[Any, Any]]:
    old, new = dict(leaves(before)), dict(leaves(after))
    return {path: (old.get(path), new.get(path)) for path in old | new if old.get(path) != new.get(path)}


def merged(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    result = dict(target or {})
    for key, value in patch.items():
        result[key] = merged(result.get(key), value)
    return {key: value for key, value in result.items() if value not in (None, {})}


def as_lines(events: Iterable[Json]) -> str:
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)


@dataclass
class Simulation:
    """Each stage time is late by up to `jitter` requests, so that times contradict resource versions."""

    rng: random.Random = field(default_factory=lambda: random.Random(0))
    jitter: float = 0
    events: list[Json] = field(default_factory=list)
    truth: dict[str, Json] = field(default_factory=dict)  # by audit ID
    objects: dict[str, Json] = field(default_factory=dict)
    clock: timedelta = timedelta()
    version: int = 100

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128)))

    def request(self, client: Client, verb: str, ref: Json, code: int = 200, **more: Any) -> Json:
        self.clock += timedelta(seconds=1)
        late = timedelta(seconds=self.rng.random() * self.jitter if "responseObject" in more else 0)
        received, done = ((START + at).strftime("%Y-%m-%dT%H:%M:%S.%fZ") for at in (self.clock, self.clock + late))
        event = {
            "kind": "Event",
            "apiVersion": "audit.k8s.io/v1",
            "auditID": self.new_id(),
            "stage": "ResponseComplete",
            "requestURI": f"/{ref['resource']}/{ref.get('name', '')}",
            "verb": verb,
            "user": client.user,
            **({"impersonatedUser": {"username": client.impersonates}} if client.impersonates else {}),
            "userAgent": client.agent,
            "objectRef": ref,
            "responseStatus": {"code": code},
            **more,
            "requestReceivedTimestamp": received,
            "stageTimestamp": done,
        }
        self.events.append(event)
        return event

    def mint(self, minter: Client, name: str = CAPT) -> Client:
        token = self.new_id()
        namespace, short_name = name.split(":")[2:]
        ref = {"resource": "serviceaccounts", "subresource": "token", "namespace": namespace, "name": short_name}
        self.request(minter, "create", ref, 201, annotations={f"{EXTRA}issued-credential-id": f"JTI={token}"})
        return Client(account(name, token), MANAGER, minter.actor, minter.origin)

    def shell(self, opener: Client, pod: str | None = None, code: int = 101) -> Client:
        pod = pod or f"capt-{self.new_id()}"
        self.request(
            opener, "get", {"resource": "pods", "subresource": "exec", "namespace": "capt-system", "name": pod}, code
        )
        return Client(account(CAPT, pod, pod), KUBECTL, opener.actor, opener.origin)

    def write(self, client: Client, verb: str, name: str, patch: Json | None = None, outcome: str = "applied") -> Json:
        """Creates, patches, updates or deletes Hardware; `patch` is what changes."""
        old = self.objects.get(name, {})
        fresh = {
            "apiVersion": "tinkerbell.org/v1alpha1",
            "kind": "Hardware",
            "metadata": {"name": name, "namespace": "eksa-system", "uid": self.new_id(), "generation": 0},
        }
        new: Json = {} if verb == "delete" else copy.deepcopy(merged(old or fresh, patch or {}))
        ref = {"resource": "hardware", "apiGroup": "tinkerbell.org", "apiVersion": "v1alpha1"}
        ref |= {"namespace": "eksa-system", "name": name}
        if verb == "update":
            ref["resourceVersion"] = old["metadata"]["resourceVersion"]
        sent = {"requestObject": patch if verb == "patch" else copy.deepcopy(new)} if new else {}

        if outcome == "applied" and new == old:
            outcome = "no-op"
        if outcome == "applied":
            self.version += self.rng.randint(1, 3)
            if new:
                new["metadata"]["resourceVersion"] = str(self.version)
                new["metadata"]["generation"] += new.get("spec") != old.get("spec")
            self.objects[name] = new
        if outcome in ("denied", "failed"):
            event = self.request(client, verb, ref, 403 if outcome == "denied" else 409, **sent)
        else:
            response = new or {"kind": "Status", "details": {"uid": old["metadata"]["uid"]}}
            event = self.request(client, verb, ref, 200 if old else 201, **sent, responseObject=response)
        if outcome == "dry-run":
            event["requestURI"] += "?dryRun=All"
        self.truth[event["auditID"]] = {
            "actor": client.actor,
            "origin": client.origin,
            "outcome": outcome,
            "changes": changes(old, new),
        }
        return event

    def act_at_random(self, steps: int) -> None:
        rng = self.rng
        people = [person("alice"), person("bob"), person("carol", impersonates=CAPT)]
        clients = [*people, *[Client(account(CAPT, "kubelet", "capt-0"), MANAGER, CAPT, "controller")] * 3]
        for _ in range(steps):
            client, name = rng.choice(clients), f"node-{rng.randrange(4)}"
            patch: Json = rng.choice(
                [
                    {"spec": {"metadata": {"state": rng.choice(["in_use", "provisioning"])}}},
                    {"spec": {"metadata": {"instance": {"state": rng.choice(["provisioned", "off"])}}}},
                    {"metadata": {"labels": {"v1alpha1.tinkerbell.org/ownerName": rng.choice(["machine", None])}}},
                    {"metadata": {"labels": {"rack": f"r{rng.randrange(3)}"}}},
                ]
            )
            dice = rng.random()
            if dice < 0.08 and client.origin == "manual":
                clients.append(self.mint(client) if rng.random() < 0.5 else self.shell(client))
            elif dice < 0.14:
                self.request(client, "list", {"resource": "secrets", "apiVersion": "v1"})
            elif not self.objects.get(name):
                self.write(client, "create", name, {"spec": {"metadata": {"state": "in_use"}}})
            elif dice < 0.18:
                # A delete shows no version, so only its time can place it.
                self.clock += timedelta(seconds=self.jitter)
                self.write(client, "delete", name)
                self.clock += timedelta(seconds=self.jitter)
            else:
                outcome = rng.choice(["applied"] * 7 + ["denied", "failed", "dry-run"])
                self.write(client, rng.choice(["patch", "patch", "update"]), name, patch, outcome)
