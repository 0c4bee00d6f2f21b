"""Web addresses as people and models write them, and the sites that they are on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from yarl import URL

from agents.errors import Refusal

MAX_URL = 2000
MAX_HOST = 253

# These are top-level domains too, but `notes.md` is a file. Its site is written www.notes.md or https://notes.md.
FILE_ENDINGS = frozenset(
    ("md", "py", "sh", "rs", "so", "cc", "mm", "ml", "mk", "pm", "ps", "tf", "zip", "mov", "java", "map", "pub")
)

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_MENTION = re.compile(
    r"""
    https?://(?P<written>\[[0-9a-f:.]+\](?::\d+)?|[\w.:@%-]+) [^\s<>"',;|]*
    | (?<![\w.@/\\-]) (?P<bare>(?:[\w-]{1,63}\.){1,8}[\w-]{2,63}) (?![\w@(-]|\.\w) (?P<port>:\d{2,5}\b)? (?P<path>/)?
    """,
    re.IGNORECASE | re.VERBOSE,
)


def web_url(written: str) -> URL:
    """The one spelling under which an address is checked, stored and fetched. A bare domain means https."""
    written = written.strip()
    try:
        url = URL(written if _SCHEME.match(written) else f"https://{written}").with_fragment(None)
        sound = url.scheme in ("http", "https") and url.host and len(url.raw_host or "") <= MAX_HOST
    except ValueError:
        sound = False
    if not sound or len(str(url)) > MAX_URL or re.search(r"[\s\0\\]", url.raw_host or ""):
        raise Refusal(f"{written[:200]!r} is not an http or https address of up to {MAX_URL:,} characters.")
    if url.user is not None or url.password is not None:
        raise Refusal("An address with a user name or password in it is never fetched.")
    return url.with_path(url.raw_path, encoded=True, keep_query=True)


def site_of(url: URL) -> str:
    """Its host without `www.`, and its port unless that is the usual one."""
    host = (url.host_subcomponent or "").rstrip(".")
    if host.count(".") > 1:
        host = host.removeprefix("www.")
    return host if url.is_default_port() else f"{host}:{url.port}"


def sites_in(text: str) -> Iterator[str]:
    for mention in _MENTION.finditer(text):
        if site := _site(mention):
            yield site


def is_address(text: str) -> bool:
    """Whether it begins as a web address does."""
    return bool(_SCHEME.match(text) or ((mention := _MENTION.match(text)) and _site(mention)))


def _site(mention: re.Match[str]) -> str:
    with suppress(Refusal):
        if mention["written"]:
            return site_of(web_url(mention.string[mention.start() : mention.end("written")].rstrip(".:")))
        name = mention["bare"].lower()
        ending = _suffixes().publicsuffix(name)
        if name.startswith("www.") or (ending not in (None, name) and (mention["path"] or ending not in FILE_ENDINGS)):
            return site_of(web_url(name + (mention["port"] or "")))
    return ""


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=False, only_icann=True)
