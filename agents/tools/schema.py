"""Tool arguments: their JSON Schema on the way out, and their decoding on the way in."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from agents.errors import Refusal

NOT_STRINGS = ("array", "object", "number", "integer", "boolean")
THOUSANDS_OR_DECIMALS = re.compile(r"\s*-?[1-9]\d{0,2}\.\d{3}\s*")  # "1.000": left for the tool to refuse


def schema_of(arguments: type) -> dict[str, Any]:
    """The schema of a struct, without the references, titles and null unions that some providers refuse."""
    (root,), definitions = msgspec.json.schema_components([arguments], ref_template="{name}")

    def plain(schema: dict[str, Any]) -> dict[str, Any]:
        schema = dict(schema)
        if reference := schema.pop("$ref", None):
            schema = definitions[reference] | schema
        options = [option for option in schema.pop("anyOf", ()) if option != {"type": "null"}]
        if len(options) == 1:
            return plain(options[0] | schema)
        if options:
            schema["anyOf"] = [plain(option) for option in options]
        if "enum" in schema:
            schema["type"] = "string"
        if "items" in schema:
            schema["items"] = plain(schema["items"])
        if "properties" in schema:
            schema["properties"] = {name: plain(value) for name, value in schema["properties"].items()}
        return {key: value for key, value in schema.items() if key not in ("title", "default")}

    return plain(root)


def decode_arguments(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    try:
        arguments = msgspec.json.decode(text or "{}")
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(f"The arguments are not valid JSON ({error}). Send the call again.") from None
    if not isinstance(arguments, dict):
        raise Refusal("The arguments must be one JSON object. Send the call again.")
    decoded: dict[str, Any] = _unquote(arguments, schema)
    return decoded


def _unquote(value: Any, schema: Any) -> Any:
    """Models send arrays, objects and numbers as strings; decode those where the schema wants no string."""
    if not isinstance(schema, dict):
        return value
    if isinstance(value, str) and schema.get("type") in NOT_STRINGS and not THOUSANDS_OR_DECIMALS.fullmatch(value):
        with suppress(msgspec.DecodeError, RecursionError):
            decoded = msgspec.json.decode(value)
            # "1.10" for an array is one item of text, not the number 1.1.
            if schema["type"] not in ("array", "object") or isinstance(decoded, list | dict | None):
                value = decoded
    if isinstance(value, dict) and (properties := schema.get("properties")):
        return {name: _unquote(item, properties.get(name)) for name, item in value.items()}
    if isinstance(value, list) and (items := schema.get("items")):
        return [_unquote(item, items) for item in value]
    return value
