"""What no tool may see, and what no tool may write. Names are compared in any letter case."""

import re
from functools import lru_cache

from agents.errors import Refusal

_SECRET = re.compile(
    r"""/(?:
        \.env(?!(?:[.\-_][^/]*)?\.(?:example|sample|template|dist)$)(?:rc|[.\-_~][^/]*)?(?:/|$)
      | (?!(?:example|sample|template)\.env$)[^/]+\.env$
      | id_(?:rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)(?:[._\-~][^/]*)?$
      | [^/]*\.(?:key|ppk|p8|p12|pfx|jks|keystore)$
      | [^/]*(?:privkey|private[-_.]?key|[-_.]key)\.(?:pem|der)$ | key\.(?:pem|der)$
      | (?:\.ssh|\.gnupg|\.aws|\.git-credentials|[._]netrc|\.gitconfig|\.gitcookies|\.pgpass|\.pypirc)(?:/|$)
      | \.config/(?:git|gh)(?:/|$)
      | [^/]*\.git/(?:(?:modules|worktrees)/.*/)?(?:(?:config|credentials)(?:[.~][^/]*)?$|fetch_head$|logs(?:/|$))
    )""",
    re.VERBOSE | re.DOTALL,
)
_PROTECTED = re.compile(r"/(?:\.git|hydra\.json)[. ]*(?:/|$)")
# A header alone, as in code that parses keys, is no key: base64 must follow, at once or after a preamble.
_KEY = re.compile(
    r"""BEGIN\ [A-Z0-9 ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?\ ?-{4,5}
    (?: (?:\r?\n|\\n)[A-Za-z0-9+/]{3} | (?:(?!END\ ).){0,400}?[A-Za-z0-9+/]{40} )""",
    re.VERBOSE | re.DOTALL,
)
_OTHER_KEY = re.compile(r"Private-Lines: \d+\s+[A-Za-z0-9+/]{40}|AGE-SECRET-KEY-1[A-Z0-9]{50}")


@lru_cache(maxsize=4096)
def is_secret(relative_path: str) -> bool:
    return _SECRET.search("/" + relative_path.casefold()) is not None


def is_protected(path: str) -> bool:
    return _PROTECTED.search("/" + path.casefold()) is not None


def holds_key(text: str) -> bool:
    if "PRIVATE KEY" in text and _KEY.search(text):
        return True
    return ("Private-Lines" in text or "AGE-SECRET" in text) and _OTHER_KEY.search(text) is not None


def refuse_keys(text: str) -> None:
    if holds_key(text):
        raise Refusal("it holds a private key, which no tool may see.")
