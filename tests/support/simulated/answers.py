"""What the function that plays the model can answer."""

import json
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Answer:
    text: str = ""
    calls: tuple = ()  # (name, arguments as JSON text)
    truncated: bool = False
    input_tokens: int | None = None  # None: a quarter of the characters
    output_tokens: int | None = None

    def using(self, **changes):
        """The same answer with, say, `output_tokens=900` or `truncated=True`."""
        return replace(self, **changes)


@dataclass(frozen=True)
class Failure:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    chunks: tuple
    drop: bool = False
    content_type: str = "text/event-stream"


def say(text, **options):
    return Answer(text, **options)


def call(name, arguments=None, /, **named):
    """A tool call. A second positional argument is sent as the arguments' text, valid or not."""
    return Answer(calls=((name, json.dumps(named) if arguments is None else arguments),))


def fail(status, message="Simulated failure", *, code=None, headers=None, body=None):
    error = {"type": "error", "error": {"message": message, "type": code or "error", "code": code}}
    return Failure(status, error if body is None else body, headers or {})


def raw(*chunks, **options):
    """Bytes go as they are, a dict or str as one event, and a number is a pause. `drop=True` then cuts the socket."""
    return Raw(chunks, **options)


def joined(answers):
    calls = tuple(each for answer in answers for each in answer.calls)
    return replace(answers[-1], text="".join(answer.text for answer in answers), calls=calls)


def default_model(asked):
    if not asked.is_micro:
        return say("Done.")
    if "read" in asked.tools and not asked.tool_results and not asked.forced_tool:
        return call("read", path=asked.target)
    return call("report", summary=f"Looked at {asked.target}.")
