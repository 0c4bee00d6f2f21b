import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.documents.files import CLOCK_TICK_NS
from agents.heads import parser
from agents.heads.resolver import head_problems, resolve_head, resolve_heads
from agents.sources.models import DataSource


def test_the_published_file_form_loads(head_files, tmp_path):
    head_files.write(head_files.home / "heads/developer.md", "Write code.\n")
    head_files.write(tmp_path / "agent/SYSTEM.md", "Be local.")
    tools = ["read", "bash", "edit", "write", "grep", "find", "ls"]
    developer = {"promptFile": "heads/developer.md", "model": "anthropic/claude-sonnet-4", "tools": tools}
    head_files.user({"developer": developer, "my-local-agent": {"dir": str(tmp_path / "agent")}})
    head, local = resolve_head("developer"), resolve_head("my-local-agent")
    assert (head.prompt, head.model, head.tools) == ("Write code.", "anthropic/claude-sonnet-4", tuple(tools))
    assert (local.prompt, local.dir, local.tools) == (
        "Be local.",
        str(tmp_path / "agent"),
        ("read", "ls", "find", "grep"),
    )
    assert head_problems() == []


@pytest.mark.parametrize("tick", [0, CLOCK_TICK_NS])
def test_edits_to_a_file_or_its_prompt_apply_at_once(head_files, monkeypatch, tick):
    monkeypatch.setattr("agents.documents.files.CLOCK_TICK_NS", tick)
    path = head_files.user({"ops": {"promptFile": "p.md"}})
    assert "p.md" in head_problems()[0]
    for text in ("First.", "And then."):
        head_files.write(head_files.home / "p.md", text)
        assert (resolve_head("ops").prompt, head_problems()) == (text, [])
    head_files.user({"ops": {"prompt": "Written inline."}})
    assert resolve_head("ops").prompt == "Written inline."
    path.unlink()
    assert resolve_head("ops").sources["prompt"] == "default"


def test_an_unchanged_file_is_not_read_again(head_files, monkeypatch):
    monkeypatch.setattr("agents.documents.files.CLOCK_TICK_NS", 0)
    head_files.user({"ops": {"model": "a/b"}})
    resolve_heads()
    monkeypatch.delattr(parser.Parser, "parse")
    assert resolve_head("ops").model == "a/b"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_load(head_files, encoding):
    head_files.write(head_files.home / "p.md", "Café.\r\nTea.\r\n".encode("utf-8-sig"))
    head_files.user('{\r\n"heads": {"ops": {"promptFile": "p.md"}}\r\n}\r\n'.encode(encoding))
    assert (resolve_head("ops").prompt, head_problems()) == ("Café.\nTea.", [])


@pytest.mark.parametrize("content", ["", " \r\n", "\ufeff", "{}"])
def test_an_empty_file_changes_nothing(head_files, content):
    before = resolve_heads()
    head_files.user(content)
    assert (resolve_heads(), head_problems()) == (before, [])


WRONG = [
    ("", "The file is empty"),
    ('{"heads": {},\n}', "trailing comma"),
    ('{"heads": {"ops": {"tools": ["read",]}}}', "trailing comma"),
    ('```json\n{"heads": {}}\n```', "line 1, column 1: JSON has no Markdown fences"),
    ('{\n  // mine\n  "heads": {}}', "line 2, column 3: JSON has no comments"),
    ("{'heads': {}}", "double quotes"),
    ('{"heads": {"ops": {', "not valid JSON"),
    ('{"heads": {"ops": {}, "ops": {}}}', '"ops" appears twice'),
    ('{"ops": {}}', 'Put heads under "heads"'),
    ("[]", "Write an object"),
    ("[" * 100_000, "nests too deeply"),
    (" " * 2_000_001, "too large"),
    (b'{"heads": {"caf\xe9": {}}}', "Save it as UTF-8"),
    ({"../x": {}}, "Rename"),
    ({"ops": None}, "heads.ops: Write an object"),
    ({"ops": {"prompt_file": "x"}}, 'heads.ops: There is no key "prompt_file". Did you mean "promptFile"?'),
    ({"ops": {"tools": "read"}}, "heads.ops.tools: Write a list"),
    ({"ops": {"model": "gpt-4o"}}, "heads.ops.model: Write provider/model"),
    ({"ops": {"maxSteps": 29}}, "heads.ops.maxSteps: Write a whole number from 30"),
    ({"ops": {"microSteps": True}}, "heads.ops.microSteps"),
    ({"ops": {"temperature": float("nan")}}, "heads.ops.temperature"),
    ({"ops": {"authority": {"mutate": "yes"}}}, 'heads.ops.authority.mutate: Write "automatic"'),
    ({"ops": {"authority": {"mutat": "ask"}}}, 'Did you mean "mutate"?'),
    ({"ops": {"prompt": "a\0b"}}, "heads.ops.prompt: Write plain text"),
    ({"ops": {"prompt": "\ud800"}}, "heads.ops.prompt: Write plain text"),
    ({"ops": {"prompt": "a", "promptFile": "b"}}, "Keep one"),
    ({"ops": {"promptFile": "gone.md"}}, "heads.ops.promptFile: Cannot read"),
    ({"ops": {"promptFile": "."}}, "not an ordinary file"),
    ({"ops": {"dir": "."}}, "SYSTEM.md"),
]


@pytest.mark.parametrize(("content", "message"), WRONG, ids=[message for _, message in WRONG])
def test_a_wrong_file_says_how_and_its_last_good_heads_keep_working(head_files, content, message):
    path = head_files.user({"scout": {"prompt": "Look.", "tools": ["ls"]}})
    before = resolve_heads()
    head_files.user(content)
    [problem] = head_problems()
    assert problem.startswith(f"{path}: ") and message in problem
    assert resolve_heads() == before


def test_a_pipe_is_refused_rather_than_waited_on(head_files):
    os.mkfifo(head_files.home / "hydra.json")
    assert "not an ordinary file" in head_problems()[0]


def test_a_wrong_file_does_not_touch_the_others(head_files):
    head_files.package("a", "{")
    head_files.package("b", {"scout": {"prompt": "Look."}})
    assert resolve_head("scout").sources["prompt"] == "heads.d"
    assert "the file is ignored" in head_problems()[0]


def test_a_removed_file_does_not_return_as_the_last_good_one(head_files):
    path = head_files.user({"scout": {"prompt": "Look."}})
    assert "scout" in resolve_heads()
    path.unlink()
    assert "scout" not in resolve_heads()
    head_files.user("{")
    assert "scout" not in resolve_heads()


def test_a_misspelt_data_source_is_reported(head_files):
    DataSource.objects.create(name="sales")
    head_files.user({"ops": {"dataSources": ["sale"]}, "researcher": {"dataSources": ["sales"]}})
    (problem,) = head_problems()
    assert 'heads.ops.dataSources: Nothing is named sale. Did you mean "sales"?' in problem


def test_misspelt_names_are_reported(head_files):
    head_files.user({"ops": {"tools": ["read", "gerp"], "peers": ["writter"]}, "develper": {"model": "a/b"}})
    tool, peer, head = head_problems()
    assert 'heads.ops.tools: Nothing is named gerp. Did you mean "grep"?' in tool
    assert 'Did you mean "writer"?' in peer
    assert "heads.develper: This head has no prompt" in head


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_characters="/.~"))
keys = st.sampled_from([*parser.HEAD_KEYS, *parser.LEVELS])
anything = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3))


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(entry=st.dictionaries(keys, anything, max_size=2))
def test_any_entry_either_applies_or_is_reported(head_files, entry):
    marker = str(hash(json.dumps(entry)))
    head_files.user({"writer": {"description": marker}, "ops": entry})
    assert resolve_head("writer").description == marker or "heads.ops" in head_problems()[0]
