"""From a reply's pydantic model to a strict JSON schema, and to a sketch for the prompt."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_BOUNDS = ("minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "pattern")
_KEPT = ("type", "enum", "description", *_BOUNDS)
# OpenAI allows 1,000 enum values in all, and limits the length of any list over 250.
_LONGEST_ENUM = 250
_LONGEST_SKETCHED_ENUM = 4


def strict_schema(model: type[BaseModel], limits: Mapping[str, Schema]) -> Schema:
    """Build a schema in which every field is required and no other is allowed.

    `limits` adds keywords to fields by name, or replaces a field's schema if it has a type.
    """
    source = _schema_of(model)

    def convert(node: Schema) -> Schema:
        if "$ref" in node:
            return convert(source["$defs"][node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:
            return {"anyOf": [convert(option) for option in node["anyOf"]]}
        if "properties" in node:
            return record({name: field(name, part) for name, part in node["properties"].items()})
        items = {"items": convert(node["items"])} if "items" in node else {}
        only = {"enum": [node["const"]]} if "const" in node else {}
        return {key: node[key] for key in _KEPT if key in node} | items | only

    def field(name: str, node: Schema) -> Schema:
        limit = limits.get(name, {})
        return limit if "type" in limit else convert(node) | limit

    return {"title": model.__name__, **convert(source)}


@cache
def _schema_of(model: type[BaseModel]) -> Schema:
    return model.model_json_schema()


def record(fields: Mapping[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": dict(fields),
        "required": list(fields),
        "additionalProperties": False,
    }


def one_of(options: Sequence[str]) -> Schema:
    return {"type": "string", **({"enum": list(options)} if len(options) <= _LONGEST_ENUM else {})}


def whole_number(low: int, high: int) -> Schema:
    return {"type": "integer", "minimum": low, "maximum": high}


def exactly(count: int) -> Schema:
    return {"minItems": count, "maxItems": count}


def without_bounds(schema: Schema) -> Schema:
    """Strip a schema's limits, for servers that accept its shape but refuse those."""
    plain = {key: value for key, value in schema.items() if key not in _BOUNDS}
    if "properties" in plain:
        plain["properties"] = {k: without_bounds(v) for k, v in plain["properties"].items()}
    if "items" in plain:
        plain["items"] = without_bounds(plain["items"])
    if "anyOf" in plain:
        plain["anyOf"] = [without_bounds(option) for option in plain["anyOf"]]
    return plain


def sketch(schema: Schema) -> str:
    """The reply's shape in a line, since llama.cpp's model never sees the schema.

    It is not valid JSON, so a model that repeats it has not answered.
    """
    if "anyOf" in schema:
        return " or ".join(sketch(option) for option in reversed(schema["anyOf"]))
    if "description" in schema:
        return f"<{schema['description']}>"
    if "enum" in schema:
        options = [json.dumps(option, ensure_ascii=False) for option in schema["enum"]]
        is_short = len(options) <= _LONGEST_SKETCHED_ENUM
        return f"<{' or '.join(options)}>" if is_short else "<one of those listed>"
    match schema["type"]:
        case "object":
            fields = [
                f"{json.dumps(name, ensure_ascii=False)}: {sketch(part)}"
                for name, part in schema["properties"].items()
            ]
            kinds = list(schema["properties"].values())
            is_uniform = len(kinds) > _LONGEST_SKETCHED_ENUM and kinds.count(kinds[0]) == len(kinds)
            shown = [*fields[:2], "and so on for each"] if is_uniform else fields
            return "{" + ", ".join(shown) + "}"
        case "array":
            return f"[{sketch(schema['items'])}, ...]"
        case "integer" if "maximum" in schema:
            return f"<{schema['minimum']} to {schema['maximum']}>"
        case kind:
            names = {"string": "<text>", "boolean": "<true or false>", "integer": "<number>"}
            names["number"] = names["integer"]
            return names.get(kind, "null")
