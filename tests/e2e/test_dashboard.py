"""Chromium drives every screen against a real `serve`. Any console error, or request to elsewhere, fails a test."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.incidents import INCIDENT_LOG
from tests.support.process import PATIENCE_SECONDS
from tests.support.product import Kubewitness
from tests.support.serving import CAPT, event, events, hardware_reset, hardware_write

MARKUP = """<img src=x onerror="window.ran=1"></code><script>window.ran=1</script>"""
HOSTILE = MARKUP + "&a=b#c?%2F'\\ \u202e\x1b[31m" + "W" * 200
ESCAPED = MARKUP + "&a=b#c?%2F'\\ \\u{202e}\\u{1b}[31m"
SCREENS = ["Overview", "Violations", "Edits", "Objects", "Actors", "Events", "Coverage", "Reports"]

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


class Tab:
    def __init__(self, page):
        self.page, self.main, self.drawer = page, page.locator("main"), page.locator("dialog.drawer")
        self.errors, self.requests, self.base = [], [], ""
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("console", lambda message: message.type in ("error", "warning") and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, server, token=None):
        self.base = server.url
        self.page.goto(f"{server.url}/#token={token or server.read_token}")
        return self

    def go(self, screen, **params):
        self.page.goto(f"{self.base}/#/{screen}?{urlencode(params)}")
        self.settle()

    def settle(self):
        """Until the page has drawn its present address, and nothing is loading."""
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        expect(self.page.get_by_role("progressbar", name="Loading")).to_have_count(0)

    def click(self, role, name):
        self.page.get_by_role(role, name=name, exact=True).first.click()
        self.settle()

    def filter(self, label, text):
        self.page.get_by_role("search").get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")
        self.settle()

    def rows(self):
        return self.main.locator("tbody tr")

    def open_row(self):
        self.rows().first.press("Enter")
        self.settle()

    def stat(self, label):
        return self.main.locator(".stat", has_text=label).locator(".stat-value")

    def fits(self):
        return self.page.evaluate(
            "[document.documentElement, ...document.querySelectorAll('dialog')]"
            ".every(element => element.scrollWidth <= element.clientWidth)"
        )

    def allow(self, failure):
        """Chromium logs each request that fails, also where a test asks for that."""
        assert any(failure in error for error in self.errors)
        self.errors = [error for error in self.errors if failure not in error]


@pytest.fixture
def tab(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}, color_scheme="light") as context:
        tab = Tab(context.new_page())
        yield tab
        assert tab.errors == []
        assert [url for url in tab.requests if not url.removeprefix("blob:").startswith(tab.base + "/")] == []


@pytest.fixture(scope="module")
def product(binary, tmp_path_factory):
    """The incident log, for the tests that change nothing."""
    product = Kubewitness(binary, tmp_path_factory.mktemp("dashboard"))
    product.run("ingest", INCIDENT_LOG)
    yield product
    product.close()


@pytest.fixture(scope="module")
def server(product):
    return product.serve()


def test_the_page_comes_with_its_policy_and_nothing_inline(server):
    page = server.request("GET", "/")
    assert page.status == 200 and page.headers["X-Content-Type-Options"] == "nosniff"
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert not re.search(r"<style|style=|<script>|//", page.body.decode())
    assert server.request("GET", "/absent.js").status == 404
    assert server.request("POST", "/", body=b"{}").status == 405


def test_the_token_leaves_the_address_and_is_asked_for_when_missing_or_refused(tab, server):
    page = tab.open(server).page
    expect(tab.stat("Events")).to_be_visible()
    assert page.url == f"{server.url}/#/overview"
    tab.go("actors")
    page.reload()
    expect(tab.rows().first).to_be_visible()

    tab.click("button", "Forget the tokens")
    assert page.evaluate("sessionStorage.length") == 0
    page.get_by_label("Read token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("refused")
    page.get_by_label("Read token").fill(server.read_token)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Actors")
    tab.allow("401")
    assert not any(server.read_token in url.partition("#")[0] for url in tab.requests)


def test_the_overview_agrees_with_the_command_line_and_zooms(tab, server, product):
    tab.open(server)
    expect(tab.stat("Manual edits")).to_have_text(str(len(product.rows("edits", "--origin", "manual"))))
    severe = product.rows("violations", "--severity", "critical,high")
    expect(tab.stat("Critical and high")).to_have_text(str(len(severe)))
    expect(tab.page.get_by_role("region", name="Top actors")).to_contain_text("kubernetes-admin")
    expect(tab.page.get_by_role("region", name="Sources")).to_contain_text("Cluster default")

    plot = tab.main.locator(".u-over").first
    plot.drag_to(plot, source_position={"x": 100, "y": 20}, target_position={"x": 300, "y": 20})
    expect(tab.page).to_have_url(re.compile(r"since=\d{4}.*until=\d{4}"))
    tab.click("link", "Edits")
    expect(tab.page).to_have_url(re.compile(r"#/edits\?since="))


def test_a_violation_shows_its_diff_chain_advice_and_event(tab, server, product):
    tab.open(server).go("violations")
    expect(tab.main.locator("summary").first).to_contain_text("tinkerbell-hardware-in-use")
    tab.filter("Actor", "oncall@example.com")
    tab.page.get_by_label("Severity").select_option("critical")
    expect(tab.rows()).to_have_count(1)
    tab.open_row()

    [violation] = product.rows("violations", "--actor", "oncall@example.com", "--severity", "critical")
    tab.page.reload()
    expect(tab.drawer.locator(".removed")).to_have_text("in_use")
    expect(tab.drawer.locator(".added")).to_have_text("provisioning")
    expect(tab.drawer.locator(".step")).to_contain_text(["refused", "rbac-self-grant", "oncall@example.com"])
    expect(tab.drawer.get_by_role("region", name="What to do")).to_contain_text(violation["advice"])
    expect(tab.drawer.get_by_role("region", name="Raw event")).to_contain_text(f"auditID: {violation['auditID']}")

    tab.page.keyboard.press("Escape")
    expect(tab.drawer).to_have_count(0)
    tab.go(f"violations/{violation['id']}")  # as an alert links to it
    expect(tab.drawer).to_contain_text(violation["message"])


@pytest.mark.parametrize("group", ["", "actor", "object"])
def test_every_grouping_counts_every_violation(tab, server, product, group):
    tab.open(server).go("violations", group=group)
    counts = [int(badge.split()[0]) for badge in tab.main.locator("summary .badge").all_inner_texts()]
    assert sum(counts) == len(product.rows("violations"))
    expect(tab.main.locator("details").first.locator("tbody tr").first).to_be_visible()


def test_no_violations_does_not_look_like_could_not_look(tab, server):
    tab.open(server).go("violations", namespace="kube-node-lease")
    expect(tab.main.locator(".empty.tone-good")).to_contain_text("No violations")
    tab.go("violations", namespace="metadata-only", severity="critical,high,medium")
    expect(tab.main.locator(".empty.tone-blind")).to_contain_text("some rules could not look")
    tab.go("violations", until="2020-01-01")
    expect(tab.main.locator(".empty.tone-blind")).to_contain_text("no events in this scope")
    tab.click("link", "Show everything")
    expect(tab.rows().first).to_be_visible()


def test_an_object_has_a_timeline_blame_and_earlier_states(tab, server):
    tab.open(server).go("objects", resource="deploy", namespace="shop", name="web")
    tab.open_row()
    scaled = tab.main.locator(".step", has_text="through /scale")
    expect(scaled).to_contain_text("developer@example.com")
    expect(scaled.locator(".diff-line code")).to_have_text(["2", "5"])
    expect(scaled).to_contain_text(re.compile("Reverted .* later by .*kustomize-controller"))

    scaled.get_by_role("link", name="Manifest").click()
    expect(tab.main.locator("pre")).to_contain_text("replicas: 5")
    tab.click("link", "Blame")
    replicas = tab.rows().filter(has_text="/spec/replicas")
    expect(replicas).to_contain_text("developer@example.com")
    tab.click("link", "Show the latest")
    expect(replicas).to_contain_text("kustomize-controller")


def test_a_gap_is_visible_and_blamed_on_nobody(tab, server, product):
    [missed] = [v for v in product.rows("violations", "--rule", "tinkerbell-hardware-in-use") if not v["actor"]]
    tab.open(server).go(f"violations/{missed['id']}")
    expect(tab.drawer.locator(".facts")).to_contain_text("unknown")
    expect(tab.drawer.locator(".facts")).not_to_contain_text("oncall@example.com")
    tab.drawer.locator(".facts a").click()
    gap = tab.main.locator(".step.tone-blind")
    expect(gap).to_contain_text(re.compile("nobody is blamed.*tinkerbell-hardware-in-use"))
    expect(tab.main.locator(".step", has_text="oncall@example.com")).not_to_contain_text("tinkerbell-hardware-in-use")
    expect(gap.locator(".diff-line code")).to_have_text(["in_use", "provisioning"])


def test_an_actor_keeps_proven_apart_from_inferred(tab, server, product):
    tab.open(server).go("actors", origin="manual")
    tab.click("link", "developer@example.com")
    proven, inferred = (tab.page.get_by_role("region", name=name) for name in ("Proven", "Inferred"))
    expect(inferred).to_contain_text("A shell in its pod")
    expect(proven).not_to_contain_text("kustomize-controller")
    tab.main.get_by_role("navigation").get_by_role("link", name="Edits").click()
    expect(tab.rows()).to_have_count(len(product.rows("edits", "--actor", "developer@example.com")))


def test_edits_are_found_by_what_they_changed(tab, server, product):
    tab.open(server).go("edits")
    tab.click("button", "Show more")
    expect(tab.rows()).to_have_count(100)
    tab.filter("Field", "/spec/metadata/state")
    tab.filter("From value", "in_use")
    expect(tab.rows()).to_have_count(len(product.rows("edits", "--path", "/spec/metadata/state", "--from", "in_use")))
    tab.page.go_back()
    expect(tab.page.get_by_label("From value")).to_have_value("")


def test_events_are_searched_and_a_bad_expression_is_explained(tab, server, product):
    tab.open(server).go("events")
    tab.filter("CEL expression", "code == 403")
    expect(tab.rows()).to_have_count(len(product.rows("events", "--where", "code == 403")))
    tab.open_row()
    expect(tab.drawer.get_by_role("region", name="Raw event")).to_contain_text("code: 403")
    tab.click("button", "Close")
    tab.filter("CEL expression", "cdoe == 403")
    expect(tab.main.get_by_role("alert")).to_contain_text("cdoe")
    tab.allow("400")


def test_the_tail_starts_empty_and_outlasts_a_restart(tab, kubewitness):
    server = kubewitness.serve()
    tab.open(server)
    for screen in SCREENS[:-1]:
        tab.click("link", screen)
        expect(tab.main).to_contain_text("No events yet")
    tab.click("link", "Events")
    tab.click("button", "Live tail")
    server.post_events(events(0, 3))
    expect(tab.rows()).to_have_count(3)

    server.process.stop()
    expect(tab.main).to_contain_text("The tail is interrupted")
    server = kubewitness.serve(port=server.port)
    server.post_events([event(3, user={"username": "latecomer"})])
    expect(tab.rows()).to_contain_text(["latecomer", "node-1", "node-1", "node-1"])
    server.post_events([*events(4, 1000), event(1004, user={"username": "after-the-flood"})])
    expect(tab.rows().first).to_contain_text("after-the-flood")
    expect(tab.rows()).to_have_count(200)
    tab.allow("net::ERR_")


def test_the_cluster_and_period_hold_from_screen_to_screen(tab, kubewitness):
    server = kubewitness.serve()
    server.post_events(hardware_reset(10), "/audit/east")
    server.post_events([*hardware_reset(20), *hardware_reset(5000)], "/audit/west")
    tab.open(server).go("edits")
    expect(tab.rows()).to_have_count(6)
    tab.page.get_by_label("Cluster").select_option("west")
    tab.click("button", "All time")
    tab.page.get_by_label("Since").fill("2026-01-01T00:00:01Z")
    tab.click("button", "Apply")
    tab.click("link", "Events")
    expect(tab.rows()).to_contain_text(["node-5000", "node-5000"])
    expect(tab.rows()).to_have_count(2)
    expect(tab.page.get_by_label("Cluster")).to_have_value("west")


def test_triage_needs_the_admin_token(tab, kubewitness):
    server = kubewitness.serve()
    server.post_events(hardware_reset(10))
    tab.open(server).go("violations", triage="open", severity="critical")
    tab.open_row()
    tab.click("button", "Except")
    for label, text in {"Why": MARKUP, "Your name": "Ada", "Expires": "7d", "Admin token": server.read_token}.items():
        tab.drawer.get_by_label(label).fill(text)
    tab.click("button", "Except")
    expect(tab.drawer.get_by_role("alert")).to_contain_text("admin token")
    tab.allow("status of 40")

    tab.drawer.get_by_label("Admin token").fill((kubewitness.dir / "kubewitness.db.admin-token").read_text().strip())
    tab.click("button", "Except")
    expect(tab.drawer.locator(".verbatim")).to_have_text(MARKUP)
    expect(tab.rows()).to_have_count(0)
    [triage] = [row["triage"] for row in kubewitness.rows("violations", "--severity", "critical")]
    assert (triage["state"], triage["who"], triage["why"]) == ("excepted", "Ada", MARKUP) and triage["expires"]

    tab.click("button", "Reopen")
    tab.drawer.get_by_label("Why").fill("it happened again")
    tab.click("button", "Reopen")
    expect(tab.rows()).to_have_count(1)


def test_coverage_names_what_the_log_lacks_and_the_fix(tab, server):
    tab.open(server).go("coverage")
    namespaces = tab.page.get_by_role("region", name="Namespaces")
    expect(namespaces.get_by_role("row", name="metadata-only")).to_contain_text("not covered")
    expect(tab.main.locator("pre")).to_contain_text("level: RequestResponse")
    tab.main.locator(".step a").first.click()
    expect(tab.drawer.get_by_role("region", name="Raw event")).to_contain_text("auditID")


def test_a_report_leads_to_its_evidence_and_is_saved(tab, server):
    tab.open(server).go("reports")
    tab.page.get_by_role("link", name="PCI DSS").click()
    report = server.get("/api/v1/reports/pci").json()
    expect(tab.main.get_by_role("note").first).to_contain_text(report["period"]["summary"])
    controls = tab.page.get_by_role("region", name="Controls").locator("tbody .badge")
    expect(controls).to_have_text([control["status"] for control in report["controls"]])
    with tab.page.expect_download() as saving:
        tab.click("button", "HTML")
    assert saving.value.suggested_filename == "kubewitness-pci.html"
    assert report["framework"]["title"] in saving.value.path().read_text()

    figure = next(figure for figure in report["figures"] if figure["count"])
    evidence = tab.main.locator("details", has=tab.page.get_by_text(figure["title"], exact=True))
    evidence.locator("summary").click()
    evidence.locator("tbody tr").first.press("Enter")
    expect(tab.drawer).to_contain_text(figure["evidence"][0]["auditID"])


def test_the_keyboard_reaches_screens_rows_filters_and_the_theme(tab, server):
    page = tab.open(server).page
    tab.settle()
    page.keyboard.type("gd")
    expect(page.locator("h1")).to_have_text("Edits")
    tab.settle()
    page.keyboard.type("jjjk")
    expect(tab.rows().nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(tab.drawer).to_be_visible()
    page.keyboard.press("Escape")
    expect(tab.rows().nth(1)).to_be_focused()
    page.keyboard.type("/gt")
    expect(page.get_by_label("Actor", exact=True)).to_have_value("gt")
    page.keyboard.press("Escape")

    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 246, 249)")
    page.keyboard.type("t?")
    expect(page.get_by_role("dialog", name="Keyboard")).to_be_visible()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 16, 23)")


@pytest.mark.parametrize("width", [1440, 390])
def test_hostile_names_stay_text_and_break_no_layout(tab, kubewitness, width):
    caller = {"username": HOSTILE, "groups": [HOSTILE]}
    reset = hardware_write(2, HOSTILE, 2, HOSTILE, caller) | {"userAgent": HOSTILE, "auditID": HOSTILE}
    unseen = event(3, verb="patch", user=caller, objectRef=reset["objectRef"] | {"namespace": HOSTILE})
    server = kubewitness.serve()
    assert server.post_events([hardware_write(1, HOSTILE, 1, "in_use", CAPT), reset, unseen]).status == 200
    tab.page.set_viewport_size({"width": width, "height": 900})
    tab.open(server)

    def check(place, text=ESCAPED):
        expect(place).to_contain_text(text)
        tab.settle()
        assert not re.search("[\u202e\x1b]", place.text_content() + tab.page.title())
        assert tab.page.evaluate("[window.ran, document.querySelectorAll('main img, main script').length]") == [None, 0]
        assert tab.fits(), tab.page.url
        expect(tab.page.get_by_role("alert")).to_have_count(0)

    for screen in SCREENS[:-1]:
        tab.go(screen.lower())
        check(tab.main)
    tab.go("reports", framework="change-management")
    tab.main.locator("summary", has=tab.page.locator("[class*=severity-]")).first.click()
    check(tab.main)
    for group in ("actor", "object"):
        tab.go("violations", group=group)
        check(tab.rows().first)
    for screen in ("events", "edits", "violations"):
        tab.go(screen, namespace="eksa-system")
        tab.open_row()
        check(tab.drawer.locator(".facts"))

    # Links carry the names whole.
    tab.drawer.locator(".facts a", has_text="hardware/").click()
    check(tab.main.locator(".added").first, MARKUP.replace('"', '\\"'))  # a YAML string
    tab.click("link", "Blame")
    check(tab.main.locator("tbody"))
    tab.rows().get_by_role("link", name=MARKUP).first.click()
    check(tab.page.get_by_role("region", name="Clients"))
