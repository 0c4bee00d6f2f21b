"""What a head brings to a mission: its accepted lessons and, if it keeps them, its notes."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from agents.errors import Refusal
from agents.tools.tool import Context, Output, Rank, tool
from swarms.engine.claim import Claim
from swarms.findings.text import storable
from swarms.memory.models import MAX_NOTES, Lesson, Notebook
from swarms.models import Mission

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup


class Remembering(Struct):
    text: str
    replace: Annotated[bool, Meta(description="Replace all your notes with this text, to shorten them.")] = False


@tool(Remembering, level="propose", rank=Rank.DELEGATE)
async def remember(context: Context, note: Remembering) -> Output:
    """Keep a note for your later missions with this person, who can read and edit it."""
    await context.need(Claim).transact(partial(_keep, context.head.name, note))
    return Output("Kept.")


def _keep(head_name: str, note: Remembering, mission: Mission) -> None:
    notebook, _ = Notebook.objects.select_for_update().get_or_create(owner_id=mission.owner_id, head_name=head_name)
    text = "\n".join(storable(note.text.strip()).splitlines())  # as the page's form will send it back
    if not note.replace:
        if f"\n{text}\n" in f"\n{notebook.text}\n":  # also makes the call safe to repeat after a restart
            return
        text = f"{notebook.text}\n{text}".strip()
    if len(text) > MAX_NOTES:
        raise Refusal(f"Your notes may hold {MAX_NOTES:,} characters. Replace them with a shorter version.")
    notebook.text = text
    notebook.save()


def recall(setup: "Setup") -> None:
    if "silos" in setup.mission.options:
        return  # lessons and notes would carry one silo's findings into the next mission's objectives
    mine = {"owner": setup.mission.owner_id, "head_name": setup.head.name}
    if lessons := Lesson.objects.filter(status=Lesson.Status.ACCEPTED, **mine).values_list("text", flat=True):
        setup.sections.append("\n- ".join(["## Lessons from earlier missions", *lessons]))
    if setup.head.keeps_notes and setup.rank >= Rank.DELEGATE:
        setup.tools[remember.name] = remember
        if notes := Notebook.objects.filter(**mine).values_list("text", flat=True).first():
            setup.sections.append(f"## Your notes from earlier missions\n{notes}")
