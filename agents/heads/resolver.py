"""The one place where heads are resolved."""

from pathlib import Path

from agents.errors import Refusal
from agents.heads.head import Head
from agents.heads.layers import Layer, Source, merge
from agents.heads.parser import Parser
from agents.models import HeadEdit


def resolve_heads() -> dict[str, Head]:
    shipped = Parser(Path(__file__).parent / "defaults" / "hydra.json", Source.DEFAULT).parse()
    return merge([shipped, Layer(Source.ADMIN, dict(HeadEdit.objects.values_list("name", "changes")))])


def resolve_head(name: str) -> Head:
    if name not in (heads := resolve_heads()):
        raise Refusal(f"No head is named {name!r}. Choose from: {', '.join(heads)}.")
    return heads[name]


def head_problems() -> list[str]:
    return []


def project_file() -> Path | None:
    return None
