"""The `sql` tool, and what a head is told about its sources."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from agents.errors import Refusal
from agents.sources.pool import pool_of
from agents.sources.source import MAX_CELL, MAX_ROWS, SECONDS, Connection, Source
from agents.steps import Passage
from agents.tools.tool import Context, Output, tool
from agents.workspace.reading import QUEUE_SECONDS

FOOTER = 120  # characters kept for the last line
ON_ONE_LINE = str.maketrans({"\n": " ", "\r": " ", "\0": " ", "|": "\\|"})
SEEING_TABLES = "Call `sql` with an empty query to see a source's tables and columns."


class Sources(dict[str, Source]):
    """The resource that `sql` needs: the only sources that a run can name."""


class Question(Struct):
    source: str
    query: Annotated[str, Meta(description="One SELECT. Empty lists the tables and their columns.")] = ""


@tool(Question, offered=lambda context: Sources in context.resources, timeout=QUEUE_SECONDS)
async def sql(context: Context, question: Question) -> Output:
    """Read from a data source. Few rows come back, so filter and aggregate in the query."""
    sources = context.need(Sources, "You have no data source.")
    if question.source not in sources:
        raise Refusal(f"You have no such source. Yours: {', '.join(sources)}.")
    if "\0" in question.query:
        raise Refusal("A query cannot hold a NUL character.")
    source = sources[question.source]
    return await pool_of(source).use(partial(answer, source.name, question.query, context.output_limit), context.waits)


def answer(name: str, query: str, room: int, connection: Connection) -> Output:
    room -= FOOTER
    with closing(connection.rows(query.strip().rstrip("; \t\r\n") or connection.TABLES, SECONDS)) as rows:
        heading = _line(next(rows))[: room // 2] + "\n"
        room -= len(heading)
        lines: list[str] = []
        footer = ""
        for row in rows:
            line = _line(row)
            if len(lines) == MAX_ROWS or (lines and len(line) > room):
                footer = f"[Only the first {len(lines)} rows are shown. Aggregate, or page with ORDER BY and OFFSET.]"
                break
            lines.append(line if len(line) <= room else _cut(line, room))
            room -= len(lines[-1]) + 1
    text = heading + "\n".join(lines)
    # The heading is left out of the passage: a query names its own columns.
    passages = (Passage(name, len(heading), len(text)),) if lines else ()
    return Output(f"{text}\n{footer or f'[Rows: {len(lines)}]'}", passages=passages)


def introduction(sources: Iterable[Source]) -> str:
    listed = (f"- {source.name} ({source.dialect}) {source.description}".strip() for source in sources)
    return "\n".join(["## Data sources", *listed, SEEING_TABLES])


def _line(row: Iterable[object]) -> str:
    return " | ".join(map(_cell, row))


def _cell(value: object) -> str:
    if isinstance(value, bytes):
        return f"[{len(value):,} bytes]"
    text = "NULL" if value is None else str(value)
    return (text if len(text) <= MAX_CELL else _cut(text, MAX_CELL)).translate(ON_ONE_LINE)


def _cut(text: str, length: int) -> str:
    return f"{text[:length]}… [cut short]"
