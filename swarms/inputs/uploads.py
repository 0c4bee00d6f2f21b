"""Files that a person has sent. An upload never changes: adding or removing files gives a new id."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import IO, TYPE_CHECKING

from django.utils import timezone

from agents.bundles.archives import unpack
from agents.bundles.limits import check_totals
from agents.bundles.store import StoredFile, bundle_files, store_bundle
from agents.errors import Refusal
from swarms.inputs.models import Upload

if TYPE_CHECKING:
    from django.contrib.auth.models import User

KEPT_FOR = timedelta(days=2)  # a mission has its own copy


def store_upload(
    owner: "User", files: Iterable[tuple[str, IO[bytes]]] = (), beside: Sequence[str] = (), without: str = ""
) -> str:
    """Store `files`, unzipped, beside those of earlier uploads, less the top-level file or folder `without`."""
    earlier: dict[StoredFile, None] = {}  # a file that was sent twice is kept once
    for upload_id in dict.fromkeys(beside):
        earlier.update(dict.fromkeys(upload_files(owner, upload_id)))
        check_totals(len(earlier), sum(file.size for file in earlier))
    bundle = store_bundle(unpack(files))
    if earlier:
        every = earlier | dict.fromkeys(bundle_files(bundle))
        check_totals(len(every), sum(file.size for file in every))
        bundle = store_bundle((), beside=[file for file in every if top_level(file) != without])
    return Upload.objects.create(bundle=bundle, owner=owner).pk


def check_upload(owner: "User | None", upload_id: str) -> None:
    if not (upload_id.isalnum() and Upload.objects.filter(pk=upload_id, owner=owner).exists()):
        raise Refusal("That upload has expired, or is not yours. Upload the files again.")


def upload_files(owner: "User | None", upload_id: str) -> list[StoredFile]:
    check_upload(owner, upload_id)
    return bundle_files(upload_id)


def top_level(file: StoredFile) -> str:
    return file.path.partition("/")[0]


def bundles_in_use() -> list[str]:
    Upload.objects.filter(created__lt=timezone.now() - KEPT_FOR).delete()
    return list(Upload.objects.values_list("pk", flat=True))
