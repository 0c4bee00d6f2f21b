import asyncio
import os

import pytest

from agents.documents import reader, store
from agents.documents.sharing import Recent
from agents.documents.text import Page
from tests.support.documents import pdf_of


@pytest.fixture
def jobs(monkeypatch):
    started, run = [], reader.EXTRACTORS.run
    monkeypatch.setattr(reader.EXTRACTORS, "run", lambda *job: started.append(job) or run(*job))
    return started


async def test_readers_share_one_extraction_even_if_the_first_gives_up(desk, jobs):
    desk.put({"a.pdf": pdf_of("fee")})
    first, *others = (asyncio.create_task(desk.text("read", path="a.pdf")) for _ in range(20))
    await asyncio.sleep(0)
    first.cancel()
    assert {*await asyncio.gather(*others), await desk.text("read", path="a.pdf")} == {"[Page 1]\nfee\n"}
    assert len(jobs) == 1


async def test_what_memory_has_dropped_comes_from_disk_until_the_file_changes(desk, monkeypatch):
    monkeypatch.setattr(reader, "_recent", Recent(1))
    desk.put({"a.pdf": pdf_of("old"), "b.pdf": pdf_of("other")})
    await desk.text("read", path="a.pdf")
    (entry,) = desk.home.glob("cache/documents/*")
    store.save(entry, [Page("from disk")])
    await desk.text("read", path="b.pdf")
    assert await desk.text("read", path="a.pdf") == "from disk"
    desk.put({"a.pdf": pdf_of("new")})
    assert "new" in await desk.text("read", path="a.pdf")


async def test_grep_still_sees_a_document_whose_entry_cannot_be_saved(desk):
    desk.put({"a.pdf": pdf_of("fee")})
    desk.home.write_text("not a folder")
    assert await desk.text("grep", pattern="fee") == "a.pdf:2: [page 1] fee"


async def test_a_document_that_overran_is_not_tried_again_at_once(desk, jobs, monkeypatch):
    monkeypatch.setattr(reader, "EXTRACT_SECONDS", 0.001)
    desk.put({"a.pdf": pdf_of(*["fee"] * 300)})
    for _ in range(2):
        assert "took longer than the limit" in await desk.refusal("read", path="a.pdf")
    assert len(jobs) == 1


def test_the_oldest_entries_are_swept_first(tmp_path):
    for age in range(3):
        (tmp_path / str(age)).write_bytes(bytes(10))
        os.utime(tmp_path / str(age), (9 - age, 9 - age))
    store.sweep(tmp_path, keep_bytes=25)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0", "1"]
