"""A stand-in for a model, made of a few rules, so that Hydra can be seen at work before any provider is set up."""

from dataclasses import dataclass
from pathlib import Path

from agents.llm.request import Endpoint


@dataclass(frozen=True, slots=True)
class Sample:
    goal: str
    folder: Path
    fields: tuple[str, ...]


SAMPLE = Sample(
    "Review these supplier contracts. What does each cost, when does it end or renew, and where are we exposed?",
    Path(__file__).parent / "contracts",
    (
        "supplier:text",
        "annual_fee:number:US dollars a year",
        "ends_on:date",
        "auto_renews:boolean",
        "notice_days:integer:Notice needed to end it",
        "liability:choice(capped,uncapped):Our own liability",
        "governing_law:text",
    ),
)


def demo_endpoint() -> Endpoint:
    from agents.demo.server import address

    return Endpoint("demo", "rules", "openai", f"{address()}/v1", free=True)
