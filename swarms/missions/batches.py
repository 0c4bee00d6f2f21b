"""Large writes, made in short turns so that running missions never wait long for SQLite's one writer."""

import time
from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from swarms.models import Mission

BATCH = 1000
LONGEST_REST = 0.11  # a writer that SQLite keeps waiting looks again ever less often, at last every 0.1 s


def batches(rows: QuerySet[Any]) -> Iterator[list[Any]]:
    """The rows' keys in their order, some at a time. While missions run, it rests for as long as each batch took."""
    keys = list(rows.values_list("pk", flat=True))
    for start in range(0, len(keys), BATCH):
        began = time.monotonic()
        yield keys[start : start + BATCH]
        if connection.vendor == "sqlite" and Mission.objects.filter(status__in=Mission.ACTIVE).exists():
            time.sleep(min(time.monotonic() - began, LONGEST_REST))


def delete_in_batches(rows: QuerySet[Any]) -> int:
    return sum(QuerySet(rows.model).filter(pk__in=keys).only("pk").delete()[0] for keys in batches(rows))
