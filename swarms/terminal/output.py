"""Writing a mission's table to `--out`."""

import os
from pathlib import Path

from agents.errors import Refusal
from swarms.models import Mission
from swarms.terminal.console import command_line, counted, say


def check_out(path: Path) -> None:
    from swarms.tables.export import check_destination

    check_destination(path)
    if not os.access(path.parent, os.W_OK):
        raise Refusal(f"Cannot write {path}: you may not write in that folder.")


def write_out(mission: Mission, path: Path, number: int | None = None) -> None:
    """The swarm of that number, or else the last that the mission's parent deployed."""
    from swarms.tables.export import write_export

    swarms = mission.swarms.all()
    swarm = swarms.filter(number=number).first() if number else swarms.filter(parent=mission.pk).last() or swarms.last()
    if not swarm:
        lacking = f"has no swarm {number}" if number else "deployed no swarm, so it has no table"
        raise Refusal(f"Mission {mission.pk} {lacking}. {path} was not written.")
    write_export(swarm, path)
    say(f"Wrote {counted(swarm.size, 'row')} to {path}")
    if not number and (count := swarms.count()) > 1:
        others = command_line(f"export {mission.pk} --swarm N --out FILE")
        say(f"That is swarm {swarm.number} of {count}. For another: {others}")
