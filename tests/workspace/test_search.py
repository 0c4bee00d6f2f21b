import asyncio
import subprocess

import pytest

from tests.support.services import program
from tests.support.workspace import quotable

TREE = ["a.md", "a.py", "app/[id].tsx", "src/b.py", "src/deep/c.py", "src/deep/d.md"]


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("", TREE),
        ("*.py", ["a.py"]),
        ("**/*.py", ["a.py", "src/b.py", "src/deep/c.py"]),
        ("./src/*", ["src/b.py"]),
        ("src/**/**/*.{md,py}", TREE[3:]),
        ("src/deep/", TREE[4:]),
        ("app/[id].tsx", ["app/[id].tsx"]),
        ("[a-c].??", ["a.md", "a.py"]),
    ],
)
def test_walk_takes_shell_globs(desk, glob, expected):
    desk.put(dict.fromkeys(TREE, ""))
    assert list(desk.folder.walk(glob=glob)) == expected


def test_walk_ignores_what_git_ignores(desk):
    names = "a.log keep.log build/x src/build/y src/a.log src/top top src/t.tmp t.tmp lib/a lib/keep/b out/k.txt"
    desk.put(dict.fromkeys(names.split(), ""))
    desk.put({".gitignore": "*.log\r\n!keep.log\nbuild/\n/top\nlib/*\n!lib/keep\nout\n!out/k.txt\n!\n[z-a]\n"})
    desk.put({"src/.gitignore": "!a.log\n*.tmp\n"})
    git = [program("git"), "-C", desk.root, "-c", "core.excludesFile="]
    subprocess.run([*git, "init", "-q"], check=True)
    listed = subprocess.check_output([*git, "ls-files", "--others", "--exclude-standard"], text=True)
    assert list(desk.folder.walk()) == listed.split()
    assert list(desk.folder.walk("src")) == ["src/.gitignore", "src/a.log", "src/top"]
    assert list(desk.folder.walk("build")) == ["build/x"]


async def test_ls_and_find(desk):
    desk.put(dict.fromkeys(TREE, ""))
    (desk.root / "src/loop").symlink_to(desk.root)
    assert await desk.text("ls") == "a.md\na.py\napp/\nsrc/"
    assert (await desk.text("ls", limit=1)).startswith("a.md\n[Only the first 1 ")
    assert await desk.text("find", pattern="*.py", path="src") == "src/b.py\nsrc/deep/c.py"
    assert await desk.text("find", pattern=f"{desk.root}/src/*.py") == "src/b.py"
    assert await desk.text("find", pattern="*.rs") == "No files match."
    assert "no file or folder" in await desk.refusal("find", pattern="*", path="none")
    assert "not a folder" in await desk.refusal("ls", path="a.md")


async def test_grep_shows_context_once_and_only_source_is_quotable(desk):
    desk.put({"a.txt": "one\nFee (a)\nfee (a)\nfour\nfive\n", "b.md": "fee (a)"})
    message = await desk.call("grep", pattern="FEE (a)", literal=True, ignoreCase=True, context=1, glob="*.txt")
    assert message.text == "a.txt-1- one\na.txt:2: Fee (a)\na.txt:3: fee (a)\na.txt-4- four"
    assert quotable(message) == [("one", 1, None), ("Fee (a)", 2, None), ("fee (a)", 3, None), ("four", 4, None)]
    assert "not a valid regular expression" in await desk.refusal("grep", pattern="(")


async def test_grep_finds_the_match_in_a_long_line_at_an_offset_that_read_takes(desk):
    desk.put({"a.js": "x" * 9000 + "needle" + "y" * 9000})
    message = await desk.call("grep", pattern="needle")
    ((shown, line, _),) = quotable(message)
    assert ("needle" in shown, len(shown), line) == (True, 500, 1)
    assert "needle" in await desk.text("read", path="a.js", offset=message.text.split(":")[1], limit=1)


async def test_searches_stop_at_their_limits_and_say_so(desk):
    desk.put({f"{number:03}.txt": "hit\n" for number in range(150)})
    assert "Stopped after 100 matches" in await desk.text("grep", pattern="hit")
    assert "Stopped" not in await desk.text("grep", pattern="hit", limit=150)
    desk.output_limit = 700
    for name, arguments in {"grep": {"pattern": "hit"}, "find": {"pattern": "*"}, "ls": {}}.items():
        text = await desk.text(name, **arguments)
        assert len(text) <= 700 and text.endswith("raise limit.]")


async def test_a_pathological_pattern_is_stopped_while_other_calls_go_on(desk):
    desk.put({"a.txt": "a" * 60 + "!"})
    wild = asyncio.create_task(desk.refusal("grep", pattern="(a+)+$"))
    await asyncio.sleep(0.05)
    assert "a!" in await desk.text("read", path="a.txt")
    assert not wild.done()
    assert "simpler pattern" in await wild
    assert "a!" in await desk.text("grep", pattern="!")
