"""A request in neither dialect's terms, and the checks that the vendors make on it."""

import json
import re
import time
from dataclasses import dataclass, field

NAME = re.compile(r"[a-zA-Z0-9_-]+")


@dataclass
class Said:
    role: str  # user, assistant or tool
    text: str
    calls: list = field(default_factory=list)  # (id, name, decoded arguments)
    call_id: str = ""


class Invalid(Exception):
    pass


class Asked:
    def __init__(self, dialect, body, headers):
        self.dialect = dialect
        self.body = body  # decoded JSON, as sent
        self.headers = headers
        self.at = time.monotonic()
        self.status = None  # of the response
        self.usage = {}  # input (all of it), cached, cache_write, output
        self.model = body.get("model")
        tools = [tool.get("function", tool) for tool in body.get("tools") or ()]
        self.schemas = {tool["name"]: tool.get("parameters") or tool.get("input_schema") for tool in tools}
        self.tools = list(self.schemas)
        choice = body.get("tool_choice")
        self.forced_tool = choice.get("function", choice).get("name") if isinstance(choice, dict) else None
        said = [each for message in body["messages"] for each in _neutral(message)]
        self.system = _text(body.get("system")) + "".join(each.text for each in said if each.role == "system")
        self.messages = [each for each in said if each.role != "system"]

    def __repr__(self):
        return f"<Asked {self.dialect} target={self.target!r} messages={len(self.messages)} status={self.status}>"

    @property
    def user_texts(self):
        return [message.text for message in self.messages if message.role == "user"]

    @property
    def tool_results(self):
        """The text of every tool result so far."""
        return [message.text for message in self.messages if message.role == "tool"]

    @property
    def called(self):
        """The name of every tool called so far."""
        return [name for message in self.messages for _, name, _ in message.calls]

    @property
    def step(self):
        """How many replies the model has given in this conversation."""
        return sum(message.role == "assistant" for message in self.messages)

    @property
    def target(self):
        found = re.search(r"^Target: (.*)$", "".join(self.user_texts[:1]), re.MULTILINE)
        return found[1] if found else None

    @property
    def is_micro(self):
        return "report" in self.tools

    @property
    def text(self):
        """All that the model can see."""
        return "\n".join([self.system, *(message.text for message in self.messages)])

    def validate(self):
        _require(None not in self.body.values(), "a field is null")
        _require(self.body.get("tools") != [], "tools is an empty array")
        _require(self.messages, "at least one message is required")
        _require(not self.forced_tool or self.forced_tool in self.tools, "the chosen tool is not among the tools")
        awaited, seen = set(), set()
        for message in self.messages:
            if message.role == "tool":
                _require(message.call_id in awaited, f"the result {message.call_id!r} answers no preceding call")
                awaited.remove(message.call_id)
                continue
            _require(not awaited, f"the calls {sorted(awaited)} are not followed at once by their results")
            _require(message.text.strip() or message.calls, "a message is empty")
            for call_id, name, arguments in message.calls:
                _require(call_id and call_id not in seen, "call ids must be unique")
                _require(self.dialect == "openai" or NAME.fullmatch(call_id), "a call's id is malformed")
                _require(NAME.fullmatch(name), "a call's name is malformed")
                _require(isinstance(arguments, dict), "a call's arguments must be an object")
                awaited.add(call_id)
                seen.add(call_id)
        _require(not awaited, f"the calls {sorted(awaited)} have no results")
        if self.dialect == "anthropic":
            _require("max_tokens" in self.body and "anthropic-version" in self.headers, "a required field is missing")
            _require(self.messages[-1].role != "assistant", "the conversation must end with a user message")


def _require(condition, message):
    if not condition:
        raise Invalid(message)


def _text(content):
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content or ())


def _neutral(message):
    role, content = message["role"], message.get("content")
    blocks = content if isinstance(content, list) else []
    if role == "user" and blocks:
        return [
            Said("tool", _text(block.get("content")), call_id=block["tool_use_id"])
            if block["type"] == "tool_result"
            else Said("user", block["text"])
            for block in blocks
        ]
    calls = [(block["id"], block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
    for each in message.get("tool_calls", ()):
        calls.append((each["id"], each["function"]["name"], _decoded(each["function"]["arguments"])))
    return [Said(role, _text(content), calls, message.get("tool_call_id", ""))]


def _decoded(arguments):
    try:
        return json.loads(arguments)
    except ValueError:
        return None
