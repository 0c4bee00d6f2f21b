import io
from dataclasses import replace
from datetime import timedelta

import pytest
from django import forms

from agents.bundles import cleanup
from agents.bundles.store import bundle_files, bundle_folder
from agents.errors import Refusal
from agents.models import Workspace
from swarms.inputs import options, uploads
from swarms.inputs.preview import preview
from swarms.inputs.request import LaunchRequest
from swarms.inputs.service import start
from swarms.models import Mission

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def priced_model(monkeypatch):
    """Nothing here calls it."""
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setenv("HYDRA_MODEL", "openai/gpt-4o-mini")


@pytest.fixture
def ada(django_user_model):
    return django_user_model.objects.create(username="ada")


def upload(owner, files, **more):
    return uploads.store_upload(owner, [(name, io.BytesIO(text.encode())) for name, text in files.items()], **more)


def mapping(**choices):
    return LaunchRequest(goal="Look.", mode="map", **choices)


def test_the_preview_accounts_for_every_uploaded_file(ada):
    files = {"a.txt": "A", "bad.pdf": "no", "b.log": "B", "b.md": "B", "old.env": "K=1", ".gitignore": "*.log"}
    shown = preview(mapping(owner=ada, upload=upload(ada, files), glob="*.{txt,pdf,log,env}"))
    assert [(target.name, target.size) for target in shown.found.targets] == [("a.txt", 1), ("bad.pdf", 2)]
    assert dict(shown.found.skipped) == {
        "b.log": "listed in .gitignore",
        "old.env": "may hold a secret",
        "b.md": "does not match the pattern",
        ".gitignore": "does not match the pattern",
    }
    assert [entry.what for entry in shown.unreadable] == ["bad.pdf"]
    assert (shown.problem, shown.warnings) == ("", [])
    assert not Mission.objects.exists()


def test_the_preview_lists_what_gitignore_kept_out_of_a_folder(tmp_path):
    (tmp_path / "build").mkdir()
    for name in ("a.txt", "old.txt", "old.md", "build/b.txt"):
        (tmp_path / name).write_text("A")
    (tmp_path / ".gitignore").write_text("old.*\nbuild/")
    found = preview(mapping(folder=tmp_path, glob="**/*.txt")).found
    assert [target.name for target in found.targets] == ["a.txt"]
    assert found.skipped == [("build/", "listed in .gitignore"), ("old.txt", "listed in .gitignore")]


def test_the_preview_says_what_the_head_cannot_reach(tmp_path):
    assert "fetch_url" in preview(mapping(head="reviewer", targets=["https://a.example"])).warnings[0]
    assert "only each row" in preview(mapping(head="reviewer", targets=["Acme"])).warnings[0]
    assert "has none to read" in preview(mapping(targets=["a.pdf"])).warnings[0]
    assert preview(mapping(targets=["a.pdf"], folder=tmp_path)).unreadable[0].why == "No such file or directory."


def test_the_estimate_grows_with_the_work_and_warns_past_the_budget(tmp_path):
    one, many = (preview(mapping(targets=["Acme"] * count, folder=tmp_path, budget_usd=0.1)) for count in (1, 1000))
    assert many.estimate.cost_usd == pytest.approx(1000 * one.estimate.cost_usd)
    assert not one.warnings
    assert "budget of $0.1" in many.warnings[0]


def test_the_targets_show_while_something_else_is_wrong():
    shown = preview(mapping(targets=["Acme"], fields=["price:money"]))
    assert len(shown.found.targets) == 1
    assert "unknown type" in shown.problem


def test_two_missions_on_one_upload_have_their_own_folders(ada):
    request = mapping(owner=ada, upload=upload(ada, {"a.txt": "A"}), glob="**")
    (bundle_folder(start(request).bundle) / "a.txt").write_text("changed")
    assert (bundle_folder(start(request).bundle) / "a.txt").read_text() == "A"


def test_nobody_uses_what_is_not_theirs(ada, admin_user, tmp_path):
    theirs = upload(admin_user, {"a.txt": "A"})
    workspace = Workspace.objects.create(name="legal", path=tmp_path)
    for choices in ({"upload": theirs, "glob": "**"}, {"list_upload": theirs}, {"workspace": "legal", "glob": "**"}):
        assert not preview(mapping(owner=ada, **choices)).found.targets
        with pytest.raises(Refusal, match=r"not yours|no workspace"):
            start(mapping(owner=ada, **choices))
    with pytest.raises(Refusal, match="not yours"):
        upload(ada, {}, beside=[theirs])
    workspace.users.add(ada)
    assert start(mapping(owner=ada, workspace="legal", targets=["a"])).workspace == workspace


def test_files_are_added_to_an_upload_and_taken_out(ada):
    first = upload(ada, {"a.txt": "A", "old/b.txt": "B", "c.txt": "C"})
    second = upload(ada, {"a.txt": "A", "c.txt": "another"}, beside=[first], without="old")
    assert [file.path for file in bundle_files(second)] == ["a.txt", "c.txt", "c (2).txt"]


def test_a_mission_keeps_its_files_after_the_upload_has_expired(ada, monkeypatch):
    request = mapping(owner=ada, upload=upload(ada, {"a.txt": "A"}), glob="**", idempotency_key="once")
    mission = start(request)
    monkeypatch.setattr(uploads, "KEPT_FOR", timedelta(0))
    monkeypatch.setattr(cleanup, "GRACE", timedelta(0))
    assert cleanup.remove_unused_bundles() == 1
    assert (bundle_folder(mission.bundle) / "a.txt").read_text() == "A"
    assert start(request) == mission
    with pytest.raises(Refusal, match="expired"):
        start(replace(request, idempotency_key=""))


class Depth(options.LaunchOption):
    name = "digging"
    depth = forms.IntegerField(required=False, max_value=3)


def test_a_registered_option_reaches_the_mission_and_its_page(monkeypatch, admin_client):
    monkeypatch.setattr(options, "OPTIONS", [Depth])
    mission = start(mapping(targets=["a"], quorum=1, options={"depth": "2"}))
    assert mission.options == {"digging": {"depth": 2}, "quorum": 1}
    assert 'name="depth" value="2"' in admin_client.get("/launch/", {"like": mission.pk}).text
    for wrong, cause in (({"depth": "9"}, "Depth: "), ({"width": "1"}, "no launch option")):
        with pytest.raises(Refusal, match=cause):
            start(mapping(targets=["a"], options=wrong))


def test_a_pattern_drops_no_file_in_silence(tmp_path):
    (folder := tmp_path / "work").mkdir()
    for name in ("a.txt", "SCAN.TXT", "b.md", "../outside.txt", "caf\udce9.txt"):
        (folder / name).write_text("A")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "broken.txt").symlink_to(folder / "gone")
    found = preview(mapping(folder=folder, glob="*.txt")).found
    assert [target.name for target in found.targets] == ["SCAN.TXT", "a.txt"]
    assert [entry.what for entry in found.skipped] == ["broken.txt", "caf\ufffd.txt", "link.txt"]


def test_a_file_in_a_side_column_is_sized_and_checked_like_a_target(tmp_path):
    (tmp_path / "Docs").mkdir()
    (tmp_path / "Docs/a.txt").write_text("A" * 400_000)
    sheet = "company\tcontract\nAcme\tDocs/a.txt\nGlobex\t./Docs/a.txt\nInitech\tgone.txt"
    shown = preview(mapping(folder=tmp_path, pasted=sheet))
    assert [target.size for target in shown.found.targets] == [400_000, 400_000, 0]
    assert [entry.what for entry in shown.unreadable] == ["gone.txt"]
    assert shown.found.workload.agents == 5 + 5 + 1
    assert "has none to read" in preview(mapping(pasted=sheet)).warnings[0]


@pytest.mark.parametrize(
    ("glob", "mend"),
    [("docs", "write docs/**"), ("*.txt", "**/*.pdf looks in all"), ("data/*", "data/ was skipped: listed in .git")],
)
def test_a_pattern_that_matches_nothing_says_why(tmp_path, glob, mend):
    for name in ("docs", "data"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text("A")
    (tmp_path / ".gitignore").write_text("data/")
    problem = preview(mapping(folder=tmp_path, glob=glob)).problem
    assert mend in problem and str(tmp_path) in problem
