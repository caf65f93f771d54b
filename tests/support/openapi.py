"""Checks answers against the schemas of an OpenAPI 3.0 document. A field that the schema does not name is a fault."""

from collections.abc import Iterator
from typing import Any

from tests.support import Json

TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
}


class Document:
    def __init__(self, document: Json) -> None:
        self.document = document

    def resolve(self, part: Json) -> Json:
        """`part`, or what it refers to, with the objects of an allOf merged."""
        if "$ref" in part:
            target = self.document
            for key in part["$ref"].split("/")[1:]:
                target = target[key]
            return self.resolve(target)
        if "allOf" not in part:
            return part
        parts = [self.resolve(each) for each in part["allOf"]]
        return {
            "type": "object",
            "required": [key for each in parts for key in each.get("required", [])],
            "properties": {key: value for each in parts for key, value in each["properties"].items()},
        }

    def parameters(self, path: str) -> list[Json]:
        return [self.resolve(each) for each in self.document["paths"][path]["get"].get("parameters", [])]

    def answer_faults(self, path: str, status: int, answer: Any) -> list[str]:
        responses = self.document["paths"][path]["get"]["responses"]
        response = self.resolve(responses.get(str(status)) or responses["default"])
        return list(self.faults(response["content"]["application/json"]["schema"], answer, path))

    def faults(self, schema: Json, value: Any, where: str) -> Iterator[str]:
        schema = self.resolve(schema)
        if "anyOf" in schema:
            yield from min((list(self.faults(choice, value, where)) for choice in schema["anyOf"]), key=len)
        elif "type" not in schema or (value is None and schema.get("nullable")):
            return
        elif type(value) not in TYPES[schema["type"]] or value not in schema.get("enum", [value]):
            yield f"{where}: {value!r} is not allowed"
        elif isinstance(value, list):
            for item in value:
                yield from self.faults(schema["items"], item, f"{where}[]")
        elif isinstance(value, dict):
            yield from (f"{where} lacks {key}" for key in schema.get("required", []) if key not in value)
            for key, member in value.items():
                if key in schema.get("properties", {}):
                    yield from self.faults(schema["properties"][key], member, f"{where}.{key}")
                elif not schema.get("additionalProperties"):
                    yield f"{where}.{key} is not described"
