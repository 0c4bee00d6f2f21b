"""A TAO registry on loopback, with the packages in tests/registry/packages.

    tao_registry.install("log-care-team")                      # with log-reader (read-only) and log-tidier (may ask)
    tao_registry.packages["log-reader"]["SYSTEM.md"] = b"New"  # the index and the archive follow at once
    tao_registry.url                                           # it stands in for the public index

To spoil it: `overrides` (keys of the index), `entries[name]` (keys of an entry), `extras` (TarInfos) and `archive`.
"""

import hashlib
import io
import json
import tarfile
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

PACKAGES = Path(__file__).parents[1] / "registry" / "packages"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry = self.server.registry
        registry.requests.append(self.path)
        status, body = 200, b""
        if self.path == "/tao.json":
            body = json.dumps(registry.index()).encode()
        elif self.path == f"/tao/archive/{registry.revision}.tar.gz":
            status = 302  # as GitHub does
        elif self.path == "/download":
            body = registry.archive or registry.pack()
        else:
            status = 404
        self.send_response(status)
        self.send_header("Location", "/download")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Registry:
    def __init__(self):
        self.packages = {
            folder.name: {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
            for folder in sorted(PACKAGES.iterdir())
        }
        self.entries = defaultdict(dict)
        self.entries["log-care-team"]["requires"] = [{"name": "log-reader"}, {"name": "log-tidier", "type": "agent"}]
        self.overrides, self.extras, self.archive, self.requests = {}, [], None, []
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.registry = self
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        self.url = f"{self.origin}/tao.json"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    @property
    def revision(self):
        return hashlib.sha1(repr(self.packages).encode()).hexdigest()

    def index(self):
        agents = [self.entry(name, files) | self.entries[name] for name, files in sorted(self.packages.items())]
        index = {"schema": "tao/registry-index/2", "repository": f"{self.origin}/tao", "revision": self.revision}
        return index | {"count": len(agents), "agents": agents} | self.overrides

    def entry(self, name, files):
        from agents.registry.tree import tree_hash

        kind, title = "agent" if "agent.yaml" in files else "team", name.replace("-", " ").title()
        return {
            "name": name,
            "title": title,
            "type": kind,
            "version": "0.1.0",
            "maturity": "experimental",
            "description": f"{title} looks after logs.",
            "path": f"agents/{name}",
            "manifest": f"agents/{name}/{kind}.yaml",
            "sha256": tree_hash(files),
        }

    def pack(self):
        packed, revision = io.BytesIO(), self.revision
        with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1, pax_headers={"comment": revision}) as tar:
            for name, files in self.packages.items():
                for path, content in files.items():
                    member = tarfile.TarInfo(f"tao-{revision}/agents/{name}/{path}")
                    member.size = len(content)
                    tar.addfile(member, io.BytesIO(content))
            for member in self.extras:
                tar.addfile(member, io.BytesIO(bytes(member.size)))
        return packed.getvalue()

    def install(self, name):
        """Into this process's installation. Returns the package's folder."""
        from agents.registry.install import install
        from agents.registry.installed import package_folder
        from agents.registry.plan import plan_install

        install(plan_install(name, self.url))
        return package_folder(name)


@pytest.fixture(autouse=True)
def no_public_index(monkeypatch):
    """An address that is refused before any connection is made."""
    monkeypatch.setattr("agents.registry.models.PUBLIC_INDEX", "unused://public-index")


@pytest.fixture
def tao_registry(no_public_index, monkeypatch, settings, tmp_path_factory):
    """The test also gets a data folder of its own, so that what it installs is gone with it."""
    settings.HYDRA_HOME = tmp_path_factory.mktemp("home")
    with Registry() as registry:
        monkeypatch.setattr("agents.registry.models.PUBLIC_INDEX", registry.url)
        yield registry
