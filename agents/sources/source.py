"""A database that agents may read, and the limits on reading it."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Protocol

from agents.models.secret import Secret

SECONDS = 30.0
MAX_ROWS = 500
MAX_COLUMNS = 300
MAX_CELL = 10_000  # characters
POSTGRES_SCHEMES = ("postgresql://", "postgres://")

# Hydra's database is known by a table rather than by its address, so another name for it, or a backup, is caught too.
OWN_TABLE = "swarms_mission"
OWN_DATABASE = "This is a database of Hydra's own, which holds keys and everyone's missions. Choose another."
TOO_SLOW = "The query ran past its time limit. Narrow it, or use indexed columns."


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    address: str
    password: Secret
    description: str = ""
    in_silo: bool = False

    @property
    def is_postgres(self) -> bool:
        return self.address.startswith(POSTGRES_SCHEMES)

    @property
    def dialect(self) -> str:
        return "PostgreSQL" if self.is_postgres else "SQLite"


class Connection(Protocol):
    """Read-only, and used by one thread at a time. Whatever the database objects to is raised as a Refusal."""

    TABLES: str  # the query that lists tables with their columns

    def rows(self, query: str, seconds: float) -> Generator[Sequence[object], None, None]:
        """The names of the columns, then each row."""

    def reset(self) -> bool:
        """Forget all that earlier queries left behind. False if it cannot be used again."""

    def interrupt(self) -> None:
        """May be called from any thread."""

    def close(self) -> None: ...
