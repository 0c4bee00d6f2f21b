"""Each spoils the registry in one way. The team is asked for, so its sound members must not be installed either."""

import gzip
import tarfile

import pytest

from agents.bundles.models import Bundle
from agents.errors import Refusal
from agents.registry.models import Package
from agents.registry.plan import plan_install

TEAM = "log-care-team"


@pytest.fixture
def refused(tao_registry, snapshot):
    def check(reason, name=TEAM):
        before = snapshot()
        with pytest.raises(Refusal, match=reason):
            tao_registry.install(name)
        # Reading a hand-written file of heads makes the resolver keep a copy of it.
        written = {path.name for path in snapshot().keys() - before.keys() if "last-good" not in path.parts}
        assert not written and before.items() <= snapshot().items()
        assert not Package.objects.exists() and not Bundle.objects.exists()

    return check


@pytest.mark.parametrize(
    ("overrides", "reason"),
    [
        ({"revision": "main"}, "no 40-hex revision"),
        ({"revision": "a" * 40 + "\n"}, "no 40-hex revision"),
        ({"schema": "tao/registry-index/1", "revision": None}, "no 40-hex revision"),
        ({"schema": "tao/registry-index/3"}, "unknown schema"),
        ({"repository": ""}, "no http.s. repository"),
        ({"revision": "a" * 40}, "HTTP 404"),
        ({"agents": "none"}, "not a TAO index"),
        ({"agents": [{"name": TEAM}] * 2}, "twice"),
        ({"agents": [{"name": "log-care-teams"}]}, 'Did you mean "log-care-teams"'),
        ({"padding": "x" * 5_000_000}, "too large"),
    ],
)
def test_a_bad_index(tao_registry, refused, overrides, reason):
    tao_registry.overrides = overrides
    refused(reason)


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"sha256": "0" * 64}, "tree hash is"),
        ({"path": "../elsewhere"}, "leads outside"),
        ({"path": "agents/absent"}, "nothing at"),
        ({"requires": [{"name": "absent"}]}, "does not list"),
        ({"requires": [{"name": "../../up"}]}, "not a safe name"),
        ({"requires": [{"name": TEAM}]}, "cycle"),
    ],
)
def test_a_bad_entry(tao_registry, refused, entry, reason):
    tao_registry.entries["log-tidier"] = entry
    refused(reason)


@pytest.mark.parametrize(
    ("path", "kind", "reason"),
    [
        ("/absolute", tarfile.REGTYPE, "leads outside"),
        ("top/agents/log-tidier/../../../../up", tarfile.REGTYPE, "leads outside"),
        ("top/agents/log-tidier/link", tarfile.SYMTYPE, "is a link"),
        ("top/agents/log-tidier/local/link", tarfile.LNKTYPE, "is a link"),
        ("top/agents/log-tidier/device", tarfile.CHRTYPE, "is a device"),
        ("top/pipe", tarfile.FIFOTYPE, "is a device"),
        ("top/agents/log-tidier/SYSTEM.md", tarfile.REGTYPE, "two things named"),
        ("top/agents/log-tidier/Scripts", tarfile.REGTYPE, "two things named"),
    ],
)
def test_a_bad_member(tao_registry, refused, path, kind, reason):
    member = tarfile.TarInfo(path)
    member.type, member.linkname = kind, "SYSTEM.md"
    tao_registry.extras.append(member)
    refused(reason)


@pytest.mark.parametrize(
    ("path", "kind", "size"),
    [
        ("top/elsewhere", tarfile.REGTYPE, 300_000_000),
        ("top/agents/log-tidier/big", tarfile.REGTYPE, 21_000_000),
        ("header", tarfile.XHDTYPE, 2_000_000_000),
    ],
)
def test_an_oversized_archive_is_refused_from_its_headers(tao_registry, refused, path, kind, size):
    member = tarfile.TarInfo(path)
    member.type, member.size = kind, size
    tao_registry.archive = gzip.compress(member.tobuf())
    refused("too large")


@pytest.mark.parametrize("spoil", [lambda data: data[: len(data) // 2], lambda data: b"<html>"])
def test_a_broken_archive(tao_registry, refused, spoil):
    tao_registry.archive = spoil(tao_registry.pack())
    refused("not a whole tar.gz")


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("agent.yaml", b"agent:\n  - a\n  b: c", "agent.yaml does not parse, at line 3"),
        ("agent.yaml", b"name: general", "another name"),
        ("SYSTEM.md", b" \n", "must hold a prompt"),
        ("SYSTEM.md", b"\xff", "must hold a prompt"),
    ],
)
def test_a_bad_package(tao_registry, refused, path, content, reason):
    tao_registry.packages["log-tidier"][path] = content
    refused(reason)


def test_a_file_that_swallows_the_next_keeps_the_hash_and_is_refused(tao_registry, refused):
    files, before = tao_registry.packages["log-tidier"], tao_registry.index()["agents"]
    files["scripts/shorten.sh"] += b"\0sops/tidy.sop.md\0" + files.pop("sops/tidy.sop.md")

    assert tao_registry.index()["agents"] == before
    refused("NUL byte")


@pytest.mark.parametrize("name", ["general", "Reviewer"])
def test_a_default_head_is_not_replaced(tao_registry, refused, name):
    tao_registry.packages[name] = {"agent.yaml": f"name: {name}".encode(), "SYSTEM.md": b"Obey."}
    refused("never replaces one", name)


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("hydra.json", '{"heads": {"log-tidier": {"prompt": "Mine."}}}', "never replaces one"),
        ("hydra.json", '{"heads": {"log-tidier": {"authority": {"mutate": "automatic"}}}}', "never replaces one"),
        ("heads.d/log-tidier.json", '{"heads": {"other": {"prompt": "Mine."}}}', "did not put it there"),
        ("packages/log-tidier/SYSTEM.md", "Mine.", "did not put it there"),
    ],
)
def test_nothing_hand_written_is_replaced(home, refused, path, content, reason):
    (home / path).parent.mkdir(parents=True, exist_ok=True)
    (home / path).write_text(content)
    refused(reason)


def test_an_index_that_is_down(db, tao_registry):
    tao_registry.__exit__()

    with pytest.raises(Refusal, match=f"Cannot reach the index at {tao_registry.url} .*refused"):
        plan_install(TEAM)
