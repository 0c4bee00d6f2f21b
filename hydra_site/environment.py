"""Reads Hydra's variables, and refuses a wrong one by name. An empty variable counts as unset."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from agents.errors import Refusal

# A worker that freezes inside a transaction must lose its locks before its lease passes to another.
END_FROZEN_TRANSACTIONS = "-c idle_in_transaction_session_timeout=5000"
SQLITE_OPTIONS = {
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
}


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def folder(name: str, default: Path) -> Path:
    return Path(text(name) or default).expanduser().resolve()


def count(name: str) -> int | None:
    value = text(name)
    if value and not (value.isdecimal() and int(value) > 0):
        raise Refusal(f"{name} is {value!r}. Set it to a whole number from 1 up, or unset it.")
    return int(value) if value else None


def choice(name: str, default: str, *others: str) -> str:
    value = text(name).upper() or default
    if value not in (default, *others):
        raise Refusal(f"{name} must be one of {', '.join((default, *others))}.")
    return value


def url(name: str, *schemes: str) -> str:
    value = text(name)
    try:
        parts = urlsplit(value)
        sound = parts.scheme in schemes and parts.port != 0
    except ValueError:
        sound = False
    if value and not sound:  # the value may hold a password, so it is not shown
        raise Refusal(f"{name} is not a URL that Hydra can use. Write it as {schemes[0]}://HOST:PORT, or unset it.")
    return value


def origin(name: str) -> str:
    value = url(name, "https", "http").rstrip("/").lower()
    parts = urlsplit(value)
    if value and (not parts.hostname or value != f"{parts.scheme}://{parts.netloc}"):
        raise Refusal(f"{name} must be a scheme and a host with no path, such as https://hydra.example.com.")
    return value


def database(name: str, sqlite_file: Path) -> dict[str, Any]:
    if not (address := url(name, "postgresql", "postgres")):
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": sqlite_file, "OPTIONS": SQLITE_OPTIONS}
    import environ

    config: dict[str, Any] = environ.Env.db_url_config(address)
    if not config["NAME"]:
        raise Refusal(f"{name} names no database. Write it as postgresql://USER:PASSWORD@HOST/DATABASE.")
    options = {"connect_timeout": 3, "tcp_user_timeout": 10_000} | config.get("OPTIONS", {})
    options["options"] = f"{END_FROZEN_TRANSACTIONS} {options.get('options', '')}".strip()
    return config | {"OPTIONS": options}
