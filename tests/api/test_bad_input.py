from swarms.models import Mission

BODIES = {
    b"": "body",
    b"{": "JSON",
    b"[]": "object",
    b'{"goal": "\xff"}': "UTF-8",
    b'{"goal": "\\ud800"}': "JSON",
    b'{"goal": ' + b"[" * 100_000 + b"]" * 100_000 + b"}": "JSON",
    b'{"goal": 5}': "goal: Input should be a valid string",
    b'{"goal": " "}': "empty",
    b'{"goal": "a", "workspace": "\\u0000"}': "NUL",
    b'{"goal": "a", "budget": 1}': "budget: Extra",
    b'{"goal": "a", "budget_usd": NaN}': "JSON",
    b'{"goal": "a", "budget_usd": 1e300}': "budget_usd",
    b'{"goal": "a", "quorum": ' + b"9" * 400 + b"}": "quorum",
    b'{"goal": "a", "options": {"nothing": true}}': "no launch option",
    b'{"goal": "a", "fields": ["a:colour"]}': "colour",
    b'{"goal": "' + b"a" * 2**25 + b'"}': "less at once",
}


def test_a_wrong_launch_says_what_is_wrong(api, engine):
    for body, cause in BODIES.items():
        answer = api.post("/missions", content=body, headers={"Content-Type": "application/json"})
        assert answer.status_code in (400, 422) and cause in answer.json()["error"], (body[:60], answer.text)
    assert not Mission.objects.exists()


def test_wrong_paths_and_arguments_are_refused_in_json(api, stored_mission):
    mission, huge = f"/missions/{stored_mission().pk}", "9" * 30
    requests = [
        *("GET /missions/%00", "GET /missions/", "GET /nothing", "PATCH /missions", "POST /uploads"),
        *(f"GET /missions?offset={huge}", "GET /missions?status=%00", "GET /approvals?mission=%00"),
        *(f"GET {mission}?wait=nan", f"GET {mission}/events?after={huge}", f"GET {mission}/swarms/{huge}/results"),
        *(f"GET {mission}/swarms/1/export.exe", f"GET {mission}/swarms/1/leads?filter=%00"),
        *(f"PUT {mission}/shares/%00", f"PUT {mission}/shares/nobody"),
    ]
    for request in requests:
        answer = api.request(*request.split())
        assert answer.is_client_error and answer.text.startswith('{"error"'), (request, answer.text)


def test_a_budget_can_go_from_the_least_to_the_most(api, stored_mission):
    url = f"/missions/{stored_mission().pk}/resume"
    assert api.post(url, json={"budget_usd": 5e-324, "budget_tokens": 10**12}).status_code == 200
    assert api.post(url, json={"budget_usd": 10**6}).json()["budget"]["limit_usd"] == 10**6


def test_a_malformed_upload_is_refused_in_json(api):
    for kind in ("multipart/form-data", "multipart/form-data; boundary=a"):
        answer = api.post("/uploads", content=b"x", headers={"Content-Type": kind})
        assert answer.is_client_error and answer.json()["error"]
