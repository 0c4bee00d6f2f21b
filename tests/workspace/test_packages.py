import pytest

from tests.support.workspace import put

PACKAGE = {"README.md": "package", "scripts/run.sh": "echo package", "sops/a.md": "package", ".env": "MARKER"}


@pytest.fixture(params=["with a workspace", "without"])
def packaged(desk, request):
    desk.package = desk.home / "packages/sentinel"
    put(desk.package, PACKAGE)
    desk.put({"README.md": "workspace", "scripts/run.sh": "echo workspace", "scripts/own.sh": "own"})
    if request.param == "without":
        desk.root = None
    return desk


def files_of(package):
    return {str(path.relative_to(package)): path.read_text() for path in package.rglob("*") if path.is_file()}


async def test_the_file_tools_see_the_package_and_write_only_its_local_folder(packaged):
    assert await packaged.text("read", path="scripts/run.sh") == "echo package"
    assert await packaged.text("read", path="README.md") == ("workspace" if packaged.root else "package")
    assert await packaged.text("ls") == "README.md\nscripts/\nsops/"
    assert await packaged.text("grep", pattern="echo") == "scripts/run.sh:1: echo package"
    assert "read-only" in await packaged.refusal("write", path="sops/a.md", content="x")
    await packaged.text("write", path="local/environment.yaml", content="x")
    assert files_of(packaged.package) == PACKAGE | {"local/environment.yaml": "x"}
    if packaged.root:
        assert list(packaged.folder.walk(glob="**/*.md")) == ["README.md"]


@pytest.mark.parametrize("mutate", ["automatic", "prohibited"])
async def test_the_sandbox_shows_the_same_view(packaged, any_bubblewrap, mutate):
    packaged.mutate = mutate
    text = await packaged.text("bash", command="bash scripts/run.sh; cat README.md; printf x > local/state")
    assert text == "package\n" + ("workspace" if packaged.root else "package")
    command = f"cat .env {packaged.package}/.env; echo x | tee sops/a.md scripts/run.sh local/hydra.json scripts/new"
    assert "MARKER" not in await packaged.text("bash", command=command)
    assert files_of(packaged.package) == PACKAGE | {"local/state": "x"}
    if packaged.root:
        assert (packaged.root / "scripts/new").exists() == (mutate == "automatic")
        assert {path.name for path in packaged.root.iterdir()} == {"README.md", "scripts"}


async def test_a_micro_agent_can_neither_write_local_nor_leave_the_sandbox(packaged, overlay):
    packaged.rank = "MICRO"
    put(packaged.package, {"local/state": "1"})
    assert "Read-only" in await packaged.text("bash", command="cd local && echo 2 > state")
    assert "cannot run commands outside" in await packaged.refusal("bash", command="true", host=True)


@pytest.mark.parametrize("mutate", ["automatic", "prohibited"])
async def test_a_host_command_always_asks_an_admin_and_gets_no_secrets(packaged, monkeypatch, mutate):
    monkeypatch.setenv("HYDRA_SECRET_KEY", "MARKER")
    packaged.mutate = mutate
    put(packaged.home.parent, {"host.txt": "seen"})
    text = await packaged.text(
        "bash", command=f"bash scripts/run.sh; env; cat {packaged.home.parent}/host.txt", host=True
    )
    assert text.startswith("package") and text.endswith("seen") and "MARKER" not in text
    (asked,) = packaged.asked
    assert asked.always_asks and asked.tool.admin_only(asked.context, asked.arguments)
    assert "OUTSIDE the sandbox" in await asked.tool.preview(asked.context, asked.arguments)


async def test_only_a_package_may_ask_for_the_host(desk):
    assert "cannot run commands outside" in await desk.refusal("bash", command="true", host=True)
    assert not desk.asked


async def test_a_local_folder_that_is_a_link_leads_nowhere(packaged, sandbox, tmp_path):
    put(tmp_path, {"outside/a": "MARKER"})
    (packaged.package / "local").symlink_to(tmp_path / "outside")
    assert "MARKER" not in await packaged.text("bash", command="cat local/a; touch local/b")
    assert "outside the workspace" in await packaged.refusal("write", path="local/b", content="")
    assert files_of(tmp_path / "outside") == {"a": "MARKER"}


async def test_a_heads_folder_inside_the_workspace_is_read_only_but_for_local(desk, overlay):
    desk.package = desk.root / "heads/own"
    put(desk.package, PACKAGE)
    text = await desk.text("bash", command="touch new heads/own/new; printf x > heads/own/local/state")
    assert f"the package's files are in {desk.package}" in text
    assert (desk.root / "new").exists() and files_of(desk.package) == PACKAGE | {"local/state": "x"}


async def test_a_head_whose_folder_is_the_workspace_can_write_it(desk):
    desk.package = desk.root
    await desk.text("write", path="a.txt", content="x")
    assert files_of(desk.root) == {"a.txt": "x"}
