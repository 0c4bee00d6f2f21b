"""Which row of a table holds the headings. A wrong guess would lose a target or invent one, so doubt is an answer."""

import re
from collections.abc import Sequence

from swarms.inputs.lists.rows import TOP, Row
from swarms.inputs.targets import Pick

HEADING_WORD = re.compile(
    "(account|address|article|author|brand|business|category|city|cities|client|code|company|companies|contact"
    "|contract|country|countries|customer|date|description|doc|document|domain|e?mail|employee|entity|file|filename"
    "|firm|first|full|homepage|host|id|input|item|key|keyword|label|last|legal|link|list|name|note|number|org"
    "|organi[sz]ation|owner|package|page|path|person|product|project|prompt|query|question|region|repo|repository"
    "|site|sku|source|status|subject|supplier|symbol|target|task|term|text|ticker|title|topic|type|uri|url|user"
    "|username|value|vendor|web|website|word|zip)s?"
)
# A cell's shape is the first of these that fits it.
SHAPES = {
    "number": re.compile(r"[\d\W]*\d[\d\W]*$"),
    "address": re.compile(r"\w+://|\S+\.[a-zA-Z]\w{0,7}(/\S*)?$"),  # a URL, domain, mail address or file
    "code": re.compile(r"\D*\d"),
    "words": re.compile(""),
}


def plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def header_index(rows: Sequence[Row], pick: Pick) -> int | None:
    """The index of the row that was picked as the headings, or that clearly is them."""
    top = rows[:TOP]
    if pick.header_row is not None:
        return next((index for index, row in enumerate(top) if row.number == pick.header_row), None)
    named, likely, widest = [], [], 0
    for index, row in enumerate(top):
        width = len(row.filled)
        set_apart = widest <= 1 or row.number > top[index - 1].number + 1
        if pick.column and (width > widest or set_apart) and plain(pick.column) in map(plain, row.cells):
            named.append(index)
        if width > widest and reads_as_headings(row, rows[index + 1 : index + TOP]):
            likely.append(index)
        widest = max(widest, width)
    return max(named or likely, key=lambda index: len(top[index].filled), default=None)


def reads_as_headings(row: Row, below: Sequence[Row]) -> bool:
    if len(row.filled) == 1 and below and len(below[0].filled) > 1:
        return False  # a title
    if any(shape(cell) == "address" and shapes == {"address"} for cell, _, shapes in columns(row, below)):
        return False
    return any(
        (is_heading_name(cell) and cell not in cells)
        or (shape(cell) == "words" and shapes in ({"number"}, {"address"}, {"code"}) and len(cells) > 1)
        for cell, cells, shapes in columns(row, below)
    )


def reads_as_data(rows: Sequence[Row]) -> bool:
    """Whether the first row is clearly like the rest. Numbers prove nothing beside words: they may be years."""
    pairs = [(shape(cell), shapes) for cell, _, shapes in columns(rows[0], rows[1:TOP])]
    alike = [own for own, shapes in pairs if own != "words" and shapes <= {own}]
    return len(rows[0].filled) >= len(rows[:2][-1].filled) and ("address" in alike or len(alike) == len(pairs))


def columns(row: Row, below: Sequence[Row]) -> list[tuple[str, list[str], set[str]]]:
    """Each filled cell of `row`, with the cells under it and their shapes."""
    found, below = [], [other for other in below if other.cells != row.cells]  # joined files repeat their headings
    for index, cell in enumerate(row.cells):
        if cell:
            cells = [other.cells[index] for other in below if any(other.cells[index : index + 1])]
            found.append((cell, cells, {shape(cell) for cell in cells}))
    return found


def shape(cell: str) -> str:
    return next(name for name, pattern in SHAPES.items() if pattern.match(cell[:200]))


def is_heading_name(cell: str) -> bool:
    return all(HEADING_WORD.fullmatch(word) for word in plain(cell).split() or [""])
