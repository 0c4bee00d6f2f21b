"""Making untrusted text safe to store and to show."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # PostgreSQL holds no NUL, and neither database a lone surrogate


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def clip(text: str, limit: int) -> str:
    return storable(text if len(text) <= limit else text[: limit - 1] + "…")


def one_line(text: str, limit: int) -> str:
    """The start of a text, with no line break, control character or change of writing direction."""
    line = clip(" ".join(text.split(None, limit)), limit)
    return line if line.isprintable() else "".join(char if char.isprintable() else " " for char in line)


def quoted(text: str, limit: int = 60) -> str:
    """A text as a model may be shown it: it can leave neither its line nor its quotation marks."""
    return '"' + one_line(text, limit).replace('"', "'") + '"'


def as_text(value: object) -> str:
    """A field's value as people read it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return "; ".join(value)
    return "" if value is None else str(value)
