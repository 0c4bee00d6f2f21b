"""What the API answers with. Names and meanings follow `--json`."""

from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from swarms.findings import values
from swarms.inputs.targets import Pick

Item = TypeVar("Item")
MissionStatus = Literal["queued", "running", "paused", "succeeded", "partial", "failed", "cancelled"]


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Problem(Shape):
    error: str = Field(description="What is wrong, and how to mend it.")


class Page(Shape, Generic[Item]):
    count: int = Field(description="How many match, on all pages.")
    items: list[Item]


class Head(Shape):
    name: str
    description: str
    model: str
    tools: list[str]


class Named(Shape):
    name: str


class Team(Named):
    description: str
    caveats: list[str] = Field(description="What its manifest asks for and Hydra does not do.")


class Upload(Shape):
    id: str
    files: int
    bytes: int


class Usage(Shape):
    calls: int
    input_tokens: int = Field(description="Includes the cached ones.")
    cached_tokens: int
    output_tokens: int
    cost_usd: float | None = Field(description="Null where a model's price is unknown.")


class Budget(Shape):
    limit_usd: float
    spent_usd: float
    limit_tokens: int = Field(description="The cap on calls whose price is unknown.")
    spent_tokens: int


class Column(Shape):
    name: str
    type: values.FieldType
    choices: list[str]
    description: str


class Projection(Shape):
    targets: int
    cost_usd: float | None
    tokens: int
    seconds: float


class Swarm(Shape):
    number: int
    size: int
    digest: str
    usage: Usage
    fields: list[Column]
    counts: dict[str, int] = Field(description="Its rows by status.")
    projection: Projection | None = Field(description="After a trial, what the other targets will take.")


class ListedMission(Shape):
    id: str
    head: str
    status: MissionStatus
    created: datetime
    goal: str = Field(description="Its first 200 characters.")


class Summary(Shape):
    id: str
    head: str
    goal: str
    status: MissionStatus
    paused_for: str | None = Field(description="person, budget, trial, provider or crashes.")
    answer: str
    error: str | None = Field(description="Why it failed, or why it is paused.")
    usage: Usage
    demo: bool = Field(description="Whether rules stood in for a model.")


class Mission(Summary):
    url: str
    created: datetime
    finished: datetime | None
    last_event: int
    budget: Budget
    waiting_for_person: list[str] = Field(description="What a person must answer before it goes on.")
    related: list[Summary] = Field(description="Missions that its mail has started, on its budget.")
    swarms: list[Swarm]


class Event(Shape):
    number: int
    kind: str
    at: float = Field(description="Unix time.")
    data: dict[str, Any]


class Evidence(Shape):
    quote: str
    verified: bool = Field(description="Whether the quote occurs in what the agent read.")
    source: str
    page: int | None
    line: int | None
    excerpt: list[str] | None = Field(description="The source's own text: before, the quote, after.")


class Lead(Shape):
    claim: str
    confidence: float
    evidence: list[Evidence]


class PlacedLead(Lead):
    position: int
    target: str


class Result(Shape):
    position: int = Field(description="From 0, in target order.")
    target: str
    cells: dict[str, str] = Field(description="The rest of the target's spreadsheet row.")
    status: values.Status
    summary: str
    fields: dict[str, Any]
    evidence: dict[str, Evidence]
    unsupported: list[str] = Field(description="The filled fields that no verified quote supports.")
    leads: list[Lead]
    coverage: float | None = Field(description="The share of a document that was read.")
    read_in_full: bool = Field(description="If false, a null field means not checked, rather than not found.")
    blank_pages: list[int]
    disagreements: dict[str, list[dict[str, Any]]]
    error: str | None


class Target(Shape):
    target: str
    cells: dict[str, str]
    size: int


class LeftOut(Shape):
    what: str
    why: str


class Estimate(Shape):
    model: str
    tokens: int
    cost_usd: float | None
    free: bool


class Preview(Shape):
    error: str | None = Field(description="Why it could not be launched.")
    count: int
    duplicates: int
    targets: list[Target] = Field(description="The first 100.")
    skipped: list[LeftOut]
    unreadable: list[LeftOut]
    unchecked: int
    warnings: list[str]
    sheets: list[str]
    columns: list[str]
    picked: Pick
    estimate: Estimate | None


class Approval(Shape):
    id: int
    mission_id: str
    head_name: str
    tool: str
    level: str
    preview: str = Field(description="The exact command or diff.")
    status: Literal["pending", "approved", "denied", "withdrawn"]
    reason: str
    decider: str
    created: datetime
    decided: datetime | None
