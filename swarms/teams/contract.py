"""A team's result contract: a JSON Schema from a stranger, which may refer to nothing outside itself."""

import json
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from agents.errors import Refusal
from swarms.findings.text import one_line, quoted

MAX_BYTES = 50_000
FAULTS_SHOWN = 10
SECONDS = 10  # for `faults_in`, which runs in a worker process because a pattern can take for ever


def checked_contract(data: bytes, name: str) -> str:
    if len(data) > MAX_BYTES:
        raise Refusal(f"{name} is larger than {MAX_BYTES:,} bytes, the limit for a result contract.")
    try:
        schema = json.loads(data)
        if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
            raise SchemaError("it must be one JSON object, and its $schema a text")
        _check_parts(schema)
        return json.dumps(schema, allow_nan=False)
    except SchemaError as error:
        raise Refusal(f"{name} is not a valid JSON Schema: {one_line(error.message, 300)}.") from None
    except Unresolvable as error:
        raise Refusal(f"{name} refers to {quoted(error.ref, 200)}, which is not in it. Copy that part in.") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise Refusal(f"{name} is not a valid JSON Schema: {one_line(str(error), 300)}.") from None


def _check_parts(schema: dict[str, Any]) -> None:
    """Check the schema, and whatever its references lead to. An empty registry fetches nothing."""
    validator = validator_for(schema, Draft202012Validator)
    validator.check_schema(schema)
    dialect = specification_with(validator.META_SCHEMA["$schema"])
    root = dialect.create_resource(schema)
    parts, seen = [(root, Registry[Any]().resolver_with_root(root))], {id(schema)}
    while parts:
        part, resolver = parts.pop()
        parts += [(inner, resolver.in_subresource(inner)) for inner in part.subresources()]
        for key in ("$ref", "$dynamicRef"):
            if isinstance(part.contents, dict) and key in part.contents:
                target = resolver.lookup(part.contents[key])
                if id(target.contents) not in seen:
                    seen.add(id(target.contents))
                    validator.check_schema(target.contents)
                    parts.append((dialect.create_resource(target.contents), target.resolver))


def faults_in(contract: str, result: Any) -> list[str]:
    schema = json.loads(contract)
    validator = validator_for(schema, Draft202012Validator)(schema, registry=Registry())
    try:
        errors = [best_match([error]) for error in islice(validator.iter_errors(result), FAULTS_SHOWN)]
    except RecursionError:
        raise Refusal("The result contract refers to itself without end, or the result nests too deep.") from None
    return [f"result{error.json_path[1:]}: {one_line(error.message, 300)}" for error in errors]
