"""A conversation as the mesh page draws it: heads on a ring, and an arrow for each way that mail has gone."""

from cmath import pi, rect
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Exists, Max, OuterRef, Q

from swarms.mail.models import Conversation, Mailbox, Member
from swarms.models import Job, Mission

WIDTH = 720
RADIUS = 26  # of a head's disc
MARGIN = 84  # above and below the ring, for names


@dataclass
class Node:
    mailbox: Mailbox | None  # None for the people who have written
    mission: Mission | None = None  # the live one, else the latest
    asks: bool = False  # whether that mission waits for a person
    received: int = 0
    unread: int = 0
    at: complex = 0
    name_above: bool = False

    @property
    def name(self) -> str:
        return self.mailbox.head_name if self.mailbox else "person"

    @property
    def status(self) -> str:
        if self.mission is None:
            return ""
        return "waiting" if self.asks and self.mission.status in Mission.ACTIVE else self.mission.status

    @property
    def is_live(self) -> bool:
        return bool(self.mission and self.mission.is_live)


@dataclass
class Arrow:
    sender: Node
    addressee: Node
    messages: int
    unread: int

    @cached_property
    def points(self) -> tuple[complex, complex, complex]:
        """A curve's start, control point and end. It bows to its left, so a reply never lies on top of it."""
        start, end = self.sender.at, self.addressee.at
        control = (start + end) / 2 + _toward(start, end) * -1j * min(18 + abs(end - start) / 9, 64)
        return start + _toward(start, control) * (RADIUS + 5), control, end + _toward(end, control) * (RADIUS + 10)

    @property
    def path(self) -> str:
        return "M{} Q{} {}".format(*(f"{point.real:.0f},{point.imag:.0f}" for point in self.points))

    @property
    def middle(self) -> complex:
        start, control, end = self.points
        return (start + 2 * control + end) / 4


@dataclass
class Mesh:
    nodes: list[Node]
    arrows: list[Arrow]
    height: int
    width: int = WIDTH
    radius: int = RADIUS

    @property
    def heads(self) -> list[Node]:
        return [node for node in self.nodes if node.mailbox]

    @property
    def is_live(self) -> bool:
        return any(node.is_live for node in self.nodes)


def mesh_of(conversation: Conversation) -> Mesh:
    # In this order, because mail that arrives between the queries may bring a new mailbox with it.
    flows = conversation.messages.order_by("sender", "mailbox").values_list("sender", "mailbox")
    counted = list(flows.annotate(messages=Count("pk"), unread=Count("pk", filter=Q(read=None))))
    missions = _current_missions(conversation)
    mailboxes = conversation.mailboxes.defer("head_snapshot")
    nodes: dict[int | None, Node] = {box.pk: Node(box, *missions.get(box.pk, (None, False))) for box in mailboxes}
    arrows = []
    for sender, mailbox, messages, unread in counted:
        nodes[mailbox].received += messages
        nodes[mailbox].unread += unread
        arrows.append(Arrow(nodes.setdefault(sender, Node(None)), nodes[mailbox], messages, unread))
    ring = list(nodes.values())
    return Mesh(ring, arrows, _place(ring))


def _current_missions(conversation: Conversation) -> dict[int, tuple[Mission, bool]]:
    members = Member.objects.filter(mailbox__conversation=conversation)
    latest = members.values("mailbox").annotate(latest=Max("pk")).values("latest")
    current = members.filter(Q(pk__in=latest) | Q(mission__status__in=Mission.LIVE)).select_related("mission")
    questions = Job.objects.asking().filter(mission=OuterRef("mission"))
    live_last = sorted(current.annotate(asks=Exists(questions)), key=lambda member: member.mission.is_live)
    return {member.mailbox_id: (member.mission, member.asks) for member in live_last}


def _place(ring: list[Node]) -> int:
    """Put the first on the left and the rest clockwise, and return the drawing's height."""
    across, down = (180, 0) if len(ring) <= 2 else (min(150 + 14 * len(ring), 290), min(60 + 16 * len(ring), 240))
    for index, node in enumerate(ring):
        way = rect(1, pi + 2 * pi * index / len(ring))
        node.at = complex(WIDTH / 2 + across * way.real, MARGIN + down + down * way.imag)
        node.name_above = way.imag < -0.01
    return 2 * (MARGIN + down)


def _toward(start: complex, end: complex) -> complex:
    return (end - start) / abs(end - start)
