"""The CEL evaluator against the language's conformance cases, and its Kubernetes libraries against an apiserver."""

import re
from collections import Counter

from tests.support import ROOT
from tests.support.admission import install_probe, probe, wait_until_enforced
from tests.support.cel import evaluate, read_cases

# Cases that the apiserver itself does not pass. tests/data/cel_expressions.txt has its answers to the last two kinds.
LEFT_OUT = {
    "undeclared names": r"basic/\w+/unbound_is_runtime_error|parse/receiver_function_names/\w+",
    "IPv4-mapped addresses": r"network_ext/ipv4/ipv4_(not_)?equals_ipv6",
    "optional fields of scalars": r"optionals/optionals/map_(null_entry_no_such_key|present_key_invalid_field)",
}


def standing(case, answer):
    if case.needs_protobuf():
        return "protobuf"
    if case.accepts(answer):
        return "passed"
    kinds = (kind for kind, names in LEFT_OUT.items() if re.fullmatch(names, case.name))
    return next(kinds, f"{case.name}: {case.expression} gave {answer}")


def test_conformance(shared):
    cases = read_cases(shared / "data/cel-spec")
    answers = evaluate([{"expr": "0"} if case.needs_protobuf() else case.question() for case in cases])

    assert Counter(standing(case, answer) for case, answer in zip(cases, answers, strict=True)) == {
        "passed": 1443,
        "protobuf": 113,
        "undeclared names": 19,
        "IPv4-mapped addresses": 2,
        "optional fields of scalars": 2,
    }
    assert "1,443 of the 1,579" in (ROOT / "docs/cel.md").read_text()


def test_the_apiserver_agrees_with_the_expressions_of_the_unit_tests(control_plane):
    lines = (ROOT / "tests/data/cel_expressions.txt").read_text().splitlines()
    lines = [line for line in lines if line and not line.startswith("#") and not line.endswith("// from 1.35")]
    names = {line: f"cel-{number}" for number, line in enumerate(lines)}
    compiled = {line for line in lines if install_probe(control_plane, names[line], line.removeprefix("fails: "))}
    wait_until_enforced(control_plane)

    def agrees(line):
        status, reply = probe(control_plane, names[line])
        if line.startswith("fails: "):
            return line not in compiled or "resulted in error" in reply.get("message", "")
        return line in compiled and status == 201

    assert [line for line in lines if not agrees(line)] == []
