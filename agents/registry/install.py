"""Installing and removing. Each is one transaction, and the disk follows whichever way that ends."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import msgspec
from django.db import connection, transaction

from agents.bundles.store import store_bundle
from agents.errors import Refusal
from agents.registry import disk
from agents.registry.installed import installed_package, sync_packages
from agents.registry.models import Package
from agents.registry.plan import Candidate, Plan
from agents.registry.tree import digests_of, is_script

MEANWHILE = "Somebody changed the installed packages meanwhile. Try again."


def install(plan: Plan, by: str = "") -> None:
    rows = [_row(plan, candidate, by) for candidate in plan.candidates]
    with _changing() as changed:
        installed = Package.objects.in_bulk()
        if not installed.keys() >= {*plan.kept, plan.name} - {row.name for row in rows}:
            raise Refusal(MEANWHILE)
        for candidate, row in zip(plan.candidates, rows, strict=True):
            current, expected = installed.get(row.name), candidate.replaces
            if current and not expected and current.digests == row.digests:
                continue  # the same install ran twice at once
            if (current and current.bundle) != (expected and expected.bundle):
                raise Refusal(MEANWHILE)
            row.requested = bool(current and current.requested)
            row.save()
            changed[row.name] = row.bundle
        if not plan.upgrading:
            Package.objects.filter(name=plan.name).update(requested=True)


def _row(plan: Plan, candidate: Candidate, by: str) -> Package:
    manifest, files = candidate.manifest, candidate.files
    return Package(
        name=manifest.name,
        kind=manifest.kind,
        title=manifest.title,
        version=manifest.version,
        description=manifest.description,
        authority=msgspec.to_builtins(manifest.authority),
        index_url=plan.index.url,
        revision=plan.index.revision or "",
        sha256=candidate.entry.sha256,
        digests=digests_of(files),
        bundle=store_bundle((path, io.BytesIO(data), is_script(path, data)) for path, data in files.items()),
        requires=candidate.entry.needs,
        installed_by=by,
    )


def removal_of(name: str) -> list[str]:
    """The package, and those that were installed only for it."""
    installed_package(name)
    packages, going = Package.objects.in_bulk(), [name]

    def needing(needed: str) -> list[str]:
        return [each for each, package in packages.items() if needed in package.requires and each not in going]

    for leaving in going:  # the list grows as it is read
        unneeded = [each for each in packages[leaving].requires if each not in going and not needing(each)]
        going += [each for each in unneeded if not packages[each].requested]
    if others := needing(name):
        raise Refusal(f"{name} is required by {', '.join(others)}. Remove that first.")
    return going


def remove(name: str) -> str:
    """Returns what became of it, in words."""
    sync_packages()
    with _changing() as changed:
        names = removal_of(name)
        Package.objects.filter(name__in=names).delete()
        changed.update(dict.fromkeys(names))
    folders = [folder for each in names for folder in (disk.folder_of(each), *disk.copies_of(each))]
    kept = ", ".join(str(folder) for folder in folders if folder.exists())
    return f"Removed {', '.join(names)}." + (f" Local files are kept, for you to delete, in {kept}" if kept else "")


@contextmanager
def _changing() -> Iterator[dict[str, str | None]]:
    """One change at a time, across a fleet. The block notes each package's new bundle, which is written before the
    commit; the disk stays locked until after it, so that nobody else here sees half a change."""
    changed: dict[str, str | None] = {}
    try:
        with ExitStack() as until_committed, transaction.atomic():
            if connection.vendor == "postgresql":  # SQLite's transactions already take turns
                with connection.cursor() as cursor:
                    cursor.execute(f"LOCK TABLE {Package._meta.db_table} IN EXCLUSIVE MODE")
            yield changed
            until_committed.enter_context(disk.disk_lock())
            for name, bundle in changed.items():
                disk.bring_up_to_date(name, bundle)
    except BaseException:
        sync_packages()
        raise
