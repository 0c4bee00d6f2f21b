"""Clients of the REST API, over real HTTP."""

import contextlib

import pytest


@pytest.fixture
def api_as(server):
    """`api_as(user)` gives an httpx client with a new token of theirs. Paths are relative to /api."""
    import httpx

    from swarms.api.tokens import issue

    def connect(user, **rights):
        headers = {"Authorization": f"Bearer {issue(user, 'A test', **rights)}"}
        return clients.enter_context(httpx.Client(base_url=f"{server}/api", headers=headers, timeout=60))

    with contextlib.ExitStack() as clients:
        yield connect


@pytest.fixture
def api(api_as, people):
    """The owner's."""
    return api_as(people["owner"])
