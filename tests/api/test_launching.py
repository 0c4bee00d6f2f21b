import csv
import io
from concurrent.futures import ThreadPoolExecutor

from agents.demo import SAMPLE
from agents.models import Workspace
from swarms.models import Mission
from swarms.teams.library import save_team
from tests.support.teams import states, task, team_files

MAP = {"goal": "Look into it.", "mode": "map", "targets": ["a", "b", "c", "d", "e"]}


def settled(api, mission):
    return api.get(f"/missions/{mission['id']}", params={"wait": 50}).json()


def test_from_uploaded_files_to_an_export(api, engine):
    contracts = sorted(SAMPLE.folder.iterdir())
    upload = api.post("/uploads", files=[("file", (path.name, path.read_bytes())) for path in contracts]).json()
    assert upload["files"] == 14
    order = {"goal": SAMPLE.goal, "mode": "map", "upload": upload["id"], "glob": "*.md", "model": "demo/rules"}
    order["fields"] = SAMPLE.fields

    preview = api.post("/preview", json=order).json()
    assert (preview["count"], preview["error"], Mission.objects.count()) == (14, None, 0)

    launched = api.post("/missions", json=order)
    assert launched.status_code == 201, launched.text
    mission = settled(api, launched.json())
    assert (mission["status"], mission["demo"]) == ("succeeded", True)
    assert mission["swarms"][0]["counts"]["success"] == 14

    swarm = f"/missions/{mission['id']}/swarms/1"
    rows = api.get(f"{swarm}/results").json()["items"]
    assert [row["target"] for row in rows] == [path.name for path in contracts]
    assert rows[0]["evidence"]["annual_fee"]["verified"]
    assert len(list(csv.DictReader(io.StringIO(api.get(f"{swarm}/export.csv").text)))) == 14


def test_one_key_makes_one_mission_even_when_sent_at_once(api, api_as, people, engine):
    def send(client, **changes):
        return client.post("/missions", json=MAP | changes, headers={"Idempotency-Key": "monday"})

    with ThreadPoolExecutor(6) as pool:
        ids = {answer.json()["id"] for answer in pool.map(send, [api] * 6)}
    assert ids == {Mission.objects.get().pk}
    assert "Use a new key" in send(api, goal="Something else.").json()["error"]
    assert send(api_as(people["friend"])).json()["id"] not in ids


def test_an_uploaded_list_brings_its_cells_and_paths_keep_folders(api, engine):
    listed = api.post("/uploads", files={"file": ("firms.csv", b"town,firm\nOslo,Acme\n")}).json()["id"]
    preview = api.post("/preview", json={"goal": "Look.", "list_upload": listed, "column": "firm"}).json()
    assert preview["targets"] == [{"target": "Acme", "cells": {"town": "Oslo"}, "size": 0}]
    nested = api.post("/uploads", files={"file": ("a.txt", b"A")}, data={"path": "deep/a.txt"}).json()["id"]
    preview = api.post("/preview", json={"goal": "Look.", "upload": nested, "glob": "**/*"}).json()
    assert preview["targets"][0]["target"] == "deep/a.txt"


def test_only_granted_workspaces_and_no_local_folder(api, people, engine, tmp_path):
    Workspace.objects.create(name="mine", path=tmp_path).users.add(people["owner"])
    Workspace.objects.create(name="theirs", path=tmp_path)
    assert api.get("/workspaces").json() == [{"name": "mine"}]
    assert "general" in [head["name"] for head in api.get("/heads").json()]
    for forbidden in ({"workspace": "theirs"}, {"folder": str(tmp_path)}, {"list_file": str(tmp_path)}):
        assert api.post("/missions", json=MAP | forbidden).status_code == 422
    assert not Mission.objects.exists()


def test_a_trial_projects_the_rest_and_resumes_with_a_new_budget(api, engine):
    mission = settled(api, api.post("/missions", json=MAP | {"trial": True}).json())
    assert (mission["paused_for"], mission["swarms"][0]["projection"]["targets"]) == ("trial", 2)
    resumed = api.post(f"/missions/{mission['id']}/resume", json={"budget_usd": 9}).json()
    assert resumed["budget"]["limit_usd"] == 9
    assert settled(api, mission)["status"] == "succeeded"


def test_pause_stop_retry_steer_fork_and_delete(api, engine):
    engine.stop()
    mission = api.post("/missions", json=MAP).json()
    url = f"/missions/{mission['id']}"
    assert api.get(url, params={"wait": 0.1}).json()["status"] in Mission.ACTIVE
    assert api.post(f"{url}/pause").json()["status"] == "paused"
    assert api.post(f"{url}/resume").json()["status"] == "running"
    assert "Stop it first" in api.delete(url).json()["error"]
    assert api.post(f"{url}/stop").json()["status"] == "cancelled"
    engine.start()
    api.post(f"{url}/retry")
    assert settled(api, mission)["swarms"][0]["counts"]["success"] == 5
    api.post(f"{url}/steer", json={"text": "Which matters most?"})
    assert settled(api, mission)["answer"]
    branch = settled(api, api.post(f"{url}/fork", json={"goal": "Look again."}).json())
    assert (branch["goal"], branch["swarms"][0]["counts"]["success"]) == ("Look again.", 5)
    assert api.delete(url).status_code == 204
    assert [each["id"] for each in api.get("/missions").json()["items"]] == [branch["id"]]


def test_a_saved_team_is_launched_once_and_only_by_its_owner(api, api_as, people, crew):
    save_team("crew", team_files(task("look", swarm={"list": True}), task("sum_up")), people["owner"])
    order = {"json": {"goal": "Look into it.", "targets": ["a", "b"]}, "headers": {"Idempotency-Key": "monday"}}
    assert {team["name"]: team["caveats"] for team in api.get("/teams").json()}["crew"] == []
    assert "No team is named" in api_as(people["stranger"]).post("/teams/crew/missions", **order).text
    first, again = (api.post("/teams/crew/missions", **order).json() for _ in range(2))
    assert (settled(api, first)["status"], again["id"]) == ("succeeded", first["id"])
    assert states(Mission.objects.get()) == ["done", "done"]
