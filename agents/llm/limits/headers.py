"""What a response's headers say about the provider's rate limits."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

MEASURES = ("requests", "tokens", "input-tokens", "output-tokens")
FIELDS = {
    name: (measure, field)
    for measure in MEASURES
    for field in ("limit", "remaining", "reset")
    for name in (f"x-ratelimit-{field}-{measure}", f"anthropic-ratelimit-{measure}-{field}")
}
UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "": 1}
DURATION_PART = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)(ms|s|m|h|$)")
LARGEST = 1e15


class Allowance(NamedTuple):
    limit: float  # a minute
    remaining: float | None
    reset: float | None  # seconds until it is whole again


def read_allowances(headers: Mapping[str, str]) -> dict[str, Allowance]:
    """The limits by measure. Nonsense is left out: gateways send -1 or 0 for "no limit"."""
    stated: dict[str, dict[str, str]] = defaultdict(dict)
    for name, value in headers.items():
        if known := FIELDS.get(name.lower()):
            stated[known[0]][known[1]] = value
    return {
        measure: Allowance(limit, _amount(fields.get("remaining", "")), _seconds_until(fields.get("reset", "")))
        for measure, fields in stated.items()
        if (limit := _amount(fields.get("limit", ""))) and limit >= 1
    }


def _amount(text: str) -> float | None:
    try:
        amount = float(text)
    except ValueError:
        return None
    return amount if 0 <= amount < LARGEST else None


def _seconds_until(text: str) -> float | None:
    """Reads a duration such as `6m0s`, or an RFC 3339 time."""
    if text and not DURATION_PART.sub("", text):
        return math.fsum(float(amount) * UNITS[unit] for amount, unit in DURATION_PART.findall(text))
    try:
        return max(0, datetime.fromisoformat(text).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
