"""Through the official SDK's client."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from agents.demo import SAMPLE
from agents.models import Workspace
from swarms.api.tokens import issue
from swarms.approvals.models import Approval
from swarms.findings.values import Finding
from swarms.models import Mission
from tests.support.simulator import call


@pytest.fixture
def ask(server):
    """`ask(user, tool, **arguments)` over HTTP gives whether the call failed, and its text."""

    def ask(user, tool, mode="auto", **arguments):
        async def converse(token):
            async with over_http(server, token, mode) as client:
                result = await client.call_tool(tool, arguments)
                return result.is_error, result.content[0].text

        return asyncio.run(converse(issue(user, "An agent")))

    return ask


@asynccontextmanager
async def over_http(server, token, mode):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
        Client(streamable_http_client(f"{server}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def test_over_stdio_it_reads_a_local_folder_and_runs_the_engine(hydra):
    env = os.environ | hydra.env
    process = StdioServerParameters(command=sys.executable, args=[str(hydra.script), "mcp"], env=env, cwd=hydra.project)
    async with Client(process) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert names == {"overview", "launch_swarm", "mission_status", "query_results", "control_mission"}
        order = {"goal": SAMPLE.goal, "folder": str(SAMPLE.folder), "glob": "*.md", "fields": list(SAMPLE.fields)}
        for wrong, mend in (({"folder": "."}, "absolute path"), ({"folder": ""}, "Give a folder")):
            assert mend in (await client.call_tool("launch_swarm", order | wrong)).content[0].text
        launched = await client.call_tool("launch_swarm", order | {"wait": 50, "model": "demo/rules"})
        assert not launched.is_error, launched.content
        mission = json.loads(launched.content[0].text)
        assert (mission["status"], mission["swarms"][0]["counts"]["success"]) == ("succeeded", 14)
        rows = await client.call_tool("query_results", {"mission_id": mission["id"], "search": "freight"})
        assert "1 rows match" in rows.content[0].text and "freight.md" in rows.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http_each_call_acts_as_its_token(ask, people, engine, mode):
    owner, friend, stranger = people.values()
    mission = json.loads(ask(owner, "launch_swarm", mode, goal="Look.", targets=["a", "b"])[1])
    assert (mission["status"], Mission.objects.get().owner) == ("succeeded", owner)
    Mission.objects.get().shared_with.add(friend)
    about = {"mission_id": mission["id"], "mode": mode}
    assert "Saw b." in ask(friend, "query_results", **about)[1]
    assert "Ask its owner" in ask(friend, "control_mission", action="steer", message="More.", **about)[1]
    for tool in ("query_results", "mission_status"):
        assert "You have no mission" in ask(stranger, tool, **about)[1]
    assert [mission["id"] in ask(user, "overview", mode)[1] for user in people.values()] == [True, True, False]
    assert not ask(owner, "control_mission", action="steer", message="More.", **about)[0]
    assert engine.wait(Mission.objects.get()).answer == "Done."


def test_wrong_launches_say_why_and_start_nothing(ask, admin_user, engine, tmp_path):
    wrong = {"only over stdio": {"folder": str(tmp_path)}, "budget_usd": {"budget": 1}, "NUL": {"head": "a\0"}}
    for cause, arguments in wrong.items():
        failed, text = ask(admin_user, "launch_swarm", goal="Look.", **arguments)
        assert failed and cause in text
    assert not Mission.objects.exists()


def test_a_client_is_told_of_an_approval_and_cannot_give_it(ask, admin_user, engine, simulator, tmp_path):
    Workspace.objects.create(name="code", path=tmp_path)
    simulator.play(call("write", path="new.txt", content="New."))
    mission = json.loads(ask(admin_user, "launch_swarm", goal="Write.", head="developer", workspace="code")[1])
    assert mission["waiting_for_person"]
    assert ask(admin_user, "control_mission", mission_id=mission["id"], action="approve")[0]
    ask(admin_user, "control_mission", mission_id=mission["id"], action="resume")
    assert Approval.objects.get().status == "pending" and not (tmp_path / "new.txt").exists()


def test_output_is_bounded(ask, admin_user, stored_swarm):
    swarm = stored_swarm([], {f"t{number}": Finding("success", "word " * 500) for number in range(200)})
    Mission.objects.update(answer="word " * 50_000, goal="word " * 10_000)
    rows = ask(admin_user, "query_results", mission_id=swarm.mission_id, limit=200)[1]
    assert len(rows) <= 16_000 and "call again with offset=" in rows
    assert 16_000 < len(ask(admin_user, "mission_status", mission_id=swarm.mission_id)[1]) < 20_000


def test_http_needs_a_token_and_refuses_other_sites(server, admin_user, admin_client):
    cookies = {name: cookie.value for name, cookie in admin_client.cookies.items()}
    assert httpx.post(f"{server}/mcp", json={}, cookies=cookies).status_code == 401
    headers = {"Authorization": f"Bearer {issue(admin_user, 'An agent')}", "Origin": "http://elsewhere.example"}
    assert httpx.post(f"{server}/mcp", json={}, headers=headers).status_code == 403
