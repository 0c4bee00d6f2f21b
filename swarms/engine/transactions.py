"""How the engine's loop reaches the database, and the lock under which a mission changes."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar, TypeVarTuple

from django.db import InterfaceError, InternalError, OperationalError, connection, transaction

from agents.errors import Interruption
from swarms.models import Budget, Mission

T = TypeVar("T")
Args = TypeVarTuple("Args")

# One writer keeps each job's batches in order, and spares SQLite a fight over its lock.
_writer = ThreadPoolExecutor(1, "hydra-writer")
_readers = ThreadPoolExecutor(4, "hydra-reader")


DATABASE_DOWN = (OperationalError, InterfaceError, InternalError)


class Outage(Interruption):
    """The database did not answer."""


def is_outage(error: Exception) -> bool:
    """SQLite calls a wrong statement operational too, but trying that again would never end."""
    return isinstance(error, DATABASE_DOWN) and getattr(error.__cause__, "sqlite_errorname", "") != "SQLITE_ERROR"


def in_database(work: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
    """Call `work` off the loop. A job's writes go through `Claim.transact` instead, which checks its fence."""
    return asyncio.get_running_loop().run_in_executor(_readers, lambda: _reconnecting(work, *args))


def in_writer(work: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
    """Queue `work` behind all earlier writes. It runs even if its caller is cancelled."""
    return asyncio.shield(asyncio.get_running_loop().run_in_executor(_writer, lambda: _reconnecting(work, *args)))


def _reconnecting(work: Callable[[*Args], T], *args: *Args) -> T:
    try:
        return work(*args)
    except Exception as error:
        if not is_outage(error):
            raise
        connection.close()
        raise Outage(str(error)) from error


@contextmanager
def locked(mission_id: str) -> Iterator[Mission]:
    """A transaction in which nobody else changes this mission, or any that shares its budget.

    One lock per family, always taken first, is why related missions cannot deadlock.
    """
    with transaction.atomic():
        if connection.features.has_select_for_update:  # SQLite's transactions are exclusive already
            list(Budget.objects.select_for_update(of=("self",), no_key=True).filter(missions=mission_id).values("pk"))
        yield Mission.objects.get(pk=mission_id)
