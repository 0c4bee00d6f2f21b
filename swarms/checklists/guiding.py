"""The engine's hooks that keep a run on its rail."""

from typing import TYPE_CHECKING

from agents.lease import REMINDER, on_last_step
from agents.rails.library import Library, rail_library
from agents.steps import UserMessage
from agents.tools.tool import Rank
from swarms.checklists.checklist import SOURCE, START, SUBMIT, chosen_rail, stored_checklists
from swarms.checklists.tools import Rails, submit_evidence
from swarms.models import Mission, Run

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup


def may_have_rails(mission: Mission) -> bool:
    return "rail" in mission.options or START in mission.head.tools


def offer_rails(setup: "Setup") -> None:
    if setup.run is None or setup.rank < Rank.DELEGATE:
        return
    library = rail_library(setup.head.dir) if START in setup.tools else Library()
    chosen = chosen_rail(setup.mission, setup.run.pk)
    # A rail that was started goes on, even if its file has gone since.
    if chosen or library.rails or (START in setup.tools and stored_checklists(setup.mission, setup.run.pk)):
        setup.resources[Rails] = Rails(library, chosen)
        setup.tools[SUBMIT] = submit_evidence
    if library.rails:
        listed = "\n".join(f"- {name}: {' '.join(rail.title.split())[:200]}" for name, rail in library.rails.items())
        setup.sections.append(f"## Rails\nIf one of these procedures is what is asked, call `{START}`.\n{listed}")


def next_task(run: Run, ending: bool) -> list[UserMessage]:
    """Each task comes as a message of its own, which renews the lease and is never trimmed away."""
    if run.result_id or not (run.head_snapshot or may_have_rails(run.mission)):
        return []
    checklists = stored_checklists(run.mission, run.pk)
    if not checklists or (task := (checklist := checklists[-1]).current) is None:
        return []
    if not checklist.shown:
        return [UserMessage(checklist.instructions(task), SOURCE)]
    if ending and not checklist.blocked and not on_last_step(run.history()):
        reminder = f"Task {task.task_id} is still open. Call `{SUBMIT}`, with blocked set if you cannot pass it."
        return [UserMessage(reminder, REMINDER)]
    return []


def unfinished_rail(mission: Mission) -> str:
    checklists = stored_checklists(mission, mission.pk) if may_have_rails(mission) else []
    if checklists and (task := checklists[-1].current):
        return f"The rail stopped at task {task.task_id} of {len(checklists[-1].rail.tasks)}."
    return ""
