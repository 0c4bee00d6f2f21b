"""What an install or an upgrade would do. Making a plan downloads and checks everything, and writes nothing."""

import hashlib
from dataclasses import dataclass

import msgspec

from agents.documents.decoding import text_of
from agents.errors import Refusal
from agents.heads.fields import FIELDS, shown
from agents.heads.head import Head
from agents.heads.layers import Source, merge
from agents.heads.parser import MAX_FILE_BYTES, SYSTEM_PROMPT
from agents.heads.resolver import resolve
from agents.registry import disk
from agents.registry.archive import MAX_ARCHIVE_BYTES, read_packages
from agents.registry.download import download
from agents.registry.index import TELL, Entry, Index, fetch_index, index_offering
from agents.registry.installed import drift_of, installed_package, sync_packages
from agents.registry.manifest import Manifest, manifest_in
from agents.registry.models import Package, index_urls
from agents.registry.tree import Files, digests_of, tree_hash

TEXT_SUFFIXES = (".md", ".txt", ".json", ".yaml", ".yml", ".sh", ".py")


@dataclass(frozen=True, slots=True)
class Candidate:
    entry: Entry
    manifest: Manifest
    files: Files
    replaces: Package | None


@dataclass(frozen=True, slots=True)
class Plan:
    name: str
    index: Index
    upgrading: bool
    candidates: list[Candidate]  # the required ones first
    kept: list[str]  # required, and staying as they are installed

    @property
    def fingerprint(self) -> str:
        """Of all that a person reviews: a plan with the same one installs the same bytes."""
        packages = [(each.entry.name, each.entry.needs, digests_of(each.files)) for each in self.candidates]
        return hashlib.sha256(msgspec.json.encode([self.name, self.index.url, packages])).hexdigest()

    @property
    def outcome(self) -> str:
        done = [
            f"{'Upgraded' if each.replaces else 'Installed'} the {each.manifest.kind} {each.entry.name}."
            for each in reversed(self.candidates)
        ]
        return " ".join(done) or f"{self.name} is already installed, and up to date."


def plan_install(name: str, index_url: str = "") -> Plan:
    return _plan(name, index_offering(name, [index_url] if index_url else index_urls()), upgrading=False)


def plan_upgrade(name: str, index_url: str = "") -> Plan:
    """It covers what the package requires from the same index, and restores drifted files."""
    package = installed_package(name)
    index = fetch_index(index_url or package.index_url)
    if all(entry.name != name for entry in index.agents):
        raise Refusal(f"The index at {index.url} does not list {name}. Keep it as it is, or remove it.")
    return _plan(name, index, upgrading=True)


def _plan(name: str, index: Index, upgrading: bool) -> Plan:
    sync_packages()
    entries = index.with_requirements(name)
    installed = Package.objects.in_bulk([entry.name for entry in entries])
    if not upgrading and name in installed and installed[name].sha256 != entries[-1].sha256:
        raise Refusal(f"Another version of {name} is installed. Upgrade it to get this one.")

    def is_due(entry: Entry) -> bool:
        if not (package := installed.get(entry.name)):
            return True
        in_scope = upgrading and (entry.name == name or package.index_url == index.url)
        return in_scope and (package.sha256 != entry.sha256 or bool(drift_of(package)))

    due = list(filter(is_due, entries))
    _check_names([entry.name for entry in due])
    files = _fetch(index, due) if due else {}
    candidates = [_candidate(entry, files[entry.path], installed.get(entry.name)) for entry in due]
    return Plan(name, index, upgrading, candidates, [entry.name for entry in entries[:-1] if entry not in due])


def _check_names(names: list[str]) -> None:
    """A new package may not stand in for a head that exists, nor lend its files to one."""
    resolution = resolve()
    sync_packages()  # a head that another install has half written is then committed, or gone
    heads = merge([resolution.project.asked], resolution.heads) if resolution.project else resolution.heads
    own = [name for name, head in heads.items() if not _is_bare(head)]
    packages = {*Package.objects.values_list("pk", flat=True)}
    taken = {each.casefold() for each in (*own, *packages)}
    for name in sorted({*names} - packages):
        if name.casefold() in taken:
            raise Refusal(
                f"A head or package named {name} exists, and a package never replaces one. "
                "If it is your own, rename or delete it first."
            )
        taken.add(name.casefold())
        disk.check_room(name)


def _is_bare(head: Head) -> bool:
    """Only settings, such as the model chosen for a package that was since removed: they change nothing reviewed."""
    reviewed = [field for field in FIELDS if field.startswith(("prompt", "dir", "tools", "authority"))]
    return all(head.sources[field] == Source.DEFAULT for field in reviewed) and not head.prompt


def _fetch(index: Index, entries: list[Entry]) -> dict[str, Files]:
    if index.url.startswith("https:") and not index.archive_url.startswith("https:"):
        raise Refusal(f"The index at {index.url} names a repository without TLS. {TELL}")
    archive = download(index.archive_url, "archive", MAX_ARCHIVE_BYTES)
    try:
        return read_packages(archive, [entry.path for entry in entries])
    except Refusal as refusal:
        raise Refusal(f"The archive at {index.archive_url} is refused. {refusal} {TELL}") from None


def _candidate(entry: Entry, files: Files, replaces: Package | None) -> Candidate:
    try:
        _check_files(entry, files)
        manifest = manifest_in(files)
        if manifest.name != entry.name:
            raise Refusal(f"Its manifest gives another name, {shown(manifest.name)}.")
        if replaces and replaces.kind != manifest.kind:
            raise Refusal(f"Its type has changed from {replaces.kind} to {manifest.kind}.")
        if manifest.kind == "agent":
            _check_prompt(files.get(SYSTEM_PROMPT, b""))
    except Refusal as refusal:
        raise Refusal(f"The package {entry.name} is refused. {refusal} {TELL}") from None
    return Candidate(entry, manifest, files, replaces)


def _check_files(entry: Entry, files: Files) -> None:
    if not files:
        raise Refusal(f"The archive has nothing at {shown(entry.path)}.")
    if (actual := tree_hash(files)) != entry.sha256:
        raise Refusal(f"Its tree hash is {actual}, but the index gives the sha256 {shown(entry.sha256)}.")
    for path, content in files.items():
        # The hash parts files with NUL, so a text could swallow the file after it and leave the hash as it was.
        if b"\0" in content and (path.endswith(TEXT_SUFFIXES) or content.startswith(b"#!")):
            raise Refusal(f"{shown(path)} should be text, and holds a NUL byte.")


def _check_prompt(content: bytes) -> None:
    try:
        prompt = text_of(content).strip()
        FIELDS["prompt"].check(prompt)
    except Refusal:
        prompt = ""
    if not prompt or len(content) > MAX_FILE_BYTES:
        raise Refusal(f"Its {SYSTEM_PROMPT} must hold a prompt: {FIELDS['prompt'].expected}, in UTF-8.")
