"""agent.yaml and team.yaml, and the authority that they come to in Hydra."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from agents.bundles.paths import safe_path
from agents.errors import Refusal
from agents.heads.head import STRICTNESS, Authority, Level, Policy
from agents.registry.tree import Files

Kind = Literal["agent", "team"]

MAX_YAML_BYTES = 200_000
MAX_YAML_DEPTH = 30
MAX_YAML_VALUES = 50_000  # with every alias written out
PATH_KEYS = (
    *("operating_loop", "core_sop", "taskrails", "scripts", "tests", "knowledge_base", "result_contract"),
    *("orchestration.workflow", "orchestration.shared_state", "local_adapter.path", "local_adapter.generated_by"),
    *("resources.skills", "resources.scripts", "resources.sops"),
)
UNDECLARED = Authority(mutate="prohibited")


@dataclass(frozen=True, slots=True)
class Manifest:
    kind: Kind
    name: str
    title: str
    version: str
    description: str
    authority: Authority
    body: dict[str, Any]  # every key, without the `agent:` or `team:` wrapper


def load_manifest(folder: Path) -> Manifest:
    paths = [folder / f"{kind}.yaml" for kind in get_args(Kind)]
    return manifest_in({path.name: path.read_bytes() for path in paths if path.is_file()})


def manifest_in(files: Files) -> Manifest:
    for kind in get_args(Kind):
        if (file := f"{kind}.yaml") in files:
            return _manifest(kind, file, parse_yaml(files[file], file))
    raise Refusal("It has neither agent.yaml nor team.yaml.")


def _manifest(kind: Kind, file: str, document: dict[str, Any]) -> Manifest:
    body = document.get(kind, document)
    if not isinstance(body, dict) or not isinstance(name := body.get("name"), str):
        raise Refusal(f"{file} gives no name under `{kind}:`.")
    for key in PATH_KEYS:
        for path in _strings_at(body, key):
            try:
                safe_path(path)
            except Refusal as refusal:
                raise Refusal(f"{file}: {key}: {refusal}") from None
    purpose = body.get("purpose") or body.get("objective") or body.get("description")
    title, version = one_line(body.get("title") or name, 100), one_line(body.get("version"), 40)
    return Manifest(kind, name, title, version, one_line(purpose, 1000), authority_of(body.get("authority")), body)


def _strings_at(value: Any, key: str) -> list[str]:
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return [each for each in (value if isinstance(value, list) else [value]) if each and isinstance(each, str)]


def one_line(value: object, most: int) -> str:
    text = " ".join(str(value or "")[: most * 2].split())
    text = text if text.isprintable() else "".join(filter(str.isprintable, text))
    return text if len(text) <= most else f"{text[: most - 1]}…"


def authority_of(mapping: object, undeclared: Authority = UNDECLARED) -> Authority:
    """The strictest of each level's keys (`mutate`, `mutate_*`). No mutation is automatic, whatever is declared."""
    declared = mapping.items() if isinstance(mapping, Mapping) else ()
    policies: dict[str, Policy] = {}
    for level in get_args(Level):
        found = [_policy(value) for key, value in declared if str(key).lower().partition("_")[0] == level]
        floor: Policy = "ask" if level in ("mutate", "destructive") else "automatic"
        policies[level] = max([*found, floor], key=STRICTNESS) if found else undeclared.policy(level)
    return Authority(**policies)


def _policy(value: object) -> Policy:
    word = value.strip().lower() if isinstance(value, str) else ""
    if "explicit_approval" in word and "prohibited" not in word:
        return "ask"
    return "automatic" if word == "automatic" else "prohibited"


def parse_yaml(data: bytes, file: str) -> dict[str, Any]:
    import yaml

    if len(data) > MAX_YAML_BYTES:
        raise Refusal(f"{file} is larger than {MAX_YAML_BYTES // 1000} KB.")
    try:
        _check_expansion(data, file)
        document = yaml.load(data, yaml.CSafeLoader)
        str(document)  # Python will not print a number of thousands of digits
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Refusal(f"{file} does not parse, at line {line}: {one_line(error.problem, 200)}.") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # PyYAML's, for `!!int x` and the like
        raise Refusal(f"{file} does not parse: {one_line(error, 200)}.") from None
    if not isinstance(document, dict):
        raise Refusal(f"{file} is not a mapping of keys to values.")
    return document


def _check_expansion(data: bytes, file: str) -> None:
    """Measure the document from its events, before anything is built: a few aliases can stand for gigabytes."""
    import yaml

    count, sizes = 0, dict[str | None, int]()
    unclosed: list[tuple[str | None, int]] = []
    for event in yaml.parse(data, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, count))
            sizes[event.anchor] = MAX_YAML_VALUES  # an alias inside its own anchor never ends
            count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unclosed.pop()
            sizes[anchor] = count - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            count += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            count += sizes.get(event.anchor, 1)
        if count > MAX_YAML_VALUES or len(unclosed) > MAX_YAML_DEPTH:
            raise Refusal(f"{file} expands to over {MAX_YAML_VALUES:,} values, or nests over {MAX_YAML_DEPTH} deep.")
