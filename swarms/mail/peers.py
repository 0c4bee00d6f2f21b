"""Whom a run may turn to, and what it would gain by that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, get_args

from msgspec.structs import replace

from agents.errors import Refusal
from agents.heads.head import STRICTNESS, Head, Level
from agents.heads.resolver import resolve_heads
from agents.tools.tool import Context, Rank
from swarms.mail import wording
from swarms.mail.models import Mailbox, Message
from swarms.missions.launch import with_model
from swarms.models import Mission

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup

TOOL_RANKS = {"dispatch_message": Rank.PARENT, "delegate": Rank.DELEGATE}


@dataclass(frozen=True)
class Peers:
    """Read when a run's job is claimed, because authority is checked on the loop, where there is no database."""

    heads: Mapping[str, Head]
    joined: Mapping[str, Head]  # the conversation's heads, as their mailboxes keep them
    correspondents: frozenset[str]  # those whose mail this mailbox had read
    known_steps: int  # the length of the run's history by then

    def named(self, name: str) -> Head:
        if name not in self.heads:
            raise Refusal(f"{name!r} is not one of your peers. Choose from: {', '.join(self.heads)}.")
        return self.heads[name]

    def addressee(self, name: str) -> Head:
        return self.joined.get(name, self.named(name))


def introduce_peers(setup: "Setup") -> None:
    head, run = setup.head, setup.run
    tools = [name for name, rank in TOOL_RANKS.items() if name in setup.tools and setup.rank >= rank]
    if not (run and head.peers and tools):
        return
    known = resolve_heads()
    joined = {
        box.head_name: box.head for box in Mailbox.objects.filter(conversation__mailboxes__members__mission=run.pk)
    }
    heads = {name: peer for name in head.peers if (peer := known.get(name) or joined.get(name))}
    if not heads:
        return
    read = Message.objects.filter(mailbox__members__mission=run.pk).exclude(read=None).exclude(sender=None)
    correspondents = frozenset(read.values_list("author", flat=True) if joined else ())
    setup.resources[Peers] = Peers(heads, joined, correspondents, run.steps.count())
    setup.sections.append(wording.introduction(heads.values(), tools))


def has_peers(context: Context) -> bool:
    return Peers in context.resources


def has_written(context: Context, name: str) -> bool:
    """Whether this run's mailbox has had mail from that head. A fork's copied history does not count."""
    peers, source = context.need(Peers), wording.source_of(name)
    since = context.history[peers.known_steps :]
    return name in peers.correspondents or any(getattr(step, "source", "") == source for step in since)


def gains(own: Head, peer: Head) -> list[str]:
    """All that the peer may do and `own` may not, in words. With none at any link, a chain gains nothing either."""
    return list(_gains(own, peer))


def _gains(own: Head, peer: Head) -> Iterator[str]:
    for label, ours, theirs in (
        ("Tools", own.tools, peer.tools),
        ("Data sources", own.data_sources, peer.data_sources),
    ):
        if added := [name for name in theirs if name not in ours]:
            yield f"{label}: {', '.join(added)}"
    if peer.keeps_notes and not own.keeps_notes:
        yield "Notes that are kept for later missions"
    if peer.dir not in ("", own.dir):
        yield f"The files in {peer.dir}"
    for level in get_args(Level):
        before, after = own.authority.policy(level), peer.authority.policy(level)
        if STRICTNESS(after) < STRICTNESS(before):
            yield f"Calls of level {level}: {after}, where {own.name} has {before}"


def approval_preview(own: Head, peer: Head, what: str, text: str) -> str:
    gained = "".join(f"  - {gain}\n" for gain in gains(own, peer))
    warning = f"Through {peer.name}, {own.name} would gain:\n{gained}\n" if gained else ""
    return f"{warning}The {what} for {peer.name}:\n{wording.quoted(text)}"


def on_model_of(mission: Mission, peer: Head) -> Head:
    """A peer with no model of its own takes the mission's. A demo never reaches a real one."""
    if mission.is_demo:
        return with_model(peer, mission.head.model)
    return with_model(replace(peer, model=peer.model or mission.head.model))
