import subprocess

import pytest

from agents.documents.files import read_bytes
from agents.errors import Refusal
from tests.support.services import program
from tests.support.workspace import PRIVATE_KEY, put

NAMED = [
    *(".env", "app/.ENV.Local", ".envrc", "prod.env", "id_rsa", "ID_ED25519.bak", "tls/server.KEY", "privkey.pem"),
    *(".ssh/other", ".git-credentials", ".netrc", ".git/config", "lib/.GIT/modules/a/Config", "data/hydra/db"),
]
KEYS = {
    "notes.txt": f"Our key:\n{PRIVATE_KEY}",
    "account.json": PRIVATE_KEY.replace("\n", "\\n"),
    "wide.txt": PRIVATE_KEY.encode("utf-16"),
    "long.txt": "filler\n" * 200_000 + PRIVATE_KEY,
    "page.html": f"<p>Hello</p><!-- {PRIVATE_KEY} -->",
}
HARMLESS = [".env.example", "id_rsa.pub", "cert.pem", "environment.py", "config", "parser.py"]


@pytest.fixture
def secrets(desk):
    desk.home = desk.root / "data/hydra"
    desk.put(dict.fromkeys(NAMED, "MARKER") | KEYS)
    desk.put(dict.fromkeys(HARMLESS, 'HEADER = "-----BEGIN PRIVATE KEY-----"  # harmless\n'))
    put(desk.root.parent, {"outside.txt": "MARKER", "work2/a.txt": "MARKER"})
    links = {"out": "../outside.txt", "up": "..", "innocent": ".env", "store": "data/hydra", "fine": "config"}
    for name, target in links.items():
        (desk.root / name).symlink_to(target)
    outside = ["../outside.txt", "../work2/a.txt", "app/../../outside.txt", str(desk.root.parent / "outside.txt")]
    return [*NAMED, *KEYS, *outside, "out", "up/outside.txt", "innocent", "store/db"]


async def test_no_file_tool_shows_or_changes_a_secret(desk, secrets):
    for path in secrets:
        for name, arguments in {
            "read": {"raw": True},
            "grep": {"pattern": "MARKER", "raw": True},
            "write": {"content": "x"},
            "edit": {"oldText": "MARKER", "newText": "x"},
        }.items():
            assert "MARKER" not in await desk.refusal(name, path=path, **arguments)
    assert await desk.text("grep", pattern="MARKER", raw=True) == "No matches."
    assert set((await desk.text("find", pattern="*")).split()) == {*HARMLESS, *KEYS, "fine"}
    assert await desk.text("ls", path="data") == "The folder is empty."
    for path in [*HARMLESS, "fine"]:
        assert "harmless" in await desk.text("read", path=path)


@pytest.mark.parametrize("rank", ["MICRO", "PARENT"])
async def test_the_sandbox_hides_the_same_files(desk, secrets, sandbox, rank):
    desk.rank = rank
    command = f"cat {' '.join(secrets)} | tr -d '\\0' | tail -n 50; grep -rh MARKER .; cat {' '.join(HARMLESS)}"
    text = await desk.text("bash", command=command)
    assert "MARKER" not in text
    assert text.count("harmless") == len(HARMLESS)


async def test_moving_or_removing_a_folder_neither_reveals_nor_loses_its_secrets(desk, secrets, overlay):
    await desk.text("bash", command="mv data moved; mv .env plain; ln .env linked; rm -rf app tls")
    assert await desk.text("grep", pattern="MARKER", raw=True) == "No matches."
    assert {(desk.root / name).read_text() for name in NAMED} == {"MARKER"}


async def test_git_works_in_the_sandbox_until_its_history_holds_a_secret(desk, sandbox):
    def commit(files):
        desk.put(files)
        for words in ("init -q", "add -A", "-c user.name=a -c user.email=a@b.c commit -qm subject"):
            subprocess.run([program("git"), *words.split()], cwd=desk.root, check=True)

    commit({"a.txt": "committed"})
    assert await desk.text("bash", command="git show HEAD:a.txt; git status --short") == "committed"
    commit({".env": "MARKER"})
    (desk.root / ".env").unlink()
    commit({})
    text = await desk.text("bash", command="git show HEAD~:.env")
    assert "MARKER" not in text and "history is hidden" in text


async def test_of_hydras_own_data_only_an_upload_or_a_package_can_be_a_workspace(desk):
    put(desk.home, dict.fromkeys(["a", "bundles/a", "cache/documents/a", "bundles/1/a"], "text"))
    for root in ("", "bundles", "cache/documents"):
        desk.root = desk.home / root
        assert "off limits" in await desk.refusal("read", path="a")
    desk.root = desk.home / "bundles/1"
    assert await desk.text("read", path="a") == "text"


def test_a_link_swapped_in_after_the_check_is_not_followed(desk):
    put(desk.root.parent, {"work/docs/a": "", "other/a": "MARKER"})
    checked = desk.folder.locate("docs/a")
    (desk.root / "docs").rename(desk.root / "old")
    (desk.root / "docs").symlink_to("../other")
    with pytest.raises(Refusal, match="moved"):
        read_bytes(checked.real)
