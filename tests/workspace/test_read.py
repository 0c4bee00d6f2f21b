import os
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.documents.decoding import decode
from agents.documents.formats import unreadable_reason
from agents.documents.text import LONGEST_LINE, Page, Text
from agents.errors import Refusal
from agents.steps import Extent
from tests.support.workspace import quotable


async def test_a_window_says_how_to_go_on_and_only_its_source_is_quotable(desk):
    desk.put({"docs/a.txt": "one\ntwo\nthree\nfour"})
    message = await desk.call("read", path="./docs/../docs/a.txt", offset=2, limit=2)
    assert message.text.endswith("[Lines 2-3 of 4. Use offset=4 to continue.]")
    assert quotable(message) == [("two\nthree\n", 2, None)]
    assert message.extent == Extent("docs/a.txt", 2, 3, 4)
    assert await desk.text("read", path=str(desk.root / "docs/a.txt"), offset=4) == "four"
    assert "has 4 lines" in await desk.refusal("read", path="docs/a.txt", offset=5)


async def test_one_read_is_at_most_2000_lines(desk):
    desk.put({"a.txt": "x\n" * 5000})
    assert (await desk.call("read", path="a.txt", limit=9000)).extent.last_line == 2000


@pytest.mark.parametrize("limit", [3000, 50_000, 900_000])
async def test_all_of_a_very_long_line_can_be_read_within_the_output_limit(desk, limit):
    content = "first\n" + "".join(f"{number}," for number in range(25_000)) + "\nlast\n"
    desk.put({"bundle.js": content})
    desk.output_limit = limit
    offset, seen = 1, ""
    while offset:
        message = await desk.call("read", path="bundle.js", offset=offset)
        assert len(message.text) <= min(limit, 50_000)
        seen += quotable(message)[0][0]
        offset = (more := re.search(r"offset=(\d+)", message.text)) and int(more[1])
    assert seen == content
    last = await desk.call("read", path="bundle.js", offset=message.extent.total_lines)
    assert quotable(last) == [("last\n", 3, None)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
async def test_marked_text_reads_the_same_however_it_was_saved(desk, encoding, ending):
    content = "The café’s fee is £500.\nIt is paid in São Paulo.\n"
    desk.put({"a.txt": ("\ufeff" + content).replace("\n", ending).encode(encoding)})
    assert await desk.text("read", path="a.txt") == content
    assert await desk.text("grep", pattern=r"£500\.$") == "a.txt:1: The café’s fee is £500."


@pytest.mark.parametrize("padding", [0, 100_000])
@pytest.mark.parametrize("encoding", ["cp1252", "cp1250", "mac-roman"])
async def test_a_legacy_encoding_is_not_guessed_and_the_line_is_named(desk, encoding, padding):
    desk.put({"a.txt": f"Fees\r\nThe café is open.\r\n{'x' * padding}".encode(encoding)})
    cause = "t is not UTF-8 text: line 2 has “The caf\ufffd is open.”. Save it as UTF-8."
    assert await desk.refusal("read", path="a.txt") == f"Cannot read a.txt: i{cause}"
    assert unreadable_reason(desk.root / "a.txt") == f"I{cause}"
    assert "1 could not be searched (read says why): a.txt" in await desk.text("grep", pattern="Fees")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Fees\r\nare due".encode("utf-16-le"), "NUL"),
        ("Fees\r\nare due".encode("utf-32"), "NUL"),
        (b"Fees\r\n" + "appended by PowerShell\r\n".encode("utf-16-le"), "NUL"),
        ("Fees\r\nare\r\ncut short".encode("utf-16")[:-1], "not UTF-16-LE text: line 3 has “cut shor\ufffd”"),
    ],
    ids=["unmarked", "utf-32", "mixed", "cut short"],
)
async def test_text_with_nul_bytes_is_not_passed_over_as_binary(desk, content, cause):
    desk.put({"a.log": content})
    assert cause in await desk.refusal("read", path="a.log")
    assert "1 could not be searched (read says why): a.log" in await desk.text("grep", pattern="Fees")


def test_a_glance_that_ends_inside_a_character_finds_no_fault(desk):
    desk.put({"a.txt": "x" + "é" * 50_000})
    assert unreadable_reason(desk.root / "a.txt") == ""


async def test_html_is_read_in_the_encoding_that_it_declares(desk):
    desk.put({"a.html": '<meta charset="windows-1250"><p>Řízení'.encode("cp1250"), "b.html": b"<p>\xd8rsted"})
    assert (await desk.text("read", path="a.html")).startswith("Řízení\n")
    assert "not UTF-8" in await desk.refusal("read", path="b.html")


@settings(derandomize=True, max_examples=200)
@given(st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]), st.binary(max_size=12))
def test_any_bytes_are_refused_or_decoded_without_loss(mark, rest):
    with suppress(Refusal):
        text, codec = decode(mark + rest)
        assert mark + rest in (text.encode(codec), ("\ufeff" + text).encode(codec))


async def test_what_is_not_text_is_refused_by_cause(desk):
    desk.put({"logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "docs/a.txt": "", "huge.log": ""})
    os.truncate(desk.root / "huge.log", 65 << 20)
    os.mkfifo(desk.root / "pipe")
    os.mkfifo(desk.root / ".gitignore")
    causes = {"logo.png": "binary", "docs": "folder", "pipe": "pipe", "huge.log": "64 MB", "none": "no such file"}
    for path, cause in causes.items():
        assert cause in await desk.refusal("read", path=path)
    assert await desk.text("grep", pattern="PNG") == (
        "No matches.\n[Binary files skipped: 1.]\n[1 could not be searched (read says why): huge.log]"
    )
    assert "empty" in await desk.text("read", path="docs/a.txt")


@pytest.mark.parametrize("lines", [1, 30_000])
async def test_a_changed_file_is_read_anew(desk, lines):
    for word in ("old\n", "new\n"):
        desk.put({"a.txt": word * lines})
        assert word in await desk.text("read", path="a.txt")


async def test_a_small_file_is_kept_in_memory_only_until_it_changes(desk, monkeypatch):
    monkeypatch.setattr("agents.documents.files.CLOCK_TICK_NS", -1)
    desk.put({"a.txt": "old"})
    folder = desk.folder
    assert await folder.text(folder.locate("a.txt")) is await folder.text(folder.locate("a.txt"))
    desk.put({"a.txt": "newer"})
    assert await desk.text("read", path="a.txt") == "newer"


async def test_outline(desk):
    desk.put({"docs/a.txt": "1234\n" * 5, "a.bin": bytes(range(256))})
    outline = await desk.folder.outline("./docs/a.txt", 10)
    assert (outline.source, outline.chars, outline.spans) == ("docs/a.txt", 25, [(1, 2), (3, 4), (5, 5)])
    for target in ("Acme Ltd", "docs", "https://example.com/a", "../x", "x" * 300, "a\0b", "", "\ud800"):
        assert await desk.folder.outline(target, 10) is None
    with pytest.raises(Refusal, match="binary"):
        await desk.folder.outline("a.bin", 10)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "é ", "\n", "\f"]), st.sampled_from([1, 7, 1999, 2000, 2001])), max_size=8
    ),
    st.integers(LONGEST_LINE, 9000),
)
def test_spans_cover_a_text_exactly_and_fit_their_budget(runs, budget):
    body = "".join(piece * count for piece, count in runs)
    text = Text(Page(body))
    extents = [text.extent_of(*span) for span in text.spans(budget)]
    assert "".join(body[start:end] for start, end in extents) == body
    for start, end in extents:
        assert end - start <= budget
        assert next(text.verbatim(start, end))[2] == body.count("\n", 0, start) + 1
