"""What a provider's error means. Statuses are used loosely, so the body decides first."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

import msgspec

from agents.llm.errors import Fault, ModelError
from agents.llm.request import Endpoint

LONGEST_MESSAGE = 500
SHORTEST_SECRET = 8  # placeholders such as "ollama" are ordinary words

NO_MONEY = re.compile(
    r"insufficient[_ ](quota|balance|credits|funds)|credit[_ ]balance|spend[_ ]limit|billing_(hard_limit|error|not)"
    r"|specified (workspace )?api usage limits"
)
BAD_KEY = re.compile(r"invalid[_ ](x-)?api[_ -]key|api[_ ]key[_ ](not valid|invalid|expired)|authentication_error")
NO_MODEL = re.compile(
    r"model_not_found|not_found_error|deploymentnotfound|model_decommissioned|(unknown|invalid) model|not a valid model"
    r"|model \S+ (does not exist|not found)|does not support tools|requires --(jinja|enable-auto-tool-choice)"
)
TOO_LONG = re.compile(
    r"context[_ ](length|size|limit)|context window|window_?exceeded|(prompt|input) is too long|request_too_large"
    r"|maximum (prompt|model) length|input token count.*exceeds|request too large for"
)
FILTERED = re.compile(r"content[_ ](filter|policy)|moderation|flagged")
THROTTLED = re.compile(r"rate[_ ]limit|resource_exhausted|too many requests")
ECHOES = ("input", "body", "failed_generation", "flagged_input")
KEY_LIKE = re.compile(r"\b(sk-|gsk_|AIza)[\w*.-]{8,}")


class Refused(ModelError):
    """A request failed validation. `detail` is the provider's whole answer, which may name a parameter."""

    detail = ""


def classify(endpoint: Endpoint, status: int, body: bytes, headers: Mapping[str, str]) -> ModelError:
    """The error for a failed response, or for an error inside a stream, whose status is 200."""
    error = _error_in(body)
    described = msgspec.json.encode(error).decode()
    said = str(error.get("message") or (described if error else ""))
    detail = described[:20_000].lower()
    code = error.get("code")
    if status == 200 and str(code).isdecimal():
        status = int(str(code))
    fault, meaning = _meaning(status, detail)
    if fault is Fault.REJECTED and (headers.get("x-should-retry") == "true" or code == "tool_use_failed"):
        fault = Fault.TRANSIENT  # the second is Groq's: the model wrote a call that it could not parse
    shown = "" if status == 200 else f" (HTTP {status})"
    said = " ".join(scrub(said, endpoint).split())[:LONGEST_MESSAGE]
    message = f"{endpoint.name} {meaning}{shown}" + (f": {said}" if said else ".")
    if fault is Fault.REJECTED:
        refused = Refused(fault, message)
        refused.detail = detail
        return refused
    return ModelError(fault, message, retry_after(headers, detail))


def _meaning(status: int, detail: str) -> tuple[Fault, str]:
    if status == 402 or NO_MONEY.search(detail):
        return Fault.UNUSABLE, "has no credit left; add some, or raise the account's spending limit"
    if status == 401 or BAD_KEY.search(detail):
        return Fault.UNUSABLE, "refused the API key; check the key"
    if status == 413 or TOO_LONG.search(detail):
        return Fault.CONTEXT_TOO_LONG, "cannot take a prompt this long"
    if status == 429 or THROTTLED.search(detail):
        return Fault.THROTTLED, "is limiting the rate"
    if NO_MODEL.search(detail) or status in (404, 405) or 300 <= status < 400:
        return Fault.UNUSABLE, "cannot be used; check the model's name and the base URL"
    if FILTERED.search(detail):
        return Fault.REJECTED, "filtered the request"
    if status in (403, 407) or "permission_error" in detail:
        return Fault.UNUSABLE, "denied access; check what the key may use"
    if status in (408, 409, 425) or status >= 499 or (status == 200 and "invalid_request" not in detail):
        return Fault.TRANSIENT, "failed"
    return Fault.REJECTED, "refused the request"


def _error_in(body: bytes) -> dict[str, Any]:
    try:
        found = _without_echoes(msgspec.json.decode(body))
    except (ValueError, RecursionError):
        return {"message": body.decode(errors="replace")} if body else {}
    if isinstance(found, list) and found:  # Gemini
        found = found[0]
    if isinstance(found, dict):
        found = found.get("error") or found
    return found if isinstance(found, dict) else {"message": found}


def _without_echoes(value: Any) -> Any:
    """Errors can quote the request, whose words ("insufficient funds", say) must not decide what they mean."""
    if isinstance(value, dict):
        return {key: _without_echoes(item) for key, item in value.items() if key not in ECHOES}
    return [_without_echoes(item) for item in value] if isinstance(value, list) else value


def retry_after(headers: Mapping[str, str], detail: str = "") -> float | None:
    """Seconds to wait: from a header in milliseconds, seconds or as a date, else from Gemini's body."""
    value = headers.get("retry-after", "")
    in_body = re.search(r'"retrydelay": *"([\d.]+)s"', detail)
    for text, unit in ((headers.get("retry-after-ms", ""), 0.001), (value, 1), (in_body[1] if in_body else "", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(text) * unit):
                return max(0.0, seconds)
    if (until := _moment(value)) is None:
        return None
    return max(0.0, until - (_moment(headers.get("date", "")) or time.time()))  # the server's clock, not ours


def _moment(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def scrub(text: str, endpoint: Endpoint) -> str:
    if len(key := endpoint.api_key.strip()) >= SHORTEST_SECRET:
        text = text.replace(key, "[key]")
    return re.sub(r"(?<=://)[^/\s@]+@", "", KEY_LIKE.sub("[key]", text))
