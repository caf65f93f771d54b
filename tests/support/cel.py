"""The CEL evaluator on its own, and the conformance cases of github.com/google/cel-spec."""

import base64
import codecs
import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support import ROOT, Json

# A protobuf message in text format. Each field has a list of values: messages, bytes for a string, or a bare word.
type Message = dict[str, list[Any]]

TOKEN = re.compile(rb"""#[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\[[\w./]+\]|[\w.+-]+|[{}]""")
ESCAPE = re.compile(rb"\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\.")


def evaluate(questions: list[Json]) -> list[Json]:
    """The answers of tests/tools/cel_eval.cpp, which this builds."""
    subprocess.run([ROOT / "dev", "build", "cel_eval"], check=True)
    lines = "".join(json.dumps(question) + "\n" for question in questions)
    done = subprocess.run([ROOT / "build/cel_eval"], input=lines.encode(), capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def unquote(token: bytes) -> bytes:
    def beyond_python(escape: re.Match[bytes]) -> bytes:
        text = escape[0]
        return chr(int(text[2:], 16)).encode() if len(text) > 2 else b"?" if text == rb"\?" else text

    return codecs.escape_decode(ESCAPE.sub(beyond_python, token[1:-1]))[0]


def parse_message(tokens: Iterator[bytes]) -> Message:
    message: Message = {}
    values: list[Any] = []
    for token in tokens:
        if token == b"}":
            break
        if token[:1] in b"\"'":  # continues the string before it
            values[-1] += unquote(token)
            continue
        values, first = message.setdefault(token.decode(), []), next(tokens)
        values.append(
            parse_message(tokens) if first == b"{" else unquote(first) if first[:1] in b"\"'" else first.decode()
        )
    return message


def typed(value: Message) -> list[Any]:
    """A cel.expr.Value as [type, content]."""
    ((field, (content,)),) = value.items()
    match field.removesuffix("_value"):
        case "null":
            return ["null_type", None]
        case "bool":
            return ["bool", content == "true"]
        case "int64" | "uint64" as kind:
            return [kind.removesuffix("64"), int(content, 0)]
        case "double":
            return ["double", content]
        case "bytes":
            return ["bytes", base64.b64encode(content).decode()]
        case "list":
            return ["list", [typed(item) for item in content.get("values", [])]]
        case "map":
            return ["map", [[typed(pair["key"][0]), typed(pair["value"][0])] for pair in content.get("entries", [])]]
        case kind:
            return [kind, content.decode()]


def comparable(value: list[Any]) -> list[Any]:
    """With one spelling for each double, and one order for each map."""
    kind, content = value
    if kind == "list":
        return [kind, [comparable(item) for item in content]]
    if kind == "map":
        return [kind, sorted([comparable(key), comparable(item)] for key, item in content)]
    return [kind, repr(float(content))] if kind == "double" else value


def literal(value: list[Any]) -> str:
    kind, content = value
    if kind == "list":
        return f"[{', '.join(map(literal, content))}]"
    if kind == "map":
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in content) + "}"
    if kind == "bytes":
        return "b'" + "".join(f"\\x{byte:02x}" for byte in base64.b64decode(content)) + "'"
    return f"double('{content}')" if kind == "double" else json.dumps(content) + ("u" if kind == "uint" else "")


@dataclass(frozen=True)
class Case:
    name: str  # FILE/SECTION/TEST
    test: Message

    @property
    def expression(self) -> str:
        text: bytes = self.test["expr"][0]
        return text.decode()

    def needs_protobuf(self) -> bool:
        return bool(re.search(r"TestAllTypes|protobuf\.\w+\{|object_value", repr(self.test)))

    def question(self) -> Json:
        bindings = {one["key"][0].decode(): one["value"][0]["value"][0] for one in self.test.get("bindings", [])}
        return {"expr": self.expression, "bindings": {name: literal(typed(value)) for name, value in bindings.items()}}

    def accepts(self, answer: Json) -> bool:
        if "eval_error" in self.test:
            return "error" in answer
        expected = typed(self.test["value"][0]) if "value" in self.test else ["bool", True]
        return "value" in answer and comparable(answer["value"]) == comparable(expected)


def read_cases(folder: Path) -> list[Case]:
    cases = []
    for path in sorted(folder.glob("*.textproto")):
        tokens = (token for token in TOKEN.findall(path.read_bytes()) if not token.startswith(b"#"))
        for section in parse_message(tokens)["section"]:
            prefix = f"{path.stem}/{section['name'][0].decode()}"
            cases += [Case(f"{prefix}/{test['name'][0].decode()}", test) for test in section.get("test", [])]
    return cases
