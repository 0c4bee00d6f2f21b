"""Reads one file of heads, with the prompt files that it names."""

import hashlib
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agents.documents.decoding import text_of
from agents.documents.files import explained, version_of
from agents.documents.text import unix_lines
from agents.errors import Refusal
from agents.heads.fields import FIELDS, NAME, NAME_RULE, Changes, shown, suggestion
from agents.heads.layers import Layer, Source
from agents.workspace.rules import holds_key, is_secret

MAX_FILE_BYTES = 2_000_000
MAX_TOTAL_BYTES = 20_000_000
MAX_HEADS = 500
SYSTEM_PROMPT = "SYSTEM.md"
BY_KEY = {field.key: field for field in FIELDS.values()}
HEAD_KEYS = list(dict.fromkeys(["promptFile", *(key.partition(".")[0] for key in BY_KEY)]))
LEVELS = [key.partition(".")[2] for key in BY_KEY if "." in key]

Stamp = tuple[int, ...] | None


def stamp(path: Path) -> Stamp:
    try:
        return version_of(path.stat())
    except (OSError, ValueError):
        return None


class Parser:
    def __init__(self, path: Path, source: Source) -> None:
        self.path, self.source = path, source
        self.stamps: dict[Path, Stamp] = {}  # all that the result depends on, whether it is good or wrong
        self.hash = hashlib.sha256(os.fsencode(path))
        self.bytes_read = 0

    def parse(self) -> Layer | None:
        """None if the file is empty."""
        with _at(str(self.path)):
            document = _decode(self._read(self.path))
            if document is None:
                return None
            for key in document.keys() - {"heads"}:
                raise Refusal(
                    f'{shown(key)} is not a key of this file. Put heads under "heads"; '
                    "providers and MCP servers are added only in the admin."
                )
            with _at("heads"):
                entries = _object(document.get("heads", {}))
                if len(entries) > MAX_HEADS:
                    raise Refusal(f"A file holds at most {MAX_HEADS} heads. Remove some.")
            heads = {name: self._head(name, entry) for name, entry in entries.items()}
        return Layer(self.source, heads, str(self.path), self.hash.hexdigest())

    def _head(self, name: str, entry: object) -> Changes:
        if not NAME.fullmatch(name):
            raise Refusal(f"heads: Rename {shown(name)}. {NAME_RULE}")
        with _at(f"heads.{name}"):
            values = _object(entry, HEAD_KEYS)
            if "prompt" in values and "promptFile" in values:
                raise Refusal('It has both "prompt" and "promptFile". Keep one.')
        with _at(f"heads.{name}.authority"):
            levels = _object(values.pop("authority", {}), LEVELS)
        values |= {f"authority.{level}": policy for level, policy in levels.items()}
        changes: Changes = {}
        for key, value in values.items():
            with _at(f"heads.{name}.{key}"):
                if key == "promptFile":
                    changes["prompt"] = self._prompt(self._locate(value))
                elif key == "dir":
                    changes |= self._folder(self._locate(value), needs_prompt=not {"prompt", "promptFile"} & {*values})
                else:
                    changes[BY_KEY[key].name] = BY_KEY[key].check(value)
        return changes

    def _locate(self, value: object) -> Path:
        if not isinstance(value, str) or not value or not value.isprintable():
            raise Refusal(f'Write a path relative to this file, such as "heads/developer.md", not {shown(value)}.')
        return self.path.parent / os.path.expanduser(value)  # noqa: PTH111 (pathlib's raises on an unknown user)

    def _folder(self, folder: Path, needs_prompt: bool) -> Changes:
        if not stat.S_ISDIR(self._inspect(folder).st_mode):
            raise Refusal(f"{folder} is not a folder. Name the folder that holds {SYSTEM_PROMPT}.")
        self.hash.update(os.fsencode(folder.resolve()))
        prompt = {"prompt": self._prompt(folder / SYSTEM_PROMPT)} if needs_prompt else {}
        return {"dir": str(folder.resolve()), **prompt}

    def _prompt(self, path: Path) -> str:
        text = self._read(path).strip()
        if not text:
            raise Refusal(f"{path} is empty. Write the head's prompt in it.")
        return str(FIELDS["prompt"].check(text))

    def _read(self, path: Path) -> str:
        status = self._inspect(path)
        if not stat.S_ISREG(status.st_mode):
            raise Refusal(f"{path} is not an ordinary file. Name a text file.")
        self.bytes_read += status.st_size
        if status.st_size > MAX_FILE_BYTES or self.bytes_read > MAX_TOTAL_BYTES:
            raise Refusal(f"{path} is too large. Keep each file under 2 MB, and all together under 20 MB.")
        content = path.read_bytes()
        self.hash.update(hashlib.sha256(content).digest())
        with explained(path.name):
            return unix_lines(text_of(content))

    def _inspect(self, path: Path) -> os.stat_result:
        self.stamps[path] = stamp(path)
        self._admit(path)
        return path.stat()

    def _admit(self, path: Path) -> None:
        """A person's own file may name any path."""


class ProjectParser(Parser):
    """A prompt is sent to a provider, so a stranger's file may name only harmless text in its own folder."""

    def __init__(self, path: Path, home: Path) -> None:
        super().__init__(path, Source.PROJECT)
        self.root, self.home = path.parent.resolve(), home.resolve()

    def _admit(self, path: Path) -> None:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            raise Refusal(f"{path} leads outside the project's folder. Copy it into {self.root}.")
        is_hydras = self.home.is_relative_to(self.root) and real.is_relative_to(self.home)
        if is_hydras or is_secret(real.relative_to(self.root.parent).as_posix()):
            raise Refusal(f"{path} is secret, or is Hydra's own data. Name another file.")

    def _prompt(self, path: Path) -> str:
        text = super()._prompt(path)
        if path.resolve().suffix.lower() not in (".md", ".txt") or holds_key(text):
            raise Refusal(f"{path} may hold a secret. A project's prompt is a .md or .txt file with no private key.")
        return text


@contextmanager
def _at(place: str) -> Iterator[None]:
    """Say where a mistake is."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{place}: {refusal}") from None
    except OSError as error:
        raise Refusal(f"{place}: Cannot read {error.filename}: {error.strerror}. Check the path.") from None


def _decode(content: str) -> dict[str, Any] | None:
    try:
        return _object(json.loads(content, object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            return None
        raise Refusal(f"line {error.lineno}, column {error.colno}: {_syntax_advice(error)}") from None
    except (RecursionError, ValueError):
        raise Refusal("It nests too deeply, or has a number that is far too long. Remove that value.") from None


def _syntax_advice(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments. Remove this one."
    if "trailing comma" in error.msg or (before.endswith(",") and after.startswith(("}", "]"))):
        return "JSON allows no trailing comma. Remove the comma before the closing bracket."
    if after.startswith("```"):
        return "JSON has no Markdown fences. Remove the lines of backticks."
    if after.startswith(("'", "“", "”")):
        return 'JSON needs straight double quotes. Write ".'
    return f"This is not valid JSON ({error.msg}). Check the quotes, commas and brackets here."


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    unique: dict[str, Any] = {}
    for key, value in pairs:
        if key in unique:
            raise Refusal(f"The key {shown(key)} appears twice in one object. Merge the two, or remove the duplicate.")
        unique[key] = value
    return unique


def _object(value: object, keys: list[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refusal(f"Write an object, in braces, not {shown(value)}.")
    for key in value:
        if keys and key not in keys:
            raise Refusal(f"There is no key {shown(key)}. {suggestion(key, keys)}")
    return value
