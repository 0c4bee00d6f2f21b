"""Reading a value as its field's type: liberal where it has one meaning, and never guessing where it has two."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from agents.errors import Refusal
from swarms.findings.text import as_text, storable
from swarms.findings.values import Field, FieldType

MAX_TEXT = 10_000
MAX_ITEMS = 200
MAX_ITEM = 1_000
MAX_NUMBER = 2**53  # beyond this, databases and spreadsheets lose digits

_NOTHING = frozenset(
    ("", "-", "—", "n/a", "null", "unknown", "not found", "not stated", "not specified", "not mentioned")
) | {"not available", "not applicable", "not provided"}
_NOTHING_UNLESS_TEXT = frozenset(("none", "na"))  # in text, "None" is an answer and NA is Namibia
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)

_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NOTATIONS = (  # each with its decimal mark
    (re.compile(r"[+-]?(\d+|[1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|(?=\.))(\.\d+)?([eE][+-]?\d{1,3})?"), "."),
    (re.compile(r"[+-]?(\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?"), ","),
)
_ISO_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]\d\d:\d\d[\d:.+Z-]*)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_DATE_FILLER = re.compile(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|[,.-]", re.IGNORECASE)


def read_cell(field: Field, value: Any) -> Any:
    """The value as it is stored, or None for "not found". Raises `Refusal`, worded to follow the field's name."""
    if isinstance(value, str):
        value = value.strip()
        folded = value.casefold()
        for choice in field.choices:
            if choice.casefold() == folded:
                return choice
        if folded.rstrip(".") in _NOTHING or (field.type != "text" and folded in _NOTHING_UNLESS_TEXT):
            return None
    if value is None:
        return None
    return _choice(field, value) if field.type == "choice" else READERS[field.type](value)


def _choice(field: Field, value: Any) -> str:
    if isinstance(value, int | float):
        spellings = (str(value).lower(), as_text(value))
        for choice in field.choices:
            if choice.casefold() in spellings:
                return choice
    raise Refusal(f"must be one of: {', '.join(field.choices)}")


def _text(value: Any, limit: int = MAX_TEXT) -> str:
    if not isinstance(value, str | int | float):
        raise Refusal("must be text")
    text = as_text(value).strip()
    if len(text) > limit:
        raise Refusal(f"must have at most {limit:,} characters")
    return storable(text)


def _number(value: Any) -> int | float:
    if isinstance(value, str):
        value = _written_number(value)
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal) or value != value:
        raise Refusal("must be a plain number such as 1234.5, with no unit")
    if not -MAX_NUMBER <= value <= MAX_NUMBER:
        raise Refusal(f"must be no larger than {MAX_NUMBER:,}")
    return int(value) if value == int(value) else float(value)


def _written_number(text: str) -> Decimal | None:
    text = " ".join(text.replace("−", "-").strip("$€£¥₹").split())
    if _TWO_READINGS.fullmatch(text):
        raise Refusal("could have a decimal mark or a thousands separator: write it as a bare number, 1234 or 1.234")
    for notation, mark in _NOTATIONS:
        if len(text) <= 50 and notation.fullmatch(text):
            return Decimal(re.sub(rf"[^\deE+{mark}-]", "", text).replace(",", "."))
    return None


def _integer(value: Any) -> int:
    number = _number(value)
    if not isinstance(number, int):
        raise Refusal("must be a whole number")
    return number


def _boolean(value: Any) -> bool:
    answer = _BOOLEANS.get(str(value).lower().rstrip(".")) if isinstance(value, str | int) else None
    if answer is None:
        raise Refusal("must be true or false")
    return answer


def _date(value: Any) -> str:
    text = value if isinstance(value, str) and len(value) <= 50 else ""
    with suppress(ValueError):
        if match := _ISO_DATE.fullmatch(text):
            return date(*map(int, match.groups())).isoformat()
        if match := _YEAR_LAST.fullmatch(text):
            first, second, year = map(int, match.groups())
            if first != second and max(first, second) <= 12:
                raise Refusal("could have the day or the month first: write it as YYYY-MM-DD")
            return date(year, min(first, second), max(first, second)).isoformat()
    words = " ".join(_DATE_FILLER.sub(" ", text).split())
    for layout in ("%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(words, layout).date().isoformat()
    raise Refusal("must be a real, whole date, written as YYYY-MM-DD")


def _list(value: Any) -> list[str] | None:
    if isinstance(value, str) and re.search(r"[,;\n]", value):
        raise Refusal("could be one item or several: send an array")
    items = value if isinstance(value, list) else [value]
    if len(items) > MAX_ITEMS:
        raise Refusal(f"must have at most {MAX_ITEMS} items")
    try:
        texts = [_text(item, MAX_ITEM) for item in items if item is not None]
    except Refusal:
        raise Refusal(f"must be an array of texts, each of at most {MAX_ITEM:,} characters") from None
    return [text for text in dict.fromkeys(texts) if text.casefold() not in _NOTHING] or None


READERS: dict[FieldType, Callable[[Any], Any]] = {
    "text": _text,
    "number": _number,
    "integer": _integer,
    "boolean": _boolean,
    "date": _date,
    "list": _list,
}
