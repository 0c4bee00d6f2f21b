"""JSON Lines, or one JSON array, of objects or of plain values."""

import json
from collections.abc import Iterator

from agents.errors import Refusal
from swarms.findings.text import storable
from swarms.inputs.lists.rows import Row, filled_rows

MEND = "Write one array of targets, or one object on each line."
decode = json.JSONDecoder(parse_constant=lambda name: None).decode  # Python writes a missing number as NaN


def record_rows(text: str, is_json_file: bool) -> tuple[list[str], list[Row]]:
    """The keys, in order of appearance, and a row of values for each record."""
    keys: dict[str, None] = {}

    def numbered() -> Iterator[tuple[int, list[str]]]:
        for number, value in values(text, is_json_file):
            record = value if isinstance(value, dict) else {"target": value}
            keys.update(dict.fromkeys(record))
            yield number, [as_text(record.get(key)) for key in keys]

    rows = list(filled_rows(numbered()))
    return [as_text(key) for key in keys], rows


def values(text: str, is_json_file: bool) -> Iterator[tuple[int, object]]:
    number = 0
    try:
        if text.lstrip().startswith("[") or (is_json_file and is_one_object(text)):
            yield from enumerate(array_in(decode(text)), 1)
            return
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield number, decode(line)
    except (ValueError, RecursionError) as error:
        line_number, cause = number or getattr(error, "lineno", 1), getattr(error, "msg", "too deep or too long")
        raise Refusal(f"Line {line_number} is not JSON ({cause}). {MEND}") from error


def is_one_object(text: str) -> bool:
    """JSON Lines are often saved as .json too. There, the next object starts a line."""
    return text.lstrip().startswith("{") and "\n{" not in text.strip()


def array_in(value: object) -> list[object]:
    """An array, or the only one in an object, as in {"count": 2, "items": [...]}."""
    arrays = [each for each in (value.values() if isinstance(value, dict) else [value]) if isinstance(each, list)]
    if len(arrays) != 1:
        raise Refusal(f"It is one object, with {len(arrays)} arrays in it. {MEND}")
    return arrays[0]


def as_text(value: object) -> str:
    if isinstance(value, str):
        return storable(value)
    if value is None:
        return ""
    return str(value) if type(value) in (int, float) else storable(json.dumps(value, ensure_ascii=False))
