"""Writes of plain tuples. On the per-step path, building model instances would cost more than the SQL does."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import msgspec
from django.db import connection
from django.db.models import F, Field, Model, QuerySet
from django.db.models.expressions import Combinable

Row = Sequence[Any]

ROWS_PER_STATEMENT = 500


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Row], overwrite: Sequence[str] = ()) -> int:
    """Insert rows, and count them. Where the id exists already, the `overwrite` columns are set instead."""
    conflict = ", ".join(f'"{column}" = excluded."{column}"' for column in overwrite)
    tail = f" ON CONFLICT (id) DO UPDATE SET {conflict}" if overwrite else ""
    return _execute(f"INSERT INTO {model._meta.db_table} ({_names(columns)}) VALUES ", rows, tail)


def update(model: type[Model], columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Set columns row by row. The first column is the id."""
    table, fields = model._meta.db_table, {field.column: field for field in model._meta.concrete_fields}
    changes = ", ".join(f'"{column}" = {_cast(fields[column])}' for column in columns[1:])
    tail = f") UPDATE {table} SET {changes} FROM given WHERE {table}.id = given.id"
    _execute(f"WITH given ({_names(columns)}) AS (VALUES ", rows, tail)


def copy(rows: QuerySet[Any], **changes: Combinable) -> None:
    """Insert a copy of each row, with some columns changed, without bringing any into Python."""
    model = rows.model
    kept = {field.column: F(field.attname) for field in model._meta.concrete_fields if not field.primary_key}
    columns = kept | changes
    select, parameters = rows.order_by("pk").values_list(*columns.values()).query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({_names(columns)}) {select}", parameters)


def increase(model: type[Model], pk: int | str, amounts: Mapping[str, float]) -> tuple[Any, ...]:
    """Add to a row's counters, and return their new values."""
    changes = ", ".join(f'"{column}" = "{column}" + %s' for column in amounts)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s RETURNING {_names(amounts)}",
            [*amounts.values(), pk],
        )
        return tuple(cursor.fetchall()[0])


def _execute(head: str, rows: Iterable[Row], tail: str) -> int:
    count = 0
    for chunk in _chunks(iter(rows)):
        marks = f"({', '.join(['%s'] * len(chunk[0]))})"
        with connection.cursor() as cursor:
            cursor.execute(head + ", ".join([marks] * len(chunk)) + tail, list(chain.from_iterable(chunk)))
        count += len(chunk)
    return count


def _chunks(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, ROWS_PER_STATEMENT)), [])


def _names(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _cast(field: "Field[Any, Any]") -> str:
    return f'CAST(given."{field.column}" AS {field.cast_db_type(connection)})'
