"""The tool `dispatch_message`. It never waits for its addressee, which is why heads cannot deadlock."""

from functools import partial
from typing import Annotated

import msgspec
from django.db.models import Count, Max, Q
from msgspec import Meta, Struct

from agents.errors import Refusal
from agents.tools.tool import Context, Output, Rank, Wait, tool
from swarms.engine import jobs
from swarms.engine.claim import Claim
from swarms.engine.events import emit
from swarms.findings.text import storable
from swarms.mail.delivery import deliver, is_swarming, mailbox_of
from swarms.mail.models import Conversation, Mailbox, Member, Message
from swarms.mail.peers import Peers, approval_preview, gains, has_peers, has_written, on_model_of
from swarms.models import Mission

MAX_HOPS = 10
MAX_MESSAGES = 250  # like the hops, counted from when a person last spoke
MAX_LENGTH = 16_000

Text = Annotated[str, Meta(min_length=1, max_length=MAX_LENGTH)]


class Dispatch(Struct):
    head: Annotated[str, Meta(description="One of your peers.")]
    message: Text


def _gains_authority(context: Context, dispatch: Dispatch) -> bool:
    """A head that wrote to this one is in the conversation by a person's leave already."""
    peer = context.need(Peers).addressee(dispatch.head)
    return bool(gains(context.head, peer)) and not has_written(context, peer.name)


async def _preview(context: Context, dispatch: Dispatch) -> str:
    return approval_preview(context.head, context.need(Peers).addressee(dispatch.head), "message", dispatch.message)


@tool(Dispatch, level="propose", rank=Rank.PARENT, offered=has_peers, must_ask=_gains_authority, preview=_preview)
async def dispatch_message(context: Context, dispatch: Dispatch) -> Output | Wait:
    """Mail a peer. Returns at once; any reply comes to you later as mail."""
    if dispatch.head == context.head.name:
        raise Refusal("You cannot mail yourself. Choose another head.")
    if not dispatch.message.strip():
        raise Refusal("The message is empty. Say what the peer should know.")
    sent = Output(f"Sent to {dispatch.head}. Do not wait for a reply: carry on, or finish.")
    return await context.need(Claim).transact(partial(_send, context, dispatch)) or sent


def _send(context: Context, dispatch: Dispatch, mission: Mission) -> Wait | None:
    if Message.objects.filter(origin=context.origin).exists():
        return None
    if is_swarming(context.run_id, mission):
        raise Refusal("Your swarm is still at work. Send this once you have its digest.")
    peer = context.need(Peers).addressee(dispatch.head)
    own = mailbox_of(mission) or _begin_conversation(mission)
    hop = _next_hop(own)
    mailbox, _ = own.conversation.mailboxes.get_or_create(
        head_name=peer.name, defaults={"head_snapshot": lambda: msgspec.to_builtins(on_model_of(mission, peer))}
    )
    if gains(peer, mailbox.head):  # it joined, with more authority, after this job read its peers
        jobs.wake_run(mission.pk, context.run_id)
        return Wait(f"Checking what {peer.name} may do.")
    text = storable(dispatch.message.strip())
    mailbox.messages.create(sender=own, author=own.head_name, origin=context.origin, text=text, hop=hop)
    deliver(mailbox)
    emit(mission.pk, "mail")
    return None


def _begin_conversation(mission: Mission) -> Mailbox:
    conversation = Conversation.objects.create(owner=mission.owner, budget=mission.budget, goal=mission.goal)
    mailbox = conversation.mailboxes.create(head_name=mission.head_name, head_snapshot=mission.head_snapshot)
    Member.objects.create(mission=mission, mailbox=mailbox)
    return mailbox


def _next_hop(own: Mailbox) -> int:
    farthest = Max("hop", filter=Q(mailbox=own, read__isnull=False), default=0)
    so_far = own.conversation.counted_messages.aggregate(messages=Count("pk"), hops=farthest)
    for unit, limit in (("hops", MAX_HOPS), ("messages", MAX_MESSAGES)):
        if so_far[unit] >= limit:
            raise Refusal(
                f"Not sent: this conversation has reached its limit of {limit} {unit}. Say it in your answer."
            )
    return int(so_far["hops"]) + 1
