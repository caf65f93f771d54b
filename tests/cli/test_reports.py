"""report: its figures against a recount of the raw log, its period and scope, and its formats."""

import csv
import io
import json
from collections import Counter
from html.parser import HTMLParser

import pytest

from tests.support.incidents import INCIDENT_STEPS, read_events
from tests.support.serving import ALICE, event, hardware_reset
from tests.support.simulation import as_lines

FRAMEWORKS = ["change-management", "cis", "nist", "pci", "soc2"]
WRITES = {"create", "update", "patch", "delete", "deletecollection"}
CONTROL_PLANE = ("system:apiserver", "system:kube-", "system:serviceaccount:kube-system:")
KUBECTL = {"user": ALICE, "userAgent": "kubectl/v1.34.3"}


def report(kubewitness, *flags):
    return json.loads(kubewitness.run("report", "-o", "json", "--limit", "0", *flags).stdout)


def by_id(items):
    return {item["id"]: item for item in items}


def audit_ids(items):
    return Counter(item["auditID"] for item in items)


def recount(log):
    """The headline figures, from the raw events and from what the recording's steps were by construction."""
    steps = {step["auditID"]: step for step in read_events(INCIDENT_STEPS)}
    borrowed = {
        log_event["user"].get("extra", {}).get("authentication.kubernetes.io/credential-id", [""])[0]
        + log_event["userAgent"]
        for log_event in log
        if steps.get(log_event["auditID"], {}).get("origin") == "manual"
        and log_event["user"]["username"].startswith("system:")
    }
    figures = {name: [] for name in ("manual-changes", "privileged-access", "rbac-changes", "secret-reads", "refused")}
    ended = {each["auditID"] for each in log if each["stage"] == "ResponseComplete"}
    for each in (each for each in log if each["stage"] == "ResponseComplete" or each["auditID"] not in ended):
        user, ref, status = each["user"], each.get("objectRef", {}), each["responseStatus"]
        step = steps.get(each["auditID"], {})
        credential = user.get("extra", {}).get("authentication.kubernetes.io/credential-id", [""])[0]
        is_person = not user["username"].startswith("system:") or credential + each["userAgent"] in borrowed
        is_person = step["origin"] == "manual" if "origin" in step else is_person
        refused = status["code"] in (401, 403) or "ValidatingAdmissionPolicy" in status.get("message", "")
        stored = each["verb"] in WRITES and status["code"] in range(200, 300) and "dryRun" not in each["requestURI"]
        stored &= step.get("outcome", "applied") == "applied" and ref.get("subresource") != "token"
        reason = each.get("annotations", {}).get("authorization.k8s.io/reason", "")
        is_admin = "system:masters" in user["groups"] or 'ClusterRole "cluster-admin"' in reason
        is_rbac = ref.get("apiGroup") == "rbac.authorization.k8s.io"
        is_secret_read = ref.get("resource") == "secrets" and each["verb"] not in WRITES and status["code"] == 200
        for name, counts in {
            "manual-changes": is_person and stored and not ref["resource"].endswith("reviews"),
            "privileged-access": is_person and is_admin and not refused,
            "rbac-changes": stored and is_rbac and not user["username"].startswith(CONTROL_PLANE),
            "secret-reads": is_person and is_secret_read,
            "refused": refused,
        }.items():
            if counts:
                items = each["responseObject"]["items"] if each["verb"] == "deletecollection" else [each]
                figures[name] += [each] * (len(items) if name.endswith("-changes") else 1)
    return figures


@pytest.mark.sanitize
@pytest.mark.parametrize("namespace", [None, "shop"])
def test_the_figures_are_those_of_a_recount(incidents, namespace):
    log = read_events()
    expected = recount(log)
    assert all(expected.values())
    made = report(incidents, *(["-n", namespace] if namespace else []))
    figures = by_id(made["figures"])

    def in_scope(events):
        refs = ((each, each.get("objectRef", {})) for each in events)
        return [
            e
            for e, ref in refs
            if not namespace or (ref.get("namespace") == namespace and ref["resource"] != "namespaces")
        ]

    assert made["coverage"]["events"] == len(in_scope(log))
    for name, events in expected.items():
        assert audit_ids(figures[name]["evidence"]) == audit_ids(in_scope(events)), name
        assert figures[name]["count"] == sum(figures[name]["timeline"]) == len(in_scope(events))


def test_violations_are_those_of_the_list(incidents):
    violations, made = incidents.rows("violations"), report(incidents)
    assert +Counter(made["violations"]["bySeverity"]) == Counter(each["severity"] for each in violations)
    listed = [
        each["id"]
        for figure in made["figures"]
        if "partOf" not in figure
        for each in figure["evidence"]
        if "rule" in each
    ]
    assert sorted(listed) == sorted(each["id"] for each in violations)


@pytest.mark.parametrize("form", ["html", "markdown", "text", "csv"])
def test_a_quarter_asked_of_a_minute_says_so_first(incidents, form):
    done = incidents.run("report", "--quarter", "2027Q1", "-o", form)
    text = " ".join(done.stdout.split("<body>")[-1].split())
    assert "The record covers only 53 s of it (under 0.1%)" in text[:500]
    assert "covers only 53 s" in done.stderr


def test_a_period_without_events_is_not_covered(incidents):
    made = report(incidents, "--quarter", "2026Q4", "--framework", "cis")
    assert made["period"]["asked"] == {
        "quarter": "2026Q4",
        "since": "2026-10-01T00:00:00.000000Z",
        "until": "2026-12-31T23:59:59.999999Z",
    }
    assert "covers none of it" in made["period"]["summary"]
    assert {control["status"] for control in made["controls"]} == {"not covered"}


def test_a_namespace_without_bodies_is_not_covered(incidents):
    statuses = {each["namespace"]: each["status"] for each in report(incidents)["coverage"]["namespaces"]}
    assert [name for name, status in statuses.items() if status == "not covered"] == ["metadata-only"]
    assert statuses["shop"] == "covered"
    assert "Not covered: 1 namespace (metadata-only)" in incidents.run("report").stdout

    blind, seeing = (
        by_id(report(incidents, "--framework", "cis", "-n", ns)["controls"]) for ns in ("metadata-only", "shop")
    )
    assert (blind["5.2.2"]["status"], seeing["5.2.2"]["status"]) == ("not covered", "none observed")
    # Requests on nodes have no namespace.
    assert seeing["5.1.10"]["status"] == "not covered"
    widened = by_id(report(incidents, "--framework", "cis", "-n", "shop", "--cluster-scope")["controls"])
    assert widened["5.1.10"]["status"] == "none observed"


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_no_framework_gives_a_verdict_and_every_figure_has_its_audit_ids(incidents, framework):
    made = report(incidents, "--framework", framework)
    figures = by_id(made["figures"])
    for control in made["controls"]:
        assert control["status"] in ("observed", "none observed", "not covered")
        assert set(control["figures"]) <= set(figures)
    html = incidents.run("report", "--framework", framework, "--limit", "0").stdout
    assert "compliant" not in html.lower()
    assert all(each["auditID"] in html for figure in figures.values() for each in figure["evidence"])
    assert all(len(figure["evidence"]) == figure["count"] for figure in figures.values())


def test_each_control_that_a_rule_names_is_in_its_framework(incidents):
    known = {
        f"{name}:{control['id']}"
        for name in FRAMEWORKS
        for control in report(incidents, "--framework", name)["controls"]
    }
    rules = map(json.loads, incidents.run("rules", "list", "-o", "jsonl").stdout.splitlines())
    assert {control for rule in rules for control in rule["controls"]} - known == set()


def test_a_cut_list_has_the_newest_and_the_csv_has_all(incidents):
    whole, cut = (
        by_id(report(incidents)["figures"]),
        by_id(json.loads(incidents.run("report", "-o", "json", "--limit", "5").stdout)["figures"]),
    )
    assert cut["manual-changes"]["evidence"] == whole["manual-changes"]["evidence"][:5]
    assert "the newest 5 of" in incidents.run("report", "--limit", "5").stdout

    incidents.run("report", "--out", "report.csv")
    rows = list(csv.DictReader(io.StringIO((incidents.dir / "report.csv").read_text())))
    listed = Counter(row["id"] for row in rows if row["section"] == "evidence")
    assert listed == +Counter({name: figure["count"] for name, figure in whole.items()})


def test_a_stream_counts_once_whichever_stages_were_logged(kubewitness):
    shell = KUBECTL | {
        "verb": "create",
        "objectRef": {"resource": "pods", "subresource": "exec", "name": "a", "namespace": "b"},
    }
    started, complete = "ResponseStarted", "ResponseComplete"
    stages = [("both", started), ("both", complete), ("start", started), ("end", complete)]
    stages += [("reused", started), ("reused", started), ("reused", complete), ("reused", complete)]
    log = [event(number, **shell, auditID=name, stage=stage) for number, (name, stage) in enumerate(stages)]
    kubewitness.run("ingest", "-", stdin=as_lines(log))
    figures = by_id(report(kubewitness)["figures"])
    assert audit_ids(figures["interactive-access"]["evidence"]) == {"both": 1, "start": 1, "end": 1, "reused": 2}
    assert figures["secret-reads"]["status"] == "not covered"


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.anchors, self.text = set(), set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links |= {value for name, value in attrs if name in ("href", "src")}
        self.anchors |= {f"#{value}" for name, value in attrs if name == "id"}

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text(kubewitness):
    name = '=1+1,"<img src=x>|[a](http://b)\n\x1b[2J'
    kubewitness.run("ingest", "-", "--cluster", "c", stdin=as_lines(hardware_reset(0, ALICE | {"username": name})))
    page = Markup(kubewitness.run("report", "-o", "html").stdout)
    assert "<img src=x>" in page.text
    assert not page.tags & {"img", "script", "link", "iframe"}
    assert page.links
    assert page.links <= page.anchors

    markdown = kubewitness.run("report", "-o", "markdown").stdout
    assert r"\<img src=x\>\|\[a\](http\://b)\\x0a\\x1b" in markdown
    assert "\x1b" not in kubewitness.run("report", "-o", "text").stdout
    rows = csv.DictReader(io.StringIO(kubewitness.run("report", "-o", "csv").stdout))
    assert {row["actor"][:6] for row in rows if row["section"] == "evidence"} == {"'=1+1,"}


def test_a_framework_of_ones_own(incidents):
    scaled = {
        "id": "scaled",
        "title": "Scaling",
        "match": {"resources": ["deployments.apps/scale"], "verbs": ["patch"]},
    }
    control = {"id": "OPS-1", "title": "Scaling by hand", "support": "direct", "topics": ["scaled"]}
    path = incidents.dir / "ours.yaml"
    path.write_text(json.dumps({"id": "ours", "title": "Ours", "topics": [scaled], "controls": [control]}))
    made = report(incidents, "--framework", path)
    expected = [
        each for each in read_events() if each["verb"] == "patch" and each["objectRef"].get("subresource") == "scale"
    ]
    assert made["controls"][0]["status"] == "observed"
    assert audit_ids(by_id(made["figures"])["scaled"]["evidence"]) == audit_ids(expected)

    path.write_text("id: ours\ntitle: Ours\ntopics: [nonsense]\n")
    assert "ours.yaml:3" in incidents.run("report", "--framework", path, exit_code=2).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--quarter", "2026Q5"], "not a quarter"),
        (["--quarter", "last", "--since", "1d"], "either quarter"),
        (["--framework", "iso"], "use one of change-management, cis"),
        (["--out", "report.pdf"], "use one of html"),
        (["-o", "json", "--out", "kubewitness.db"], "names the database"),
    ],
)
def test_bad_arguments_name_their_cause(incidents, flags, cause):
    assert cause in incidents.run("report", *flags, exit_code=2).stderr


@pytest.mark.sanitize
def test_serve_gives_the_same_report(incidents):
    local = report(incidents, "--framework", "soc2")
    server = incidents.serve()
    assert [each["id"] for each in server.get("/api/v1/reports").json()["items"]] == FRAMEWORKS
    served = server.get("/api/v1/reports/soc2?limit=0").json()
    assert (served["figures"], served["controls"]) == (local["figures"], local["controls"])
    remote = report(incidents, "--framework", "soc2", "--server", server.url, "--token-file", "test-read.token")
    assert remote["figures"] == local["figures"]

    page = server.get("/api/v1/reports/soc2?format=html")
    assert page.headers["Content-Disposition"] == 'attachment; filename="kubewitness-soc2.html"'
    assert page.body.startswith(b"<!doctype html>")
    assert [server.get(f"/api/v1/reports/{path}").status for path in ("iso", "cis?format=pdf")] == [404, 400]
