"""Getting mail to a head exactly once. Call these under the conversation's lock, which is that of any of its missions.

Sending, taking and a mission's ending all hold that lock, so a message either finds a live mission, which cannot end
without a last look at its mailbox, or starts one.
"""

from pathlib import Path

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from agents.errors import Refusal
from agents.steps import UserMessage
from swarms.engine import jobs
from swarms.engine.batch import store_steps
from swarms.engine.deploying import scratchpad
from swarms.engine.events import emit
from swarms.engine.lifecycle import Status, end_mission
from swarms.mail import wording
from swarms.mail.models import Conversation, Mailbox, Member
from swarms.missions.launch import Launch, launch
from swarms.models import Mission, Run, StoredStep, Swarm

OPTION = "mail"  # marks a mission that mail started
# These say how one mission works. Every other launch choice may restrict what it reaches, so it is inherited.
OWN_OPTIONS = ("trial", "quorum", "rail")
RECALLED_MESSAGES = 8


def may_have_mail(mission: Mission) -> bool:
    return bool(mission.head.peers) or OPTION in mission.options


def mailbox_of(mission: Mission) -> Mailbox | None:
    if not may_have_mail(mission):
        return None
    return Mailbox.objects.filter(members__mission=mission).select_related("conversation").first()


def is_swarming(run_id: str, mission: Mission) -> bool:
    """Only a retry lets a parent take steps while its swarm runs."""
    return mission.swarms.filter(parent_id=run_id, finished=None).exists()


def deliver(mailbox: Mailbox) -> None:
    """Have its unread mail read."""
    if mission := mailbox.live_mission():
        jobs.wake_run(mission.pk, mission.pk)
        emit(mission.pk, "mail")
    else:
        _start_mission(mailbox)


def take_mail(run: Run, ending: bool) -> list[UserMessage]:
    mailbox = mailbox_of(run.mission) if run.role == Run.Role.PARENT else None
    return _take(mailbox, run.mission) if mailbox and not is_swarming(run.pk, run.mission) else []


def pass_mail_on(mission: Mission) -> None:
    """A stop ends the conversation, and its mail is held. Otherwise the next mission gets what this one left."""
    if (mailbox := mailbox_of(mission)) is None:
        return
    if mission.status == Status.CANCELLED:
        stop_missions(mailbox.conversation)
    elif mailbox.messages.filter(read=None).exists():
        try:
            with transaction.atomic():
                deliver(mailbox)
        except Refusal as refusal:
            Mailbox.objects.filter(pk=mailbox.pk).update(problem=str(refusal))


def stop_missions(conversation: Conversation) -> None:
    while mission := conversation.missions.filter(status__in=Mission.LIVE).first():
        end_mission(mission, Status.CANCELLED)


def rejoin(mission: Mission) -> None:
    if (mailbox := mailbox_of(mission)) is None:
        return
    if other := mailbox.live_mission():
        raise Refusal(f"{mailbox} has gone on to mission {other.pk} in this conversation. Write to that one, or wait.")
    restart_limits(mailbox.conversation)


def restart_limits(conversation: Conversation) -> None:
    """A person has spoken."""
    conversation.counted_after = conversation.messages.aggregate(last=Max("pk"))["last"] or 0
    conversation.save(update_fields=["counted_after"])


def _take(mailbox: Mailbox, mission: Mission) -> list[UserMessage]:
    unread = mailbox.messages.filter(read=None)
    if letters := wording.first_batch(map(wording.letter, unread)):
        unread.filter(pk__lte=unread[len(letters) - 1].pk).update(read=timezone.now(), read_by=mission)
        Mailbox.objects.filter(pk=mailbox.pk).update(problem="")
        emit(mission.pk, "mail")
    return letters


def _start_mission(mailbox: Mailbox) -> None:
    conversation, previous = mailbox.conversation, mailbox.missions.last()
    first = conversation.missions[0]
    request = Launch(
        wording.mail_goal(mailbox.messages.filter(read=None)[0], conversation.goal),
        first.owner,
        mailbox.head,
        workspace=first.workspace,
        folder=Path(first.folder) if first.folder else None,
        bundle=first.bundle,
        fields=previous.fields if previous else (),
        shared_budget=conversation.budget,
        options={name: value for name, value in first.options.items() if name not in OWN_OPTIONS} | {OPTION: True},
    )
    mission = launch(request)
    Member.objects.create(mission=mission, mailbox=mailbox)
    # Taken now and not at the first checkpoint, so that a mission which fails at once cannot start another for ever.
    steps = [*_recollection(mailbox, previous), *_take(mailbox, mission)]
    store_steps(mission.pk, steps, first_number=StoredStep.objects.filter(run=mission.pk).count())


def _recollection(mailbox: Mailbox, previous: Mission | None) -> list[UserMessage]:
    if previous is None:
        return []
    seen = mailbox.conversation.messages.filter(Q(sender=mailbox) | Q(mailbox=mailbox, read__isnull=False))
    mail = list(seen.select_related("mailbox").reverse()[:RECALLED_MESSAGES])[::-1]
    parents = Run.objects.filter(pk__in=mailbox.missions.values("pk"))
    noted = parents.filter(steps__body__contains='"name":"write_note"').order_by("mission__member").last()
    swarm = Swarm.objects.filter(parent__in=parents).only("digest").order_by("pk").last()
    notes = scratchpad(noted.history()) if noted else ""
    return wording.recollection(previous.answer, notes, swarm.digest if swarm else "", mail)
