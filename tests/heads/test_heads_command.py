import json


def listed(hydra, **env):
    process = hydra.run("heads", "list", "--json", **env)
    assert process.returncode == 0, process.err
    return {head["name"]: head for head in json.loads(process.out)}, process.err


def test_a_new_process_has_the_last_good_heads(hydra):
    path = hydra.home / "hydra.json"
    path.write_text('{"heads": {"ops": {"model": "a/b", "tools": ["read"]}}}')
    assert "a/b" in hydra.run("heads").out
    path.write_text('{"heads": {"ops": {"tools": 3}}}')
    heads, complaints = listed(hydra, HYDRA_MODEL="c/d")
    assert (heads["ops"]["model"], heads["ops"]["tools"], heads["ops"]["sources"]["tools"]) == ("a/b", ["read"], "user")
    assert heads["general"]["model"] == "c/d"
    assert complaints.count(f"{path}: heads.ops.tools") == 1


def test_trusting_a_project_brings_in_its_heads(hydra):
    heads = {"heads": {"scout": {"prompt": "Look.", "tools": ["bash"]}}}
    (hydra.project / "hydra.json").write_text(json.dumps(heads))
    before, complaints = listed(hydra)
    assert "scout" not in before and "heads trust" in complaints
    assert "scout: tools gains bash" in hydra.run("heads", "trust").out
    assert json.loads(hydra.run("heads", "export").out) == heads
