"""Talking to a dashboard in another process."""

import re


def start_up(hydra, **env):
    """Starts `up`, and returns it with its sign-in link."""
    process = hydra.start("up", "--port", 0, **env).wait_for("/login/")
    return process, re.search(r"http\S+/login/\S+", process.out)[0]


def start_web(hydra, **env):
    """Starts `web`, and returns it with its URL."""
    process = hydra.start("web", "--port", 0, **env).wait_for("sign-in link")
    return process, re.search(r"http://[\d.]+:\d+", process.out)[0]


def signed_in(link):
    """An HTTP client that has followed the link."""
    import httpx

    client = httpx.Client(base_url=link.partition("/login/")[0], timeout=60)
    assert client.get(link).status_code == 302
    return client
