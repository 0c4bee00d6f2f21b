"""Reading PostgreSQL: one SELECT, as a cursor, in a read-only transaction that is rolled back."""

import time
from collections.abc import Generator, Sequence
from contextlib import suppress

import psycopg
from django.views.decorators.debug import sensitive_variables

from agents.errors import Refusal
from agents.sources.source import MAX_CELL, MAX_COLUMNS, OWN_DATABASE, OWN_TABLE, TOO_SLOW, Source

BATCH = 50  # rows

# A read-only transaction does not stop these from reaching files, programs, other sessions or replication slots.
# Membership counts, because a query can switch to any of its roles with set_config.
POWERS = """
    SELECT rolname FROM pg_roles
    WHERE pg_has_role(session_user, oid, 'MEMBER') AND (rolsuper OR rolreplication OR rolname = ANY(%s))
    ORDER BY rolname <> session_user LIMIT 1
"""
POWERFUL = ["pg_read_server_files", "pg_write_server_files", "pg_execute_server_program", "pg_signal_backend"]
SEES_OTHER_QUERIES = "pg_read_all_stats"


class PostgresConnection:
    TABLES = """
        SELECT c.oid::regclass AS "table",
               string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum) AS columns
        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
          AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')
          AND has_schema_privilege(relnamespace, 'USAGE') AND has_column_privilege(c.oid, attnum, 'SELECT')
        GROUP BY c.oid ORDER BY c.oid::regclass::text
    """

    @sensitive_variables()
    def __init__(self, source: Source) -> None:
        try:
            self.database = psycopg.connect(
                source.address,
                password=source.password.reveal(),
                passfile="/nonexistent",  # Hydra's own passwords are not for a source
                application_name="hydra",
                client_encoding="utf8",
                connect_timeout=10,
                keepalives_idle=30,
                autocommit=True,
                prepare_threshold=None,
            )
            objection = self._objection(source)
        except psycopg.Error as error:
            raise Refusal(f"Hydra cannot connect to {source.name}: {' '.join(str(error).split())}") from None
        if objection:
            self.close()
            raise Refusal(objection)

    def _objection(self, source: Source) -> str:
        if self.database.execute("SELECT 1 FROM pg_class WHERE relname = %s", [OWN_TABLE]).fetchone():
            return OWN_DATABASE
        refused = [*POWERFUL, SEES_OTHER_QUERIES] if source.in_silo else POWERFUL
        if role := self.database.execute(POWERS, [refused]).fetchone():
            return (
                f"The role of {source.name} has the powers of {role[0]}, which reach beyond reading its tables. "
                "Connect as a role that has only been granted SELECT."
            )
        return ""

    def rows(self, query: str, seconds: float) -> Generator[Sequence[object], None, None]:
        deadline = time.monotonic() + seconds
        try:
            with self.database.transaction(force_rollback=True), self.database.cursor("rows") as cursor:
                self.database.execute("SET TRANSACTION READ ONLY")
                self._limit_time(deadline)
                cursor.execute(query)  # the server declares a cursor for a single SELECT and nothing else
                columns = [column.name for column in cursor.description or ()]
                if not 0 < len(columns) <= MAX_COLUMNS:
                    raise Refusal(f"Select from 1 to {MAX_COLUMNS} columns.")
                yield columns
                cursor.execute(_clipped(query, len(columns)))
                while True:
                    self._limit_time(deadline)
                    yield from (batch := cursor.fetchmany(BATCH))
                    if len(batch) < BATCH:
                        return
        except psycopg.errors.QueryCanceled:
            raise Refusal(TOO_SLOW) from None
        except psycopg.Error as error:
            hint = "Send one SELECT." if isinstance(error, psycopg.errors.SyntaxError) else error.diag.message_hint
            said = str(error.diag.message_primary or error)[:1000]
            raise Refusal(f"PostgreSQL says: {said}. {hint or ''}".strip()) from None

    def _limit_time(self, deadline: float) -> None:
        """Set anew for each statement, because the one before may have lifted it with set_config."""
        if (left := deadline - time.monotonic()) <= 0:
            raise Refusal(TOO_SLOW)
        self.database.execute(f"SET LOCAL statement_timeout = {int(left * 1000) + 1}")

    def reset(self) -> bool:
        try:
            self.database.execute("DISCARD ALL")  # advisory locks outlive a rollback
        except psycopg.Error:
            return False
        return True

    def interrupt(self) -> None:
        with suppress(psycopg.Error):
            self.database.cancel_safe(timeout=5)

    def close(self) -> None:
        self.database.close()


def _clipped(query: str, width: int) -> str:
    """The same rows as text, cut short by the server, so that a huge value never reaches Hydra."""
    names = [f"c{number}" for number in range(width)]
    cells = ", ".join(f"left({name}::text, {MAX_CELL + 1})" for name in names)
    return f"SELECT {cells} FROM ({query}\n) AS answer({', '.join(names)})"
