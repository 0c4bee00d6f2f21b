"""CSV and TSV, with whichever separator the spreadsheet's language chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from agents.errors import Refusal
from swarms.inputs.lists.headings import header_index
from swarms.inputs.lists.rows import Row, filled_rows
from swarms.inputs.targets import Pick

SEPARATORS = "\t;,|"  # on a tie, the one least likely to be part of a value
WHOLE_LINES = "\x1f"  # a separator that no line has
SAMPLE_ROWS = 200


def delimited_rows(text: str, pick: Pick) -> list[Row]:
    if declared := re.match(r'"?sep=([\t;,|])"?\n', text):  # Excel's own hint
        return list(split(text[declared.end() - 1 :], declared[1]))
    return list(split(text, find_separator(text[:200_000], pick)))


def find_separator(text: str, pick: Pick) -> str:
    samples = {each: list(islice(split(text, each, strict=False), SAMPLE_ROWS)) for each in SEPARATORS}
    headed = [each for each, rows in samples.items() if has_several_headings(rows, pick)]
    best = max(headed or SEPARATORS, key=lambda each: regularity(samples[each]))
    # Without headings to say otherwise, "Acme, Inc." is one name.
    is_punctuation = best != "\t" and text.count(best) == text.count(best + " ")
    return best if headed or (regularity(samples[best]) > 0.5 and not is_punctuation) else WHOLE_LINES


def has_several_headings(rows: list[Row], pick: Pick) -> bool:
    index = header_index(rows, pick)
    return index is not None and len(rows[index].cells) > 1


def regularity(rows: list[Row]) -> float:
    """The share of the rows that split into the same number of cells."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values()) / len(rows) if widths else 0


def split(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)

    def numbered() -> Iterator[tuple[int, list[str]]]:
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            if strict:
                mend = 'Put the whole cell in quotes, and write a quote inside it as "".'
                raise Refusal(f"Row {line} has a stray or unclosed quote, or a huge cell. {mend}") from error

    return filled_rows(numbered())
