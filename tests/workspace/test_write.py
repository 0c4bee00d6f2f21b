import asyncio
import codecs
import subprocess

import pytest

from tests.support.services import program


async def test_write_makes_folders_and_keeps_modes_links_and_endings(desk):
    await desk.text("write", path="a/b/run.sh", content="one\r\n")
    script = desk.root / "a/b/run.sh"
    script.chmod(0o750)
    (desk.root / "link").symlink_to(script)
    await desk.text("write", path="link", content="two\n")
    assert (script.read_bytes(), script.stat().st_mode & 0o777) == (b"two\r\n", 0o750)
    assert list(script.parent.iterdir()) == [script]


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        *((b"", "utf-8"), (codecs.BOM_UTF8, "utf-8")),
        *((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")),
    ],
)
async def test_edit_changes_no_byte_but_its_own(desk, bom, encoding):
    desk.put({"a.txt": bom + "The café is open.\nThe fee\r\nis £5.\r\nThe end\n".encode(encoding)})
    await desk.text("edit", path="a.txt", oldText="fee\nis £5", newText="price\nis\n£6")
    expected = "The café is open.\nThe price\r\nis\r\n£6.\r\nThe end\n"
    assert (desk.root / "a.txt").read_bytes() == bom + expected.encode(encoding)


async def test_a_bad_edit_is_refused_and_changes_nothing(desk):
    files = {"a.txt": b"aaa", "old.txt": b"caf\xe9 fee", "a.bin": bytes(range(256)), "a.pdf": b"%PDF- fee"}
    desk.put(files)
    for path, old, new, cause in [
        ("a.txt", "aa", "b", "more than once"),
        ("a.txt", "zz", "b", "not in the file"),
        ("a.txt", "", "b", "empty"),
        ("old.txt", "fee", "b", "not UTF-8"),
        ("a.bin", "A", "b", "binary"),
        ("a.pdf", "fee", "b", "cannot be written as text"),
        ("none", "a", "b", "no such file"),
    ]:
        assert cause in await desk.refusal("edit", path=path, oldText=old, newText=new)
    assert "not a folder" in await desk.refusal("write", path="a.txt/b", content="")
    assert {path.name: path.read_bytes() for path in desk.root.iterdir()} == files


async def test_parallel_edits_of_one_file_all_land(desk):
    desk.put({"a.txt": "".join(f"<{number}>" for number in range(20))})
    await asyncio.gather(*(desk.text("edit", path="a.txt", oldText=f"<{n}>", newText="x") for n in range(20)))
    assert (desk.root / "a.txt").read_text() == "x" * 20


@pytest.mark.parametrize("before", [None, "a\r\nb\r\n", "\ufeffa\n\fb", ""])
async def test_the_preview_is_a_diff_that_makes_the_same_change(desk, before):
    desk.mutate = "ask"
    path = desk.root / "a.txt"

    def reset():
        path.unlink(missing_ok=True)
        desk.put({} if before is None else {"a.txt": before})

    reset()
    await desk.text("write", path="a.txt", content="a\nc")
    written, (asked,) = path.read_bytes(), desk.asked
    reset()
    diff = await asked.tool.preview(asked.context, asked.arguments)
    subprocess.run([program("git"), "apply", "--whitespace=nowarn"], input=diff.encode(), cwd=desk.root, check=True)
    assert path.read_bytes() == written


async def test_nothing_writes_hydra_json_or_git(desk):
    desk.put({".git/HEAD": "x", "conf/heads.json": "x"})
    for name, target in {"hydra.json": "conf/heads.json", "repo": ".git", "dangling": "sub/hydra.json"}.items():
        (desk.root / name).symlink_to(target)
    paths = "hydra.json conf/heads.json a/HYDRA.JSON .git/HEAD a/.Git/hooks/x a/.git repo/HEAD repo/new dangling"
    for path in paths.split():
        assert "no tool writes" in await desk.refusal("write", path=path, content="y")
    await desk.text("write", path=".gitignore", content="y")
