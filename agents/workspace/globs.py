"""Globs and .gitignore files, both matched one folder at a time so that a walk can skip whole trees."""

import fnmatch
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from agents.documents.files import MB, read_bytes
from agents.errors import Refusal

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_ALTERNATIVES = 256
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_EXTENSION = re.compile(r"(?<=[^.]\.)[A-Za-z0-9]+\Z")  # scanners write .PDF

Segment = Callable[[str], object] | None  # None is `**`
Ignores = tuple[tuple[int, "GitIgnoreSpec"], ...]  # innermost first, each with the length of its folder's prefix


class Glob:
    """What is left of a shell glob (`*`, `?`, `[a-z]`, `{a,b}`, `**`) inside some folder."""

    def __init__(self, patterns: set[tuple[Segment, ...]]) -> None:
        self.patterns = patterns | {rest[1:] for rest in patterns if rest[0] is None and rest[1:]}
        self._finals = [rest[0] for rest in self.patterns if len(rest) == 1]

    @classmethod
    def parse(cls, pattern: str) -> "Glob":
        return cls({_segments(choice) for choice in _alternatives(pattern)})

    def matches(self, name: str) -> bool:
        return any(final is None or final(name) for final in self._finals)

    def inside(self, name: str) -> "Glob":
        staying = {rest for rest in self.patterns if rest[0] is None}
        return Glob(staying | {rest[1:] for rest in self.patterns if rest[0] and rest[1:] and rest[0](name)})


def _alternatives(pattern: str) -> list[str]:
    pending, done = [pattern], []
    while pending:
        choice = pending.pop()
        if braces := _BRACES.search(choice):
            pending += [choice[: braces.start()] + part + choice[braces.end() :] for part in braces[1].split(",")]
        else:
            done.append(choice)
        if len(pending) + len(done) > MAX_ALTERNATIVES:
            raise Refusal(f"The glob has more than {MAX_ALTERNATIVES} alternatives. Use a simpler one.")
    return done


def _segments(pattern: str) -> tuple[Segment, ...]:
    segments: list[Segment] = []
    for part in (pattern + "**" if pattern.endswith("/") else pattern).split("/"):
        if part == "..":
            raise Refusal("A glob cannot contain `..`. Write it from the top of the workspace.")
        if part == "**":
            segments += [] if segments[-1:] == [None] else [None]
        elif part not in ("", "."):
            any_case = _EXTENSION.sub(lambda found: "".join(f"[{c.lower()}{c.upper()}]" for c in found[0]), part)
            # The second form is for names such as `[id].tsx`.
            segments.append(re.compile(f"{fnmatch.translate(any_case)}|{re.escape(part)}\\Z").match)
    return tuple(segments) or (None,)


def with_gitignore(ignores: Ignores, real_folder: str, prefix: str) -> Ignores:
    try:
        lines = read_bytes(f"{real_folder}/.gitignore", MB).decode("utf-8-sig", "replace").splitlines()
    except (OSError, Refusal):
        return ignores
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:  # git skips a line that it cannot parse
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            return False
        return True

    return ((len(prefix), GitIgnoreSpec.from_lines(filter(is_valid, lines))), *ignores)


def is_ignored(ignores: Ignores, name: str) -> bool:
    """A folder's name ends with a slash."""
    for start, spec in ignores:
        if (verdict := spec.check_file(name[start:]).include) is not None:
            return verdict
    return False
