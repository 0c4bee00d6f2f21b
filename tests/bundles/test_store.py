import io
import os
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.bundles import cleanup, limits
from agents.bundles.models import Bundle, Chunk
from agents.bundles.paths import distinct_paths
from agents.bundles.store import BATCH_BYTES, CHUNK_BYTES, bundle_folder, copy_bundle, store_bundle
from agents.errors import Refusal

pytestmark = pytest.mark.django_db


def store(**files):
    return store_bundle((name, io.BytesIO(data)) for name, data in files.items())


def test_files_come_back_whole_with_their_executable_bit(tmp_path):
    big = random.Random(1).randbytes(2 * CHUNK_BYTES + 5)
    script = tmp_path / "run"
    script.write_text("#!/bin/sh")
    script.chmod(0o700)
    folder = bundle_folder(store_bundle([("a/big", io.BytesIO(big)), ("empty", io.BytesIO()), ("bin/run", script)]))
    assert (folder / "a/big").read_bytes() == big
    assert (folder / "empty").read_bytes() == b""
    assert os.access(folder / "bin/run", os.X_OK)
    assert not os.access(folder / "a/big", os.X_OK)


def test_equal_bundles_share_chunks_but_no_folder():
    first, second = store(a=b"same"), store(a=b"same")
    (bundle_folder(first) / "a").write_text("changed")
    assert (bundle_folder(second) / "a").read_text() == "same"
    assert (bundle_folder(copy_bundle(first)) / "a").read_text() == "same"
    assert Chunk.objects.count() == 1


def test_a_big_file_is_written_in_several_statements():
    with CaptureQueriesContext(connection) as queries:
        store(big=random.Random(2).randbytes(2 * BATCH_BYTES + 1))
    assert sum('INTO "bundles_chunk"' in query["sql"] for query in queries) == 3


@pytest.mark.django_db(transaction=True)
def test_workers_that_fetch_at_once_all_see_every_file():
    bundle = store(**{f"f{number}": b"%d" % number for number in range(100)})

    def fetch(_):
        try:
            return len(list(bundle_folder(bundle).iterdir()))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fetch, range(4))) == [100] * 4


@pytest.mark.parametrize("name", ["../x", "/etc/x", "a/../../x", "C:\\x", "..\\x", "", "a\x00b", "x" * 300])
def test_an_unsafe_name_is_refused(name):
    with pytest.raises(Refusal):
        store(**{name: b"x"})
    assert not Bundle.objects.exists()


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["a", "A", "a/b", "a (2)", "a.txt", "a (2).txt", "a/b/c"]), max_size=8))
def test_no_file_takes_the_place_of_another_or_of_a_folder(paths):
    names = [name.casefold() for name in distinct_paths(paths)]
    assert len(set(names)) == len(paths)
    assert not any(other.startswith(name + "/") for name in names for other in names)


def test_limits_are_enforced(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    with pytest.raises(Refusal, match="more than 2 files"):
        store(a=b"", b=b"", c=b"")
    with pytest.raises(Refusal, match="GB unpacked"):
        store(a=b"x" * 11)


def test_only_old_unreferenced_bundles_are_removed(monkeypatch):
    kept, unused = store(a=b"shared"), store(a=b"shared", b=b"own")
    folder = bundle_folder(unused)
    monkeypatch.setattr(cleanup, "keepers", [lambda: [kept]])
    assert cleanup.remove_unused_bundles() == 0

    monkeypatch.setattr(cleanup, "GRACE", timedelta(0))
    assert cleanup.remove_unused_bundles() == 1
    assert not folder.exists()
    assert Chunk.objects.count() == 1
    assert (bundle_folder(kept) / "a").read_text() == "shared"
    with pytest.raises(Refusal, match="no longer stored"):
        bundle_folder(unused)
