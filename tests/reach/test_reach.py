"""What a mission may reach, through the engine."""

import json

import pytest

from agents.heads.head import Head
from agents.internet.models import SearchService
from agents.steps import ToolMessage
from swarms.findings.values import Target
from swarms.forks.forking import fork
from swarms.inputs.preview import preview
from swarms.inputs.request import LaunchRequest
from swarms.mail.control import write_to
from swarms.mail.models import Mailbox
from swarms.missions.control import steer
from swarms.models import Run
from swarms.reach import grants
from swarms.reach.models import NamedSite
from tests.support.internet import redirect
from tests.support.mail import by_name, mail, quiet
from tests.support.simulator import call, say

pytestmark = pytest.mark.usefixtures("loopback_listed")

DONE = say("Done.")
REFUSED = "only the sites that a person named"


@pytest.fixture
def named(internet):
    return internet.site("named.test", {"/": "Named"})


@pytest.fixture
def other(internet):
    return internet.site("other.test", {"/": "Other", "/more": "More"})


def fetch(url, **more):
    return call("fetch_url", url=url, **more)


def results(run_id):
    return [step for step in Run.objects.get(pk=run_id).history() if isinstance(step, ToolMessage)]


def test_a_model_cannot_widen_it(engine, simulator, named, other):
    named.pages |= {"/away": redirect(other.url), "/": f"<a href='{other.url}'>Them</a> <a href='/us'>Us</a>"}
    deploy = call("deploy_micro_agents", objective=other.url, sub_missions=[{"target": other.url}])
    turns = [call("write_note", text=other.url), deploy, fetch(f"{named.url}/away"), fetch(named.url), DONE]

    def model(asked):
        if asked.is_micro:
            return call("report", summary="Fine.") if asked.step else fetch(other.url)
        return turns[asked.step]

    simulator.play(model)
    mission = engine.run(f"Look at {named.url}.")
    *_, away, home = results(mission.pk)
    row = mission.swarms.get().results.get()
    assert not other.visits and row.status == "failed" and REFUSED in row.error and REFUSED in away.text
    assert home.text == f"Them Us\n[Links that you may fetch, 1 of 1]\nUs: {named.url}/us"


def test_a_person_can_widen_it(engine, simulator, named, other):
    simulator.play(fetch(other.url), DONE, fetch(other.url), DONE, fetch(named.url), DONE, fetch(other.url), DONE)
    mission = engine.run()
    steer(mission, f"Try {other.url} now.")
    before, after = results(engine.wait(mission).pk)
    assert REFUSED in before.text and after.text == "Other"
    assert results(engine.run(options={"web": {"any_site": True}}).pk)[0].text == "Named"
    assert REFUSED in results(engine.run().pk)[0].text


def test_a_search_opens_exactly_its_results_to_the_mission_and_its_forks(engine, simulator, internet, other):
    engine.run(head="researcher")
    assert "web_search" not in simulator.requests[-1].tools
    hits = json.dumps({"results": [{"url": other.url, "title": "Other", "content": "A snippet"}]})
    SearchService.objects.create(address=internet.site("searx.test", {"/search": hits}).url)

    simulator.play(call("web_search", query="other"), DONE, fetch(f"{other.url}/more"), fetch(other.url), DONE)
    mission = engine.run(head="researcher")
    engine.restart()
    steer(mission, "Read it.")
    found, more, exact = results(engine.wait(mission).pk)
    assert [found.text[each.start : each.end] for each in found.passages] == ["A snippet"]
    assert REFUSED in more.text and exact.text == "Other"

    simulator.play(fetch(other.url), DONE, fetch(other.url), DONE)
    assert results(engine.wait(fork(mission)).pk)[-1].text == "Other"
    assert REFUSED in results(engine.run(head="researcher").pk)[0].text


def test_mail_carries_what_people_named_and_no_more(engine, simulator, pair, named, other):
    simulator.play(by_name(scout=[mail("analyst", other.url), DONE]))
    engine.launch("Survey.", head="scout", targets=[named.url])
    _, second = quiet()
    second.goal = other.url
    second.save(update_fields=["goal"])
    grants.store_survey(grants.survey(second), second)
    sites = NamedSite.objects.filter(budget=second.budget).values_list("site", flat=True)
    assert list(sites) == [f"named.test:{named.server_port}"]

    write_to(Mailbox.objects.get(head_name="analyst"), "ada", f"Do read {other.url}")
    quiet()
    assert f"other.test:{other.server_port}" in sites.all()


def test_waiting_for_a_turn_spends_no_lease(engine, simulator, named):
    named.pages["/"] = [(429, {"Retry-After": 2}, b""), "Named"]
    turns = [fetch(named.url), fetch(named.url), call("report", summary="Fine.")]
    simulator.play(lambda asked: turns[asked.step])
    mission = engine.map([named.url], head=Head("hasty", tools=("fetch_url",), micro_seconds=1))
    first, second, _ = results(mission.runs.get(role="micro").pk)
    assert first.timing.queued >= 2 and second.text == "Named"


def test_a_long_page_is_read_in_parts(engine, simulator, named):
    named.pages["/"] = "".join(f"<p>Line {number}</p>" for number in range(1, 3001))

    def model(asked):
        reads = [fetch(named.url), fetch(named.url, offset=2001)][: 1 + ("all" in asked.target)]
        return [*reads, call("report", summary="Fine.")][asked.step]

    simulator.play(model)
    rows = engine.map([f"{named.url}#some", f"{named.url}#all"]).swarms.get().results.all()
    assert [round(row.coverage, 2) for row in rows] == [0.67, 1] and named.paths == ["/"]


def test_the_preview_says_what_is_out_of_reach(engine):
    def warnings(*targets, **choices):
        return " ".join(preview(LaunchRequest(goal="Look.", mode="map", targets=targets, **choices)).warnings)

    assert warnings("acme.de", "https://a.example/b.pdf", "http://127.0.0.1:1/") == ""
    assert "reached: 2. 127.0.0.2 is private" in warnings("http://127.0.0.2/", "ftp://a.example", "acme.de")
    assert "name no site: 1, such as “Acme”" in warnings("Acme", "acme.de", head="researcher")
    sheet = "company\twebsite\nAcme\thttp://127.0.0.2/"
    assert "is private" in warnings(pasted=sheet) and "cannot open web pages" in warnings(pasted=sheet, head="reviewer")
    assert warnings("Acme", options={"any_site": True}) == ""


def test_a_file_names_no_site_but_its_row_does():
    assert list(grants.sites_of(Target("acme.com", cells={"site": "globex.com"}, size=3))) == ["globex.com"]
    assert list(grants.sites_of(Target("Acme (acme.com)", cells={"contract": "a.pdf"}, size=3))) == ["acme.com"]
