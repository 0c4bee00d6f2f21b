import asyncio
import gc

import pytest

from swarms.web import refreshes

REFRESH = [(b"hydra-refresh", b"urgent")]
ROUTINE = {"method": "GET", "path": "/", "query_string": b"", "headers": [(b"hydra-refresh", b"routine")]}


def order_of(*requests):
    """When each request, given as its name, headers and seconds, begins and ends."""
    happened = []

    async def application(scope, receive, send):
        happened.append(f"+{scope['name']}")
        await asyncio.sleep(scope["seconds"])
        happened.append(f"-{scope['name']}")

    async def ask():
        serve = refreshes.RefreshesInTurn(application)
        scopes = [dict(zip(("name", "headers", "seconds"), request, strict=True)) for request in requests]
        scopes = [scope | {"method": "GET", "path": scope["name"], "query_string": b""} for scope in scopes]
        await asyncio.gather(*(serve(scope, None, None) for scope in scopes))

    asyncio.run(ask())
    return happened


def test_refreshes_wait_for_each_other_and_a_click_waits_for_none():
    happened = order_of(("a", REFRESH, 0.1), ("b", REFRESH, 0), ("click", [], 0))

    assert happened.index("-click") < happened.index("-a") < happened.index("+b")


def test_a_slow_refresh_loses_its_turn_and_still_ends(monkeypatch):
    monkeypatch.setattr(refreshes, "LONGEST_TURN", 0.01)

    assert order_of(("slow", REFRESH, 0.3), ("b", REFRESH, 0)) == ["+slow", "+b", "-b", "-slow"]


def test_one_who_leaves_the_line_holds_up_nobody_and_the_line_is_forgotten(monkeypatch):
    monkeypatch.setattr(refreshes, "LONGEST_REST", 0.05)
    sent, begun = [], asyncio.Event()

    async def application(scope, receive, send):
        scope["company"].admitted = scope["company"].session_keys
        await send({"status": 200, "headers": []})
        begun.set()
        await asyncio.sleep(0.01)
        await send({"body": b"whole"})

    async def ask():
        async def send(message):
            sent.append(message.get("body"))

        serve = refreshes.RefreshesInTurn(application)
        front, *others = (asyncio.create_task(serve(ROUTINE, None, send)) for _ in range(4))
        await begun.wait()
        front.cancel()
        del front  # its traceback holds the line
        await asyncio.gather(*others)
        await asyncio.sleep(0.1)
        gc.collect()
        return len(serve.lines)

    assert asyncio.run(ask()) == 0
    assert sent.count(b"whole") == 3


@pytest.mark.parametrize("shares", [True, False])
async def test_a_browser_that_stops_reading_holds_up_nobody(shares):
    async def application(scope, receive, send):
        scope["company"].admitted = set() if shares else None
        await send({"status": 200, "headers": []})
        await send({"body": b"whole"})

    serve, sent = refreshes.RefreshesInTurn(application), asyncio.Queue()
    stalled = asyncio.create_task(serve(ROUTINE, None, lambda message: asyncio.Future()))
    await asyncio.sleep(0)

    await asyncio.wait_for(serve(ROUTINE, None, sent.put), 10)

    assert sent.qsize() == 2
    stalled.cancel()


@pytest.mark.parametrize("messages", [[], [{"status": 500, "headers": []}, {"body": b""}]])
async def test_nobody_rests_after_an_answer_that_was_given_up_or_failed(monkeypatch, messages):
    monkeypatch.setattr(refreshes, "SHORTEST_REST", 3600)
    monkeypatch.setattr(refreshes, "LONGEST_REST", 3600)

    async def application(scope, receive, send):
        scope["company"].admitted = scope["company"].session_keys
        for message in messages:
            await send(message)

    serve, sent = refreshes.RefreshesInTurn(application), asyncio.Queue()

    await asyncio.wait_for(asyncio.gather(*(serve(ROUTINE, None, sent.put) for _ in range(3))), 10)

    assert sent.qsize() == 3 * len(messages)
