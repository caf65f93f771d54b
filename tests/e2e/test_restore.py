"""What `show` prints restores an object on a real apiserver."""

import json

from tests.support.simulation import as_lines


def test_a_shown_state_can_be_applied_again(kubewitness, control_plane):
    def kubectl(*arguments, stdin=""):
        return control_plane.kubectl("-n", "restore", *arguments, stdin=stdin).stdout

    def spec():
        return json.loads(kubectl("get", "deploy/web", "-o", "json"))["spec"]

    control_plane.create_namespace("restore")
    kubectl("create", "deployment", "web", "--image=web:1")
    kubectl("scale", "deploy/web", "--replicas=0")
    good = spec()
    kubectl("set", "image", "deploy/web", "web=web:2")
    kubewitness.run("ingest", "-", stdin=as_lines(control_plane.audit_events()))
    (scaled,) = kubewitness.rows("edits", "-n", "restore", "--resource", "deploy/scale")
    manifest = kubewitness.run("show", "deploy/web", "-n", "restore", "--at", scaled["time"]).stdout

    kubectl("apply", "-f", "-", stdin=manifest)
    assert spec() == good

    kubectl("delete", "deploy/web")
    kubectl("apply", "-f", "-", stdin=manifest)
    assert spec() == good
