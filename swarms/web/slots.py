"""Places in the dashboard that features fill, by calling `add` from their `AppConfig.ready()`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from swarms.models import Mission

Section = Literal["", "Library", "System"]


@dataclass(frozen=True)
class NavItem:
    label: str
    url_name: str
    icon: str  # an id in static/web/icons.svg
    section: Section = ""
    order: int = 50
    count: Callable[["User"], int] | None = None  # fetched anew whenever a mission changes
    staff_only: bool = False


@dataclass(frozen=True)
class MissionSlot:
    label: str
    url_name: str  # reversed with the mission's id
    when: Callable[["Mission"], bool] = lambda mission: True
    order: int = 50


@dataclass(frozen=True)
class Panel(MissionSlot):
    """A fragment of the mission page. It draws its own card, or nothing while it has nothing to show."""

    refresh_on: tuple[str, ...] = ()  # kinds of event
    place: Literal["top", "main", "side"] = "main"


@dataclass(frozen=True)
class MissionAction(MissionSlot):
    """An entry in a mission's menu."""

    icon: str = "play"
    opens: Literal["page", "dialog", "post"] = "page"
    for_viewers: bool = False  # offered also to those with whom the mission is only shared


@dataclass(frozen=True)
class StepAction(MissionAction):
    """A button on each reply of the parent. Its URL is reversed with the mission's id and the step's number."""


Slot = TypeVar("Slot", bound=MissionSlot)

_added: list[NavItem | MissionSlot] = []


def add(*items: NavItem | MissionSlot) -> None:
    _added.extend(items)


def nav_items(user: "User") -> list[NavItem]:
    items = [item for item in _added if isinstance(item, NavItem) and (user.is_staff or not item.staff_only)]
    return sorted(items, key=lambda item: (item.section, item.order))


def for_mission(kind: type[Slot], mission: "Mission") -> list[Slot]:
    items = [item for item in _added if type(item) is kind and item.when(mission)]
    return sorted(items, key=lambda item: item.order)
