"""The registry's one way out to the network."""

import time
from urllib.parse import urlsplit

from agents.errors import Refusal
from agents.registry.manifest import one_line

MB = 1_000_000
SILENCE_SECONDS = 10
TOTAL_SECONDS = 120


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or len(url) > 500:
        raise Refusal("A registry's address is an http:// or https:// URL of up to 500 characters, with no password.")


def download(url: str, what: str, limit: int) -> bytes:
    import httpx

    def stay_encrypted(request: httpx.Request) -> None:
        if urlsplit(url).scheme == "https" != request.url.scheme:
            raise Refusal(f"The {what} at {url} redirects to an address without TLS. Tell the registry's maintainer.")

    check_url(url)
    content, deadline = bytearray(), time.monotonic() + TOTAL_SECONDS
    try:
        with (
            httpx.Client(timeout=SILENCE_SECONDS, event_hooks={"request": [stay_encrypted]}) as client,
            client.stream("GET", url, follow_redirects=True) as response,
        ):
            if not response.is_success:
                raise Refusal(f"The {what} at {url} answered HTTP {response.status_code}. Check the address.")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > limit:
                    raise Refusal(f"The {what} at {url} is too large: over {limit / MB:g} MB. Use a smaller registry.")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout(f"it took over {TOTAL_SECONDS} seconds")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        cause = one_line(error, 200) or type(error).__name__
        raise Refusal(f"Cannot reach the {what} at {url} ({cause}). Check the address and the network.") from None
    return bytes(content)
