"""Files of heads, in a data folder and a project that belong to one test."""

import json

import pytest


class HeadFiles:
    def __init__(self, home, project):
        self.home, self.project = home, project

    def write(self, path, content):
        """A dict is the heads of a hydra.json; text or bytes are written as they are."""
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps({"heads": content}) if isinstance(content, dict) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def user(self, content):
        return self.write(self.home / "hydra.json", content)

    def package(self, name, content):
        return self.write(self.home / "heads.d" / f"{name}.json", content)

    def in_project(self, content):
        return self.write(self.project / "hydra.json", content)


@pytest.fixture
def head_files(db, settings, tmp_path):
    settings.HYDRA_HOME, settings.HYDRA_PROJECT = tmp_path / "home", tmp_path / "project"
    settings.HYDRA_HOME.mkdir()
    settings.HYDRA_PROJECT.mkdir()
    return HeadFiles(settings.HYDRA_HOME, settings.HYDRA_PROJECT)
