import httpx
import pytest

from swarms.api.models import Token
from swarms.api.rest.site import api as described
from swarms.approvals.models import Approval
from tests.support.simulator import call, say

BODIES = {"steer": {"text": "More."}}


def operations(mission_id, prefix=""):
    """Every operation in the schema, so that a new one cannot escape these tests."""
    values = {"mission_id": mission_id, "number": 1, "extension": "csv", "username": "friend", "approval_id": 1}
    values["name"] = "crew"
    for path, methods in described.get_openapi_schema()["paths"].items():
        if path.startswith(f"/api{prefix}"):
            for method, operation in methods.items():
                yield method, path.removeprefix("/api").format(**values), BODIES.get(operation["operationId"])


def test_a_cookie_authorises_nothing(server, admin_client):
    cookies = {name: cookie.value for name, cookie in admin_client.cookies.items()}
    with httpx.Client(base_url=f"{server}/api", cookies=cookies) as browser:
        assert {browser.request(method, path).status_code for method, path, _ in operations("abc")} == {401}


def test_a_token_is_hashed_notes_its_use_and_dies_with_its_person(api, people):
    secret = api.headers["Authorization"].split()[1]
    assert secret not in str(Token.objects.values().get())
    assert api.get("/missions").status_code == 200
    assert Token.objects.get().last_used
    assert api.get("/missions", headers={"Authorization": f"Bearer {secret}0"}).status_code == 401
    people["owner"].is_active = False
    people["owner"].save()
    assert api.get("/missions").status_code == 401


def test_sharing_gives_sight_and_no_control(api, api_as, people, admin_user, stored_mission):
    mission = stored_mission()
    api.post(f"/missions/{mission.pk}/stop")
    assert api.put(f"/missions/{mission.pk}/shares/friend").status_code == 204
    assert api.get(f"/missions/{mission.pk}/shares").json() == ["friend"]
    friend, stranger, staff = api_as(people["friend"]), api_as(people["stranger"]), api_as(admin_user)
    for method, path, body in operations(mission.pk, "/missions/"):
        looks = method == "get" and "shares" not in path
        assert stranger.request(method, path, json=body).status_code == 404, path
        assert friend.request(method, path, json=body).status_code == (200 if looks else 403), path
    assert [each.get("/missions").json()["count"] for each in (friend, stranger, staff)] == [1, 0, 1]
    api.delete(f"/missions/{mission.pk}/shares/friend")
    assert friend.get(f"/missions/{mission.pk}").status_code == 404


def test_a_share_does_not_show_the_missions_relatives(api, api_as, people, stored_mission):
    mission = stored_mission()
    mission.shared_with.add(people["friend"])
    later = stored_mission(shared_budget=mission.budget, options={"mail": {}})
    assert [other["id"] for other in api.get(f"/missions/{mission.pk}").json()["related"]] == [later.pk]
    assert api_as(people["friend"]).get(f"/missions/{mission.pk}").json()["related"] == []


@pytest.mark.parametrize(("verdict", "written"), [("approve", True), ("deny", False)])
def test_only_a_token_with_that_right_approves(api, api_as, people, engine, simulator, tmp_path, verdict, written):
    simulator.play(call("write", path="new.txt", content="New."), say("Done."))
    mission = engine.launch(owner=people["owner"], head="developer", folder=tmp_path)
    mission.shared_with.add(people["friend"])
    assert api.get(f"/missions/{mission.pk}", params={"wait": 50}).json()["waiting_for_person"]
    (approval,) = api.get("/approvals").json()["items"]
    assert "+New." in approval["preview"]
    url = f"/approvals/{approval['id']}"
    assert {api.post(url, json={"verdict": each}).status_code for each in ("approve", "allow")} == {403}
    assert api_as(people["friend"], may_approve=True).post(url, json={"verdict": verdict}).status_code == 404
    assert Approval.objects.get().status == "pending"
    assert (
        api_as(people["owner"], may_approve=written).post(url, json={"verdict": verdict}).json()["decider"] == "owner"
    )
    engine.wait(mission)
    assert (tmp_path / "new.txt").exists() == written
    assert api.get("/approvals", params={"pending": False}).json()["count"] == 1
