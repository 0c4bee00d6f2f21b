"""JSON Lines, or one JSON array, of objects or of plain values."""

import json
from collections.abc import Iterator

from agents.errors import Refusal
from swarms.inputs.lists.rows import Row, filled_rows

decode = json.JSONDecoder(parse_constant=lambda name: None).decode  # Python writes a missing number as NaN


def record_rows(text: str) -> tuple[list[str], list[Row]]:
    """The keys, in order of appearance, and a row of values for each record."""
    keys: dict[str, None] = {}

    def numbered() -> Iterator[tuple[int, list[str]]]:
        for number, value in values(text):
            record = value if isinstance(value, dict) else {"target": value}
            keys.update(dict.fromkeys(record))
            yield number, [as_text(record.get(key)) for key in keys]

    rows = list(filled_rows(numbered()))
    return [as_text(key) for key in keys], rows


def values(text: str) -> Iterator[tuple[int, object]]:
    number = 0
    try:
        if text.lstrip().startswith("["):
            yield from enumerate(decode(text), 1)
            return
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield number, decode(line)
    except (ValueError, RecursionError) as error:
        line_number, cause = number or getattr(error, "lineno", 1), getattr(error, "msg", "too deep or too long")
        raise Refusal(f"Line {line_number} is not JSON ({cause}). Put one JSON object on each line.") from error


def as_text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.replace("\0", "").encode(errors="replace").decode()  # JSON can escape what no database holds
