"""The tools that change files, or propose to: write, edit and propose_change."""

import asyncio

import msgspec

from agents.documents.files import explained
from agents.documents.pool import SEARCHERS
from agents.tools.tool import Context, Output, Rank, tool
from agents.workspace.changes import Change, commit, plan_edit, plan_write, unified_diff
from agents.workspace.gate import WRITING
from agents.workspace.proposals import Proposal
from agents.workspace.reading import SEARCH_SECONDS, folder_of


class WriteArguments(msgspec.Struct):
    path: str
    content: str


def _plan(context: Context, arguments: WriteArguments | Proposal) -> Change:
    if isinstance(arguments, WriteArguments):
        return plan_write(folder_of(context), arguments.path, arguments.content)
    return plan_edit(folder_of(context), arguments.path, arguments.old_text, arguments.new_text)


async def _preview(context: Context, arguments: WriteArguments | Proposal) -> str:
    change = await asyncio.to_thread(_plan, context, arguments)
    with explained(change.original.name, "show the change to"):
        return await SEARCHERS.run(SEARCH_SECONDS, unified_diff, [change])


def _make(context: Context, arguments: WriteArguments | Proposal) -> Change:
    with WRITING:  # so that parallel edits of one file each see the one before
        change = _plan(context, arguments)
        commit(folder_of(context), [change])
    return change


@tool(WriteArguments, level="mutate", preview=_preview)
async def write(context: Context, arguments: WriteArguments) -> Output:
    """Create a text file, with any missing folders, or replace all of one."""
    change = await asyncio.to_thread(_make, context, arguments)
    return Output(f"Wrote {len(change.data):,} bytes to {change.original.name}.")


@tool(Proposal, level="mutate", preview=_preview)
async def edit(context: Context, arguments: Proposal) -> Output:
    """Replace oldText, which must occur exactly once in the file, with newText."""
    change = await asyncio.to_thread(_make, context, arguments)
    return Output(f"Edited {change.original.name}.")


@tool(Proposal, level="propose", offered=lambda context: context.rank == Rank.MICRO)
async def propose_change(context: Context, arguments: Proposal) -> Output:
    """Propose replacing oldText, which must occur exactly once in the file, with newText. The file stays as it is
    until your parent applies the proposal."""
    name = (await asyncio.to_thread(_plan, context, arguments)).original.name
    proposal = Proposal(name, arguments.old_text, arguments.new_text)
    return Output(f"Proposed. {name} is unchanged for now.", data=msgspec.to_builtins(proposal))
