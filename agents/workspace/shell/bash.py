"""The bash tool: who may run what, and where."""

import os
import threading
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from agents.errors import Refusal
from agents.heads.head import Level
from agents.tools.tool import Context, Output, Rank, tool
from agents.workspace.folder import NO_FOLDER, Folder
from agents.workspace.reading import MAX_LINES, QUEUE_SECONDS, folder_of, room_in
from agents.workspace.shell import bubblewrap, process
from agents.workspace.shell.sandbox import Sandbox, scratch_for
from agents.workspace.shell.survey import survey

DEFAULT_SECONDS = 120
MAX_SECONDS = 600
HOST_VARIABLES = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ")


class BashArguments(Struct):
    command: str
    timeout: Annotated[float, Meta(ge=0, description="Seconds: 120 by default, 600 at most")] | None = None
    host: Annotated[bool | None, Meta(description="Packaged agents only: ask to run outside the sandbox")] = None


def _can_ask(context: Context) -> bool:
    return context.rank > Rank.COORDINATOR


def _may_write(context: Context) -> bool:
    head = context.head
    return _can_ask(context) and head.authority.mutate != "prohibited" and bool({"write", "edit"} & set(head.tools))


def _is_unconfined(context: Context, arguments: BashArguments) -> bool:
    if arguments.host and not (context.head.dir and _can_ask(context)):
        raise Refusal("You cannot run commands outside the sandbox. Leave out host.")
    return bool(arguments.host) or not bubblewrap.is_available()


def _level(context: Context, arguments: BashArguments) -> Level:
    unconfined = _is_unconfined(context, arguments)
    if arguments.host and context.head.authority.mutate == "prohibited":
        return "read"  # a read-only package may still inspect its host, if an admin approves that very command
    return "mutate" if unconfined or _may_write(context) else "read"


def _is_offered(context: Context) -> bool:
    if bubblewrap.is_available():
        return True
    return _can_ask(context) and (context.head.authority.mutate != "prohibited" or bool(context.head.dir))


async def _preview(context: Context, arguments: BashArguments) -> str:
    command = arguments.command.replace("\r", "\\r")  # after a backslash, it ends a line that seems to go on
    if not _is_unconfined(context, arguments):
        return command
    folder = _host_folder(folder_of(context), arguments)
    return f"# Runs OUTSIDE the sandbox, with all the access of Hydra's account, in {folder}\n{command}"


@tool(
    BashArguments,
    level=_level,
    must_ask=_is_unconfined,
    admin_only=_is_unconfined,
    preview=_preview,
    offered=_is_offered,
    timeout=QUEUE_SECONDS,
)
async def bash(context: Context, arguments: BashArguments) -> Output:
    """Run a bash command in the workspace, in a sandbox without a network. The workspace is read-only unless you can
    also write or edit. Shows the last 2,000 lines or 50 KB of output, which cannot be quoted as evidence."""
    folder, seconds = folder_of(context), min(arguments.timeout or DEFAULT_SECONDS, MAX_SECONDS)
    if not folder.bases:
        raise Refusal(NO_FOLDER)
    if not _is_unconfined(context, arguments):
        return await _run_confined(context, folder, arguments.command, seconds)
    environment = {name: os.environ[name] for name in HOST_VARIABLES if name in os.environ}
    environment["WORKSPACE"] = folder.bases[0]
    run = partial(process.run, ["bash", "-c", arguments.command], _host_folder(folder, arguments), environment, seconds)
    return _output(context, await process.in_turn(run, context.waits), [])


def _host_folder(folder: Folder, arguments: BashArguments) -> str:
    return folder.bases[-1 if arguments.host else 0]


async def _run_confined(context: Context, folder: Folder, command: str, seconds: float) -> Output:
    surveys = await survey(folder)

    def run(cancelled: threading.Event) -> tuple[process.Outcome, list[str]]:
        with scratch_for(folder) as scratch:
            sandbox = Sandbox(folder, surveys, scratch)
            rights = {"writable": _may_write(context), "local_writable": _can_ask(context)}
            return sandbox.run(command, seconds, cancelled, **rights), sandbox.notices

    outcome, notices = await process.in_turn(run, context.waits)
    if "git" in command and any(found.hides_history for found in surveys.values()):
        notices.append("Git's history is hidden, because it holds a secret file or could not be checked.")
    return _output(context, outcome, notices)


def _output(context: Context, outcome: process.Outcome, notices: list[str]) -> Output:
    if outcome.stopped:
        notices.insert(0, f"The command was killed: {outcome.stopped}.")
    elif outcome.code:
        notices.insert(0, f"Exit code {outcome.code}.")
    ending = "".join(f"\n[{notice}]" for notice in notices)
    ending = ending.encode(errors="replace").decode()[: room_in(context) // 2]
    printed = outcome.tail.decode(errors="replace").replace("\0", "\ufffd").removesuffix("\n")
    shown = "\n".join(printed.split("\n")[-MAX_LINES:])[len(ending) - room_in(context) :]
    if shown != printed or outcome.printed > len(outcome.tail):
        shown = f"[Only the end of {outcome.printed:,} bytes of output is shown.]\n{shown}"
    text = (shown or "[No output.]") + ending
    if outcome.stopped:
        raise Refusal(text)
    return Output(text, data={"exit_code": outcome.code})
