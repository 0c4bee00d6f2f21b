"""Reading a SQLite file. It is opened read-only, and an authorizer keeps queries inside it."""

import sqlite3
import time
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from agents.errors import Refusal
from agents.sources.source import MAX_COLUMNS, OWN_DATABASE, OWN_TABLE, TOO_SLOW, Source

MAX_VALUE = 2_000_000  # bytes. SQLite runs in Hydra's process, so this bounds the memory of a query.
READ_ONLY = "The source is read-only. Send one SELECT."
READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
# Virtual tables prepare these even to be read, so it is the read-only file that refuses to run them.
WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
PRAGMAS = ("table_info", "table_xinfo", "table_list", "index_list", "index_info", "foreign_key_list", "data_version")


class SqliteConnection:
    TABLES = "SELECT sql AS definition FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name"

    def __init__(self, source: Source) -> None:
        try:
            uri = f"{Path(source.address).as_uri()}?mode=ro"
            self.database = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
            is_own = self.database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [OWN_TABLE]).fetchall()
        except sqlite3.Error as error:
            raise Refusal(f"The file of {source.name} cannot be read as a SQLite database: {error}.") from None
        if is_own:
            self.close()
            raise Refusal(OWN_DATABASE)
        self.database.text_factory = lambda data: data.decode(errors="replace")
        self.database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE)
        self.database.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, MAX_COLUMNS)
        self.database.set_authorizer(_authorize)

    def rows(self, query: str, seconds: float) -> Generator[Sequence[object], None, None]:
        deadline = time.monotonic() + seconds
        self.database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            with closing(self.database.execute(query)) as cursor:
                yield [column[0] for column in cursor.description or ()]
                yield from cursor
        except sqlite3.Error as error:
            known = {"SQLITE_INTERRUPT": TOO_SLOW, "SQLITE_AUTH": READ_ONLY, "SQLITE_READONLY": READ_ONLY}
            raise Refusal(known.get(getattr(error, "sqlite_errorname", ""), f"SQLite says: {error}")) from None

    def reset(self) -> bool:
        return False  # opening is cheap, and finds a file that was replaced

    def interrupt(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # it has closed
            self.database.interrupt()

    def close(self) -> None:
        self.database.close()


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_PRAGMA:
        allowed = str(first).lower() in PRAGMAS
    elif action == sqlite3.SQLITE_FUNCTION:
        allowed = second not in ("load_extension", "fts3_tokenizer")
    else:
        allowed = action in READS + WRITES
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
