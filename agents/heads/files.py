"""The layers that come from files. Each is read again when it changes, and its last good version is kept."""

import hashlib
import logging
import os
import tempfile
import threading
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
from django.conf import settings
from msgspec.structs import replace

from agents.documents.files import had_settled
from agents.errors import Refusal
from agents.heads.layers import Layer, Source
from agents.heads.parser import Parser, ProjectParser, Stamp, stamp

log = logging.getLogger(__name__)

FILE_NAME = "hydra.json"


@dataclass(frozen=True, slots=True)
class Reading:
    layer: Layer
    stamps: dict[Path, Stamp]
    at: int

    def is_current(self) -> bool:
        stamps = self.stamps.items()
        return all(stamp(path) == seen and (not seen or had_settled(seen, self.at)) for path, seen in stamps)


_readings: dict[tuple[Source, Path], Reading] = {}
_lock = threading.Lock()


@cache
def shipped_layer() -> Layer:
    layer = Parser(Path(__file__).parent / "defaults" / FILE_NAME, Source.DEFAULT).parse()
    assert layer
    return layer


def home_layers() -> list[Layer]:
    """heads.d/*.json in name order, then the user's hydra.json."""
    home = Path(settings.HYDRA_HOME)
    packages = sorted((home / "heads.d").glob("[!.]*.json"))
    user = [home / FILE_NAME] if os.path.lexists(home / FILE_NAME) else []
    return _load(Source.PACKAGE, home / "heads.d", packages) + _load(Source.USER, home, user)


def project_layer() -> Layer | None:
    """All that the project's file asks for, before any of it is withheld."""
    path = project_file()
    return next(iter(_load(Source.PROJECT, Path(settings.HYDRA_PROJECT), [path] if path else [])), None)


def project_file() -> Path | None:
    """None also when it is the user's own file, as when HYDRA_HOME is the project's folder."""
    path, own = Path(settings.HYDRA_PROJECT) / FILE_NAME, Path(settings.HYDRA_HOME) / FILE_NAME
    return path if os.path.lexists(path) and os.path.realpath(path) != os.path.realpath(own) else None


def _load(source: Source, folder: Path, paths: list[Path]) -> list[Layer]:
    with _lock:
        known = {path for kind, path in _readings if kind == source and path.parent == folder}
        for removed in (known | {folder / FILE_NAME}).difference(paths):
            _readings.pop((source, removed), None)
            _keep(_copy_of(source, removed), None)
        for path in paths:
            reading = _readings.get((source, path))
            if not reading or not reading.is_current():
                _readings[source, path] = _read(source, path, reading.layer if reading else None)
        return [_readings[source, path].layer for path in paths]


def _read(source: Source, path: Path, previous: Layer | None) -> Reading:
    parser = ProjectParser(path, Path(settings.HYDRA_HOME)) if source == Source.PROJECT else Parser(path, source)
    copy, at = _copy_of(source, path), time.time_ns()
    try:
        layer = parser.parse() or _emptied(source, path)
    except Refusal as refusal:
        good = _recall(copy) or previous or Layer(source, path=str(path))
        outcome = "its last good version is in use" if good.fingerprint else "the file is ignored"
        layer = replace(good, problem=f"{refusal} Until then, {outcome}.")
        if previous and layer != previous:  # a process that is starting prints the problems itself
            log.warning("%s", layer.problem)
    else:
        if layer != previous:
            _keep(copy, layer)
    return Reading(layer, parser.stamps, at)


def _emptied(source: Source, path: Path) -> Layer:
    # An editor that is saving, or `heads export > hydra.json`, empties the file for a moment.
    if (good := _recall(_copy_of(source, path))) and good.heads:
        raise Refusal(f"{path}: The file is empty. To drop its heads, write {{}} in it or delete it.")
    return Layer(source, path=str(path))


def _copy_of(source: Source, path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(path)).hexdigest()[:32]
    return Path(settings.HYDRA_HOME) / "last-good" / f"{source}-{name}.json"


def _keep(copy: Path, layer: Layer | None) -> None:
    try:
        if layer is None:
            copy.unlink(missing_ok=True)
            return
        copy.parent.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=copy.parent, delete=False) as draft:
            draft.write(msgspec.json.encode(layer))
        Path(draft.name).replace(copy)
    except OSError as error:
        log.warning("Cannot keep the last good heads in %s: %s", copy, error)


def _recall(copy: Path) -> Layer | None:
    try:
        return msgspec.json.decode(copy.read_bytes(), type=Layer)
    except (OSError, msgspec.DecodeError):
        return None
