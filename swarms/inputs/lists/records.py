"""JSON Lines, or one JSON array, of objects or of plain values."""

from collections.abc import Iterator

import msgspec

from agents.errors import Refusal
from swarms.inputs.lists.rows import Row, filled_rows

decode_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
decode_value = msgspec.json.Decoder(msgspec.Raw).decode


def record_rows(text: str) -> tuple[list[str], list[Row]]:
    """The keys, in order of appearance, and a row of values for each record."""
    keys: dict[str, None] = {}

    def numbered() -> Iterator[tuple[int, list[str]]]:
        for number, record in records(text):
            keys.update(dict.fromkeys(record))
            yield number, [record.get(key, "") for key in keys]

    rows = list(filled_rows(numbered()))
    return list(keys), rows


def records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    number = 1
    try:
        if text.lstrip().startswith("["):
            lines = [bytes(item).decode() for item in msgspec.json.decode(text, type=list[msgspec.Raw])]
        else:
            lines = text.split("\n")
        for number, line in enumerate(map(str.strip, lines), 1):
            if line:
                record = decode_object(line) if line.startswith("{") else {"target": decode_value(line)}
                yield number, {key: as_written(value) for key, value in record.items()}
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(f"Row {number} cannot be read ({error}). Put one JSON object on each line.") from error


def as_written(value: msgspec.Raw) -> str:
    """Numbers keep their spelling, so a long id is not rounded."""
    text = bytes(value).decode()
    if text.startswith('"'):
        return msgspec.json.decode(text, type=str).replace("\0", "")
    return "" if text == "null" else text
