"""Teams written in a line or two, and a model that plays their members."""

import json
import re

import pytest

from tests.support.simulator import call


def task(name, owner="general", **more):
    return {"task_name": name, "owner": owner, "validation": f"{name} is done", **more}


def team_files(*tasks, policy="halt", budgets=None, contract=None, **manifest):
    rail = {"title": "Work", "rail": [{"task_id": number} | each for number, each in enumerate(tasks, 1)]}
    team = {
        "name": "crew",
        "title": "The Crew",
        "objective": "Get it done.",
        "lead": "general",
        "members": ["general", "reviewer", "writer"],
        "orchestration": {"workflow": "rail.json", "failure_policy": policy, "budgets": budgets or {}},
        "result_contract": "" if contract is None else "result.json",
    }
    files = {"team.yaml": {"team": team | manifest}, "rail.json": rail, "result.json": contract}
    return {path: json.dumps(content) for path, content in files.items()}


def team_of(*tasks, **choices):
    from swarms.teams.adapter import adapt_texts

    return adapt_texts(team_files(*tasks, **choices))


def write_team(folder, files):
    folder.mkdir(parents=True)
    for path, text in files.items():
        (folder / path).write_text(text)


def finish(summary="Done.", **more):
    return call("finish_step", summary=summary, **more)


def step_of(asked):
    """The name of the step that a request belongs to; empty for the review that follows a failure."""
    found = re.search(r"^(?:## Your step: .*\n|Objective: )(.*)\.", asked.user_texts[0], re.MULTILINE)
    return found[1].lower().replace(" ", "_") if found else ""


def states(mission):
    return list(mission.team_steps.order_by("number").values_list("state", flat=True))


class Crew:
    def __init__(self, engine, simulator):
        self.engine, self.simulator, self.parts = engine, simulator, {}
        simulator.play(self.model)

    def model(self, asked):
        """`parts[step]` is an answer, or a function of the request. Without one, a step simply passes."""
        part = self.parts.get(name := step_of(asked))
        answer = part(asked) if callable(part) else part
        if answer or not name:
            return answer
        return call("report", summary="Fine.") if asked.is_micro else finish(f"Output of {name}.")

    def asked(self, name):
        return [asked for asked in self.simulator.requests if step_of(asked) == name]

    def start(self, team, **choices):
        from swarms.inputs.request import LaunchRequest
        from swarms.teams.launching import start_team

        return start_team(team, LaunchRequest(goal="Look into it.", **choices))

    def run(self, team, **choices):
        return self.engine.wait(self.start(team, **choices))

    def question(self, mission):
        self.engine.until(mission.approvals.pending().exists)
        self.engine.until(mission.jobs.filter(for_person=True).exists)
        return mission.approvals.pending().get()


@pytest.fixture
def crew(engine, simulator):
    return Crew(engine, simulator)
