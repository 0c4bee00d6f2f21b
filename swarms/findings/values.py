"""What goes into a swarm and what comes out of it."""

from typing import Any, Literal

from msgspec import field

from agents.steps import Value

HIGH_CONFIDENCE = 0.7  # a lead above this counts as high-confidence
BLANK_PAGES = "pages without text"  # the cause of a row that lacks only those

FieldType = Literal["text", "number", "integer", "boolean", "date", "choice", "list"]
Status = Literal["success", "incomplete", "failed", "cancelled", "pending"]


class Target(Value, frozen=True):
    name: str
    objective: str = ""  # empty means the swarm's own
    cells: dict[str, str] = field(default_factory=dict)  # the rest of its spreadsheet row, in column order
    size: int = 0  # bytes, where known


class Field(Value, frozen=True):
    name: str
    type: FieldType = "text"
    choices: tuple[str, ...] = ()
    description: str = ""


class Evidence(Value, frozen=True):
    quote: str
    verified: bool = False
    source: str = ""
    page: int | None = None
    line: int | None = None
    excerpt: tuple[str, str, str] | None = None  # the source's own text: before, the quote, after


class Lead(Value, frozen=True):
    claim: str
    confidence: float
    evidence: tuple[Evidence, ...] = ()


class Dissent(Value, frozen=True):
    """One of the values that the parts of a split target gave for one field."""

    value: Any
    evidence: Evidence | None = None


class Finding(Value, frozen=True):
    """The typed result for one target: all that crosses from a micro-agent to its parent."""

    status: Status
    summary: str = ""
    fields: dict[str, Any] = field(default_factory=dict)  # null means not found, or not checked if partly read
    evidence: dict[str, Evidence] = field(default_factory=dict)
    leads: tuple[Lead, ...] = ()
    error: str = ""
    cause: str = ""  # a short label by which failures are grouped
    coverage: float | None = None  # the share of the target that was read, where the target is a document
    blank_pages: tuple[int, ...] = ()
    disagreements: dict[str, tuple[Dissent, ...]] = field(default_factory=dict)

    @property
    def unsupported(self) -> list[str]:
        """The filled fields that no verified quote supports."""
        verified = {name for name, evidence in self.evidence.items() if evidence.verified}
        return [name for name, value in self.fields.items() if value is not None and name not in verified]

    @property
    def read_in_full(self) -> bool:
        """Whether an empty field means "not found" rather than "not checked"."""
        return self.status == "success" and self.coverage in (None, 1)
