"""Removing the bundles that nothing refers to."""

import shutil
from collections.abc import Callable, Iterable
from datetime import timedelta

import msgspec
from django.db.models import Model, QuerySet
from django.utils import timezone

from agents.bundles.models import Bundle, Chunk
from agents.bundles.store import BATCH_CHUNKS, StoredFile, bundles_root

GRACE = timedelta(days=1)  # for whoever has just stored something and is about to refer to it

keepers: list[Callable[[], Iterable[str]]] = []


def keep_bundles(ids_in_use: Callable[[], Iterable[str]]) -> None:
    """A feature that holds bundle ids says which, from its `ready()`."""
    keepers.append(ids_in_use)


def remove_unused_bundles() -> int:
    """Delete them from the database, and their folders from this machine. Returns how many there were."""
    cutoff = timezone.now() - GRACE
    in_use = {bundle_id for keeper in keepers for bundle_id in keeper()}
    removed = delete_except(Bundle.objects.filter(used__lt=cutoff), in_use)

    needed: set[str] = set()
    for manifest in Bundle.objects.values_list("manifest", flat=True).iterator(chunk_size=20):
        needed.update(digest for file in msgspec.convert(manifest, list[StoredFile]) for digest in file.chunks)
    delete_except(Chunk.objects.filter(used__lt=cutoff), needed)

    folders = list(bundles_root().glob("*"))  # listed first: a folder is always younger than its row
    stored = set(Bundle.objects.values_list("pk", flat=True))
    for folder in folders:
        being_fetched = (
            folder.name.startswith("tmp") and folder.exists() and folder.stat().st_mtime > cutoff.timestamp()
        )
        if folder.name not in stored and not being_fetched:
            shutil.rmtree(folder, ignore_errors=True)
    return removed


def delete_except(stale: QuerySet[Model], keep: set[str]) -> int:
    """Each delete tests `stale` again, which spares a row that was used meanwhile."""
    keys = [key for key in stale.values_list("pk", flat=True) if key not in keep]
    batches = (keys[start : start + BATCH_CHUNKS] for start in range(0, len(keys), BATCH_CHUNKS))
    return sum(stale.filter(pk__in=batch).delete()[0] for batch in batches)
