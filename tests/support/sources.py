"""Data sources on real databases, and a way to call one tool through the real tool layer."""

import json
import sqlite3
import uuid
from contextlib import closing

import pytest


async def use_tool(tool, arguments, resources=None, output_limit=50_000):
    """The ToolMessage of one call by a parent whose head lets it change things."""
    from agents.heads.head import Authority, Head
    from agents.steps import ToolCall
    from agents.tools.tool import Context, Rank
    from agents.tools.toolbox import Toolbox, perform

    head = Head("test", authority=Authority(mutate="automatic"))
    context = Context(head, Rank.PARENT, resources or {}, output_limit=output_limit)
    call = ToolCall("1", tool.name, json.dumps(arguments))
    return await perform(call, await Toolbox([tool], context).authorize(call, context))


@pytest.fixture
def sqlite_file(tmp_path):
    """`sqlite_file(name, script)` gives the address of a new database."""

    def create(name, script):
        with closing(sqlite3.connect(path := tmp_path / f"{name}.db")) as database:
            database.executescript(script)
        return str(path)

    return create


@pytest.fixture
def postgres_database(postgres_server):
    """`postgres_database(script)` gives a new one's address for a new role, which is `{role}` in the script.

    The role may write to every table, so that only Hydra's own guards stand in a query's way.
    """
    import psycopg

    def create(script):
        url, role = postgres_server.new_database(), f"role_{uuid.uuid4().hex}"
        with psycopg.connect(url, autocommit=True) as database:
            database.execute(f"CREATE ROLE {role} LOGIN; {script.format(role=role)}")
            database.execute(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
        return url.replace("//hydra@", f"//{role}@")

    return create
