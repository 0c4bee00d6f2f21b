"""The demo's next move, from the request alone."""

import re
from dataclasses import dataclass, field
from typing import Any

from agents.demo.rules import report_on

LABEL = "Demo, no LLM"
CAVEAT = f"*{LABEL}: fixed rules for contracts wrote this, whatever the question. Connect a provider to ask your own.*"
OBJECTIVE = "Read it, fill in the fields with quotes, and flag terms that put us at risk."
MORE = re.compile(r"\n\[Lines \d+-\d+ of \d+\. Use offset=(\d+) to continue\.\](?:\n\[.*\])*$")
LEAD = re.compile(r'^- #\d+ "(.*?)" \([\d.]+, (\w+)\): "(.*)"$', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Move:
    seconds: float  # over which it is streamed, so that people can follow
    text: str = ""
    tool: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)


class Conversation:
    def __init__(self, body: dict[str, Any]) -> None:
        messages = body["messages"]
        names = {call["id"]: call["function"]["name"] for each in messages for call in each.get("tool_calls", ())}
        self.tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", ())}
        self.brief: str = next(each["content"] for each in messages if each["role"] == "user")
        self.results = [(names[each["tool_call_id"]], each["content"]) for each in messages if each["role"] == "tool"]
        self.last_step = "tool_choice" in body

    def results_of(self, tool: str) -> list[str]:
        return [text for name, text in self.results if name == tool]


def next_move(body: dict[str, Any]) -> Move:
    conversation = Conversation(body)
    return _as_micro_agent(conversation) if "report" in conversation.tools else _as_parent(conversation)


def _as_parent(conversation: Conversation) -> Move:
    if digests := conversation.results_of("deploy_micro_agents"):
        return Move(1.2, _answer(digests[-1]))
    if not conversation.tools.keys() >= {"ls", "deploy_micro_agents"}:
        return Move(0.3, f"{LABEL}. The demo can only list a folder and send a swarm over it, which this head may not.")
    listed = 'targets_from="mission"' in conversation.brief
    if not listed and not conversation.results:
        return Move(0.7, f"{LABEL}. First, a look at what is here.", "ls")
    arguments = {"objective": OBJECTIVE, "targets_from": "mission" if listed else "**/*"}
    return Move(0.9, "Each of these can be read alone, so each gets a micro-agent.", "deploy_micro_agents", arguments)


def _answer(digest: str) -> str:
    headline = re.match(r"Swarm \d+ finished: (.*)", digest)
    if not headline:
        return f"No swarm ran. {digest}\n\n{CAVEAT}"
    leads = "\n".join(f"- **{claim}** `{target}` ({support})" for target, support, claim in LEAD.findall(digest))
    found = f"Look at these first:\n\n{leads}" if leads else "No risk rule matched."
    return f"{headline[1]}\n\n{found}\n\nThe table has a row for each target, with its quotes.\n\n{CAVEAT}"


def _as_micro_agent(conversation: Conversation) -> Move:
    target = conversation.brief.partition("Target: ")[2].partition("\n")[0]
    part = re.search(r"Your part: lines (\d+) to (\d+)", conversation.brief)
    pages = conversation.results_of("read")
    offset = int(part[1]) if part else 1
    if pages:
        offset = int(more[1]) if (more := MORE.search(pages[-1])) else 0
    if offset and (not part or offset <= int(part[2])) and "read" in conversation.tools and not conversation.last_step:
        limit = {"limit": int(part[2]) - offset + 1} if part else {}
        return Move(1.1, tool="read", arguments={"path": target, "offset": offset} | limit)
    fields = conversation.tools["report"]["properties"].get("fields", {}).get("properties", {})
    return Move(2.0, tool="report", arguments=report_on("\n".join(MORE.sub("", page) for page in pages), fields))
