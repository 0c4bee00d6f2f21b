import asyncio
import gc

from swarms.web import refreshes

REFRESH = [(b"hydra-refresh", b"urgent")]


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
    scope = {"method": "GET", "path": "/", "query_string": b"", "headers": [(b"hydra-refresh", b"routine")]}
    sent = []

    async def application(scope, receive, send):
        scope["company"].admitted = scope["company"].session_keys
        await send({"status": 200, "headers": []})
        await asyncio.sleep(0.01)
        await send({"body": b"whole"})

    async def ask():
        async def send(message):
            sent.append(message.get("body"))

        serve = refreshes.RefreshesInTurn(application)
        front, *others = (asyncio.create_task(serve(scope, None, send)) for _ in range(4))
        while not sent:
            await asyncio.sleep(0)
        front.cancel()
        del front  # its traceback holds the line
        await asyncio.gather(*others)
        await asyncio.sleep(0.1)
        gc.collect()
        return len(serve.lines)

    assert asyncio.run(ask()) == 0
    assert sent.count(b"whole") == 3
