"""Heads that know each other, and a model that plays each by name."""

import asyncio
import inspect
import re
import threading

import pytest

from tests.support.services import wait_until
from tests.support.simulator import call, default_model

TOOLS = ["read", "deploy_micro_agents", "write_note", "dispatch_message", "delegate"]


def team(*names, **changes):
    """The heads of a hydra.json, each a peer of the rest. `scout={...}` changes one."""
    return {
        name: {
            "prompt": f"You are {name}.",
            "description": f"Does what a {name} does.",
            "tools": TOOLS,
            "peers": [peer for peer in names if peer != name],
            **changes.get(name, {}),
        }
        for name in names
    }


def name_of(asked):
    """None for a call that is no head's, such as a review of failures."""
    found = re.match(r"You are (?:the )?(\w+)", asked.system)
    return found and found[1]


def by_name(**parts):
    """Each head is a function, or a list of answers by step whose last repeats. An answer may be a function too."""

    async def model(asked):
        part = parts.get(name_of(asked), default_model)
        answer = part[min(asked.step, len(part) - 1)] if isinstance(part, list) else part
        answer = answer(asked) if callable(answer) else answer
        return await answer if inspect.isawaitable(answer) else answer

    return model


def mail(head, message="Hello."):
    return call("dispatch_message", head=head, message=message)


class Gate(threading.Event):
    """`gate.then(answer)` is an answer that comes once the gate is set."""

    reached = 0

    def then(self, answer):
        async def held(asked):
            self.reached += 1
            while not self.is_set():
                await asyncio.sleep(0.01)
            return answer

        return held


def asked_of(simulator, name):
    return [asked for asked in simulator.requests if name_of(asked) == name]


def quiet():
    """Waits until no mission is active, and returns them all, oldest first."""
    from swarms.models import Mission

    wait_until(lambda: not Mission.objects.filter(status__in=Mission.ACTIVE).exists())
    return list(Mission.objects.order_by("created"))


@pytest.fixture
def pair(engine, head_files):
    head_files.user(team("scout", "analyst"))


@pytest.fixture
def gate():
    return Gate()
