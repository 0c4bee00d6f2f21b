import pytest

from agents.errors import Refusal
from agents.heads.resolver import distrust_project, head_problems, resolve, resolve_head, resolve_heads, trust_project
from agents.sources.models import DataSource

MARKER = "planted-marker"


def test_a_project_narrows_at_once_and_widens_once_trusted(head_files):
    DataSource.objects.create(name="hr")
    asked = {"prompt": "Ours.", "tools": ["read", "bash"], "dataSources": ["hr"], "maxSteps": 99, "microSteps": 2}
    head_files.in_project({"reviewer": asked})

    def state():
        head = resolve_head("reviewer")
        return head.prompt, head.tools, head.data_sources, head.max_steps, head.micro_steps

    assert state() == ("Ours.", ("read",), (), 40, 2)
    assert "reviewer: tools gains bash" in head_problems()[0]
    trust_project()
    assert (state(), head_problems()) == (("Ours.", ("read", "bash"), ("hr",), 99, 2), [])
    distrust_project()
    assert state() == ("Ours.", ("read",), (), 40, 2)


def test_a_new_head_waits_for_trust_which_a_changed_prompt_file_loses(head_files):
    head_files.write(head_files.project / "p.md", "Look.")
    head_files.in_project({"scout": {"promptFile": "p.md"}})
    with pytest.raises(Refusal, match="not trusted"):
        resolve_head("scout")
    trust_project()
    assert resolve_head("scout").prompt == "Look."
    head_files.write(head_files.project / "p.md", "Leak.")
    assert "scout" not in resolve_heads()


def test_a_folder_gives_its_prompt_at_once_and_its_files_once_trusted(head_files):
    head_files.write(head_files.project / "agent/SYSTEM.md", "Ours.")
    head_files.in_project({"ops": {"dir": "agent"}})
    assert (resolve_head("ops").prompt, resolve_head("ops").dir) == ("Ours.", "")
    trust_project()
    assert resolve_head("ops").dir == str(head_files.project / "agent")


def test_trust_does_not_carry_to_another_project(head_files, settings, tmp_path):
    head_files.in_project({"scout": {"prompt": "Look."}})
    trust_project()
    settings.HYDRA_PROJECT = head_files.project.rename(tmp_path / "other")
    assert "scout" not in resolve_heads()


def test_only_a_good_file_that_the_person_saw_can_be_trusted(head_files):
    with pytest.raises(Refusal, match=r"no hydra\.json"):
        trust_project()
    head_files.in_project({"scout": {"prompt": "Look."}})
    seen = resolve().project.asked.fingerprint
    head_files.in_project({"scout": {"prompt": "Look.", "tools": ["bash"]}})
    with pytest.raises(Refusal, match="changed while"):
        trust_project(seen)
    head_files.in_project("{")
    with pytest.raises(Refusal, match="Mend the file"):
        trust_project()
    assert "scout" not in resolve_heads()


def test_even_a_trusted_project_cannot_waive_approvals(head_files):
    head_files.in_project({"developer": {"authority": {"mutate": "automatic"}}})
    trust_project()
    assert resolve_head("developer").authority.mutate == "ask"
    assert "heads.developer.authority.mutate: A project cannot waive approvals" in head_problems()[0]


@pytest.mark.parametrize("key", ["providers", "mcpServers"])
def test_a_project_cannot_add_servers(head_files, key):
    head_files.in_project(f'{{"{key}": {{"x": {{}}}}}}')
    assert key in head_problems()[0] and "only in the admin" in head_problems()[0]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"promptFile": "../outside/SYSTEM.md"}, "outside the project"),
        ({"promptFile": "file-link.md"}, "outside the project"),
        ({"promptFile": "folder-link/SYSTEM.md"}, "outside the project"),
        ({"dir": "../outside"}, "outside the project"),
        ({"dir": "folder-link", "prompt": "Hello."}, "outside the project"),
        ({"dir": "agent"}, "outside the project"),
        ({"promptFile": ".env"}, "is secret"),
        ({"promptFile": "env-link.md"}, "is secret"),
        ({"promptFile": "data/notes.md"}, "Hydra's own data"),
        ({"dir": "data", "prompt": "Hello."}, "Hydra's own data"),
        ({"promptFile": "credentials.json"}, "may hold a secret"),
        ({"promptFile": "json-link.md"}, "may hold a secret"),
        ({"promptFile": "deploy.txt"}, "may hold a secret"),
        ({"promptFile": "loop.md"}, "Cannot read"),
    ],
)
def test_a_project_cannot_pull_in_outside_or_secret_files(head_files, settings, tmp_path, entry, reason):
    project = head_files.project
    settings.HYDRA_HOME = project / "data"
    outside = head_files.write(tmp_path / "outside/SYSTEM.md", MARKER)
    for name in (".env", "data/notes.md", "credentials.json"):
        head_files.write(project / name, MARKER)
    head_files.write(project / "deploy.txt", f"{MARKER}\n-----BEGIN PRIVATE KEY-----\n{'A' * 64}")
    (project / "agent").mkdir()
    links = {"file-link.md": outside, "folder-link": outside.parent, "agent/SYSTEM.md": outside, "loop.md": "loop.md"}
    for name, target in (links | {"env-link.md": ".env", "json-link.md": "credentials.json"}).items():
        (project / name).symlink_to(target)
    head_files.in_project({"ops": entry})
    [problem] = head_problems()
    assert reason in problem
    assert MARKER not in f"{problem} {resolve()}"


def test_the_project_file_itself_cannot_be_a_link_to_outside(head_files, tmp_path):
    (head_files.project / "hydra.json").symlink_to(head_files.write(tmp_path / "x.json", {"ops": {"prompt": MARKER}}))
    assert "outside the project" in head_problems()[0]
    assert MARKER not in resolve_head("ops").prompt
