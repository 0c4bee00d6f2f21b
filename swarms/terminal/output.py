"""Writing a mission's table to `--out`."""

import os
from pathlib import Path

from agents.errors import Refusal
from swarms.models import Mission
from swarms.terminal.console import counted, say


def check_out(path: Path) -> None:
    from swarms.tables.export import check_destination

    check_destination(path)
    if not os.access(path.parent, os.W_OK):
        raise Refusal(f"Cannot write {path}: you may not write in that folder.")


def write_out(mission: Mission, path: Path, number: int | None = None) -> None:
    """The swarm of that number. With none, the parent's last goes to `path`, and every other to a file beside it."""
    from swarms.tables.export import write_export

    swarms = mission.swarms.defer("prefix")
    swarms = swarms if number is None else swarms.filter(number=number)
    if not (main := swarms.filter(parent=mission.pk).last() or swarms.last()):
        lacking = "deployed no swarm, so it has no table" if number is None else f"has no swarm {number}"
        raise Refusal(f"Mission {mission.pk} {lacking}. {path} was not written.")
    for swarm in (main, *swarms.exclude(pk=main.pk)):
        # The mission's id is in the name, so that no file which the person did not name is replaced.
        place = path if swarm is main else path.with_stem(f"{path.stem}-{mission.pk}-{swarm.number}")
        write_export(swarm, place)
        say(f"Wrote {counted(swarm.size, 'row')} of swarm {swarm.number} to {place}")
