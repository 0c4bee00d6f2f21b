"""The OpenAPI schema as a page shows it. Swagger's and Redoc's viewers need inline styles, which the CSP forbids."""

from collections import defaultdict
from typing import Any, NamedTuple

Json = dict[str, Any]


class Row(NamedTuple):
    name: str
    type: str
    shape: str  # the named shape that the type mentions
    required: bool = False
    description: str = ""


def groups(schema: Json) -> dict[str, list[Json]]:
    """The operations under each tag."""
    grouped = defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            given = [_row(each["name"], each["schema"], each["required"]) for each in operation["parameters"]]
            for body in operation.get("requestBody", {}).get("content", {}).values():
                name = _shape(body["schema"])
                given += _rows(schema["components"]["schemas"][name] if name else body["schema"])
            status, answer = next(iter(operation["responses"].items()))
            answers = [
                _row("", content["schema"]) if "schema" in content else Row("", media_type, "")
                for media_type, content in answer.get("content", {}).items()
            ]
            facts = {"method": method.upper(), "path": path, "given": given, "status": status, "answers": answers}
            grouped[operation["tags"][0]].append(operation | facts)
    return dict(grouped)


def shapes(schema: Json) -> dict[str, list[Row]]:
    """Those of answers. What may be sent is shown with its operation."""
    named = sorted(schema["components"]["schemas"].items())
    sent = {
        _shape(body["schema"])
        for methods in schema["paths"].values()
        for operation in methods.values()
        for body in operation.get("requestBody", {}).get("content", {}).values()
    }
    return {name: _rows(shape) for name, shape in named if name not in (*sent, "Paging", "Selecting")}


def _rows(shape: Json) -> list[Row]:
    return [_row(name, each, name in shape.get("required", ())) for name, each in shape["properties"].items()]


def _row(name: str, schema: Json, required: bool = False) -> Row:
    default = f" Default: {schema['default']}." if schema.get("default") else ""
    return Row(name, _type(schema), _shape(schema), required, schema.get("description", "") + default)


def _type(schema: Json) -> str:
    match schema:
        case {"$ref": _}:
            return _shape(schema)
        case {"anyOf": options}:
            return " or ".join(map(_type, options))
        case {"enum": choices}:
            return " | ".join(choices)
        case {"items": item}:
            return f"list of {_type(item)}"
        case {"additionalProperties": dict(value)}:
            return f"map of {_type(value)}"
    return "file" if schema.get("format") == "binary" else str(schema.get("format") or schema.get("type", "any"))


def _shape(schema: Any) -> str:
    if not isinstance(schema, dict) or not schema:
        return ""
    inner = (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties"))
    return str(schema.get("$ref", "")).rpartition("/")[2] or next(filter(None, map(_shape, inner)), "")
