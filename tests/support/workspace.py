"""A workspace on disk, and an agent that calls the file tools through the real tool layer."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest

FILE_TOOLS = ("read", "ls", "find", "grep", "write", "edit", "bash", "propose_change")
# Shaped like a key, and assembled here so that this file holds none.
PRIVATE_KEY = "-----BEGIN {0} KEY-----\n{1}\n-----END {0} KEY-----\n".format("RSA PRIVATE", "MARKER" + "Ab1+" * 15)


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@dataclass
class Desk:
    """Approves whatever asks, and keeps it in `asked`."""

    root: Path | None
    home: Path
    package: Path | None = None
    rank: str = "PARENT"
    tools: tuple[str, ...] = FILE_TOOLS
    mutate: str = "automatic"
    output_limit: int = 50_000
    asked: list = field(default_factory=list)

    def put(self, files):
        put(self.root, files)

    @property
    def folder(self):
        from agents.workspace.folder import Folder

        return Folder(self.root, home=self.home, mounts=[self.package] if self.package else [])

    @property
    def context(self):
        from agents.heads.head import Authority, Head
        from agents.tools.tool import Context, Rank

        head = Head("test", tools=self.tools, authority=Authority(mutate=self.mutate), dir=str(self.package or ""))
        folder = self.folder
        return Context(head, Rank[self.rank], {type(folder): folder}, output_limit=self.output_limit)

    @property
    def toolbox(self):
        from agents.tools.catalog import TOOLS
        from agents.tools.toolbox import Toolbox

        async def approve(invocation):
            self.asked.append(invocation)

        return Toolbox([TOOLS[name] for name in self.tools], self.context, approve)

    async def call(self, name, **arguments):
        from agents.errors import Refusal
        from agents.steps import ToolCall
        from agents.tools.toolbox import failure, perform

        call = ToolCall("1", name, json.dumps(arguments))
        try:
            return await perform(call, await self.toolbox.authorize(call, self.context))
        except Refusal as refusal:
            return failure(call, str(refusal))

    async def text(self, name, **arguments):
        message = await self.call(name, **arguments)
        assert not message.is_error, message.text
        return message.text

    async def refusal(self, name, **arguments):
        message = await self.call(name, **arguments)
        assert message.is_error, message.text
        return message.text


def quotable(message):
    return [(message.text[passage.start : passage.end], passage.line, passage.page) for passage in message.passages]


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "work").mkdir()
    return Desk(tmp_path / "work", tmp_path / "home")


@pytest.fixture
def sandbox():
    from agents.workspace.shell import bubblewrap

    if not bubblewrap.is_available():
        pytest.skip("needs a working bwrap")


@pytest.fixture
def overlay(sandbox, tmp_path_factory):
    from agents.workspace.shell import bubblewrap

    if not bubblewrap.can_overlay(str(tmp_path_factory.mktemp("lower")), tmp_path_factory.mktemp("scratch")):
        pytest.skip("needs overlays in user namespaces: Linux 5.11, and a temporary folder that is not on one")


@pytest.fixture(params=["as installed", "older than 0.11"])
def any_bubblewrap(request, monkeypatch):
    if request.param != "as installed":
        monkeypatch.setattr("agents.workspace.shell.bubblewrap._knows_overlays", lambda: False)
    request.getfixturevalue("overlay")
