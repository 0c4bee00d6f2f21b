import asyncio
import time
from pathlib import Path

import psycopg
import pytest

from agents.models.secret import Secret
from agents.sources import pool, tool
from agents.sources.source import MAX_ROWS, Source
from agents.sources.tool import Sources, sql
from swarms.findings.evidence import Sources as Shown
from tests.support.sources import use_tool

SHOP = "CREATE TABLE sales (city text, total int); INSERT INTO sales VALUES ('Old Town', 70), ('New Port', NULL);"
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture(params=["sqlite", "postgres"])
def shop(request, sqlite_file):
    return (
        sqlite_file("shop", SHOP) if request.param == "sqlite" else request.getfixturevalue("postgres_database")(SHOP)
    )


def ask(address, query, name="shop", in_silo=False, **options):
    sources = Sources(shop=Source("shop", address, Secret(), in_silo=in_silo))
    return use_tool(sql, {"source": name, "query": query}, {Sources: sources}, **options)


async def test_rows_come_back_and_support_quotes(shop):
    message = await ask(shop, "SELECT city AS invented_heading, total FROM sales WHERE city LIKE '% %' ORDER BY 1;")

    assert message.text == "invented_heading | total\nNew Port | NULL\nOld Town | 70\n[Rows: 2]"
    assert Shown([message]).check("Old Town | 70").source == "shop"
    assert not Shown([message]).check("invented_heading").verified


async def test_an_empty_query_lists_the_tables(shop):
    assert "city text" in (await ask(shop, "")).text


async def test_a_source_that_the_run_was_not_given_cannot_be_named(shop):
    assert (await ask(shop, "SELECT 1", name="payroll")).text == "You have no such source. Yours: shop."


async def test_nothing_writes(shop, tmp_path):
    for query in (
        "DELETE FROM sales",
        "UPDATE sales SET total = 0 RETURNING city",
        "DROP TABLE sales",
        "SELECT 1; DELETE FROM sales",
        "SELECT 1; COMMIT; DELETE FROM sales",
        "SELECT 1) AS a; COMMIT; DELETE FROM sales; SELECT * FROM (SELECT 1",
        "SELECT 1\0; DELETE FROM sales",
        "WITH gone AS (DELETE FROM sales RETURNING 1) SELECT * FROM gone",
        "CREATE TEMP TABLE smuggled (a int)",
        "SELECT * INTO copied FROM sales",
        "SET default_transaction_read_only = off",
        "SELECT set_config('transaction_read_only', 'off', false)",
        "PRAGMA journal_mode = off",
        f"ATTACH '{tmp_path}/other.db' AS other",
        f"VACUUM INTO '{tmp_path}/other.db'",
        "SELECT load_extension('nothing')",
    ):
        message = await ask(shop, query)
        assert message.is_error and "unexpectedly" not in message.text, query

    assert "\n2 | 70\n" in (await ask(shop, "SELECT count(*), sum(total) FROM sales")).text
    assert not (tmp_path / "other.db").exists()


async def test_endless_rows_are_cut_by_count_and_by_size(shop):
    assert f"\n{MAX_ROWS}\n[Only the first {MAX_ROWS} rows" in (await ask(shop, COUNTING + "SELECT i FROM n")).text
    for width in (50, 50_000):
        text = (await ask(shop, f"{COUNTING} SELECT '{'x' * width}' AS wide FROM n", output_limit=1000)).text
        assert len(text) <= 1000 and "Only the first" in text


async def test_a_slow_query_is_ended_and_leaves_the_loop_free(shop, monkeypatch):
    monkeypatch.setattr(tool, "SECONDS", 0.5)
    slow = asyncio.ensure_future(ask(shop, COUNTING + "SELECT count(*) FROM n"))
    await asyncio.sleep(0.05)
    assert not slow.done()
    assert "time limit" in (await slow).text


async def test_cancelled_queries_free_their_connections(shop, monkeypatch):
    monkeypatch.setattr(tool, "SECONDS", 100)
    slow = asyncio.gather(*(ask(shop, COUNTING + "SELECT count(*) FROM n") for _ in range(pool.CONNECTIONS)))
    await asyncio.sleep(1)
    slow.cancel()
    assert not (await asyncio.wait_for(ask(shop, "SELECT 1"), 20)).is_error


async def test_sqlite_reads_virtual_tables_and_odd_values(sqlite_file):
    address = sqlite_file(
        "odd ?#", "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('a red fox');"
    )
    assert "a red fox" in (await ask(address, "SELECT * FROM notes WHERE notes MATCH 'fox'")).text
    assert "\n7\n" in (await ask(address, "SELECT value FROM json_each('[7]')")).text
    assert "[2 bytes] | \ufffd | a\\|b" in (await ask(address, "SELECT x'0001', CAST(x'ff' AS text), 'a|b'")).text
    assert "too big" in (await ask(address, "SELECT randomblob(900000000)")).text


async def test_a_missing_file_is_not_created(tmp_path):
    assert "cannot be read" in (await ask(str(tmp_path / "gone.db"), "SELECT 1")).text
    assert not Path(tmp_path / "gone.db").exists()


@pytest.mark.parametrize(
    "grant",
    [
        "ALTER ROLE {role} SUPERUSER",
        "ALTER ROLE {role} REPLICATION",
        "ALTER ROLE {role} NOINHERIT; GRANT hydra TO {role}",
        "GRANT pg_read_server_files TO {role}",
    ],
)
async def test_a_role_that_reaches_beyond_its_tables_is_refused(postgres_database, grant):
    assert "has the powers of" in (await ask(postgres_database(grant), "SELECT 1")).text


async def test_a_role_that_sees_other_sessions_queries_is_refused_only_in_a_silo(postgres_database):
    address = postgres_database("GRANT pg_monitor TO {role}")
    assert not (await ask(address, "SELECT 1")).is_error
    assert "pg_read_all_stats" in (await ask(address, "SELECT 1", in_silo=True)).text


async def test_a_function_cannot_write_either(postgres_database):
    address = postgres_database(
        SHOP + "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM sales; SELECT 1' LANGUAGE sql"
    )
    assert "read-only transaction" in (await ask(address, "SELECT wipe()")).text


async def test_a_query_cannot_lift_its_time_limit_or_leave_anything_behind(postgres_database, monkeypatch):
    address = postgres_database(SHOP)
    await ask(address, "SELECT pg_advisory_lock(1), set_config('my.note', 'left behind', false)")
    after = await ask(
        address, "SELECT count(*), current_setting('my.note', true) FROM pg_locks WHERE locktype = 'advisory'"
    )
    assert "\n0 | \n" in after.text

    monkeypatch.setattr(tool, "SECONDS", 0.5)
    lifted = "SELECT set_config('statement_timeout', '0', false), pg_sleep(i / 60 * 500) FROM generate_series(1, 60) i"
    assert "time limit" in (await ask(address, lifted)).text


async def test_a_swarm_shares_a_few_connections_which_are_renewed_and_closed(postgres_database, monkeypatch):
    address = postgres_database(SHOP)
    answers = await asyncio.gather(*(ask(address, "SELECT pg_backend_pid()") for _ in range(100)))
    assert not any(answer.is_error for answer in answers)
    assert len({answer.text for answer in answers}) <= pool.CONNECTIONS

    with psycopg.connect(address, autocommit=True) as database:
        ours = "FROM pg_stat_activity WHERE usename = user AND application_name = 'hydra'"
        database.execute(f"SELECT pg_terminate_backend(pid, 5000) {ours}")
        monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
        assert not (await ask(address, "SELECT 1")).is_error
        deadline = time.monotonic() + 20
        while database.execute(f"SELECT 1 {ours}").fetchone():
            assert time.monotonic() < deadline
            await asyncio.sleep(0.05)
