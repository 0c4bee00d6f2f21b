"""What a person reads before a plan is carried out. The page, the command and the approval show the same."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass

from agents.errors import Refusal
from agents.heads.parser import SYSTEM_PROMPT
from agents.registry.archive import MAX_TAKEN_BYTES
from agents.registry.disk import folder_of
from agents.registry.head_entry import tools_of
from agents.registry.installed import drift_of, installed_package
from agents.registry.manifest import Manifest
from agents.registry.plan import Candidate, Plan
from agents.registry.tree import Files, hashed_paths, is_script
from swarms.approvals.asking import visible
from swarms.teams.adapter import adapt

MAX_DIFF_LINES = 3000


@dataclass(frozen=True, slots=True)
class ShownFile:
    path: str
    note: str  # "prompt" or "script" in a new package; "added", "changed" or "removed" in an upgrade
    text: str
    is_diff: bool = False


@dataclass(frozen=True, slots=True)
class Review:
    manifest: Manifest
    facts: dict[str, str]
    warnings: list[str]
    files: list[ShownFile]  # those with a note come first
    caveats: tuple[str, ...]  # of a team


def reviews_of(plan: Plan) -> list[Review]:
    return [_review(candidate) for candidate in reversed(plan.candidates)]


def as_text(plan: Plan) -> str:
    """A margin sets a package's words apart from Hydra's. The last line names exactly these bytes."""
    verb = "Upgrade" if plan.upgrading else "Install"
    lines, reviews = [f"{verb} {plan.name} from {plan.index.url}, at {plan.index.revision}."], reviews_of(plan)
    lines += [f"Already installed, and left as it is: {', '.join(plan.kept)}."] if plan.kept else []
    for review in reviews:
        lines += ["", f"{review.manifest.name} ({review.manifest.kind}): {review.manifest.description}"]
        lines += [f"  {label:<13}{value}" for label, value in review.facts.items()]
        if others := [file.path for file in review.files if not file.note]:
            lines.append(f"  {'Other files':<13}{', '.join(others)}")
        lines += [f"  {warning}" for warning in (*review.warnings, *review.caveats)]
    for review in reviews:
        for file in filter(lambda file: file.note, review.files):
            lines += ["", f"{review.manifest.name}/{file.path} ({file.note})"]
            lines += [f"  | {line}" for line in file.text.split("\n")]
    return "\n".join([*lines, "", closing_line(plan)])


def closing_line(plan: Plan) -> str:
    return f"Fingerprint: {plan.fingerprint}"


def _review(candidate: Candidate) -> Review:
    manifest, files, replaces = candidate.manifest, candidate.files, candidate.replaces
    facts = _facts(manifest, candidate.entry.sha256)
    warnings, caveats = list[str](), tuple[str, ...]()
    try:
        caveats = adapt(files.get).caveats if manifest.kind == "team" else ()
    except Refusal as refusal:
        warnings.append(visible(f"Hydra cannot run this team. {refusal}"))
    if not replaces:
        shown = [ShownFile(visible(path), _role(path, files), _text(path, files)) for path in sorted(files)]
        return Review(manifest, facts, warnings, sorted(shown, key=lambda file: (not file.note, file.note)), caveats)
    before = _facts(replaces.manifest, replaces.sha256)
    facts = {label: now if before[label] == now else f"{now} (was: {before[label]})" for label, now in facts.items()}
    changes = list(_changes(_on_disk(manifest.name), files))
    return Review(manifest, facts, warnings + losses([manifest.name]), changes, caveats)


def losses(names: list[str]) -> list[str]:
    """Warnings of the edits that upgrading or removing these packages would destroy."""
    edited = {
        name: [path for path, how in drift_of(installed_package(name)).items() if how != "missing"] for name in names
    }
    return [
        f"Your edits in {name} will be lost: {visible(', '.join(paths))}." for name, paths in edited.items() if paths
    ]


def _facts(manifest: Manifest, sha256: str) -> dict[str, str]:
    authority = manifest.authority
    return {
        "Version": manifest.version or "none",
        "Read": authority.read,
        "Propose": authority.propose,
        "Mutate": authority.mutate,
        "Destructive": authority.destructive,
        "Tools": ", ".join(tools_of(manifest)) if manifest.kind == "agent" else "those of its members",
        "Tree hash": sha256[:16],
    }


def _role(path: str, files: Files) -> str:
    return "prompt" if path == SYSTEM_PROMPT else "script" if is_script(path, files[path]) else ""


def _text(path: str, files: Files) -> str:
    if b"\0" in (content := files[path]):
        return f"[{len(content):,} bytes that are not text]"
    if not is_script(path, content):  # in a script, a carriage return can end a line that seems to go on
        content = content.replace(b"\r\n", b"\n")
    return visible(content.decode(errors="backslashreplace")).removesuffix("\n")


def _on_disk(name: str) -> Files:
    folder = folder_of(name)
    paths = {path: folder / path for path in hashed_paths(folder)}
    return {
        name: path.read_bytes()
        for name, path in paths.items()
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= MAX_TAKEN_BYTES
    }


def _changes(old: Files, new: Files) -> Iterator[ShownFile]:
    for path in sorted({*old, *new}):
        if old.get(path) == new.get(path):
            continue
        note = "added" if path not in old else "changed" if path in new else "removed"
        before, after = (_text(path, files).split("\n") if path in files else [] for files in (old, new))
        if len(before) + len(after) > MAX_DIFF_LINES:  # comparing takes quadratic time
            yield ShownFile(visible(path), note, "\n".join(after))
        else:
            diff = list(difflib.unified_diff(before, after, lineterm=""))[2:]
            yield ShownFile(visible(path), note, "\n".join(diff), is_diff=True)
