"""Writes the fields of PodTemplateSpec from a real apiserver's OpenAPI: python -m scripts.pod_template_schema"""

import json
import tempfile
from pathlib import Path

from tests.support import ROOT, Json
from tests.support.control_plane import ControlPlane

SCHEMA = ROOT / "analyzers/rules/schemas/pod_template.json"
# Fields of later Kubernetes releases.
OTHER_RELEASES = {"PodSpec": ["hostnameOverride", "schedulingGroup"]}


def field_types(openapi: Json) -> dict[str, dict[str, str]]:
    """{type: {field: its type, "[]" and the type of its items, or "" if nothing below it has fixed keys}}"""
    schemas = openapi["components"]["schemas"]
    types: dict[str, dict[str, str]] = {}

    def type_of(field: Json) -> str:
        if "items" in field:
            item = type_of(field["items"])
            return item and f"[]{item}"
        reference: str = field.get("allOf", [field])[0].get("$ref", "").rpartition("/")[2]
        if "properties" not in schemas.get(reference, {}):
            return ""
        name = reference.rpartition(".")[2]
        if name not in types:
            types[name] = dict.fromkeys(OTHER_RELEASES.get(name, []), "")
            types[name] |= {key: type_of(value) for key, value in schemas[reference]["properties"].items()}
        return name

    type_of({"$ref": "io.k8s.api.core.v1.PodTemplateSpec"})
    return types


def render(plane: ControlPlane) -> str:
    types = field_types(plane.api.must("GET", "/openapi/v3/api/v1"))
    lines = [f"{json.dumps(name)}: {json.dumps(fields, sort_keys=True)}" for name, fields in sorted(types.items())]
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ControlPlane(Path(scratch)) as control_plane:
        SCHEMA.write_text(render(control_plane))
