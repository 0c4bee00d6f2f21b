"""What the API accepts."""

from typing import Annotated, Any, Literal

from django.contrib.auth.models import User
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from swarms.approvals.deciding import MAX_REASON, Verdict
from swarms.inputs.request import LaunchRequest
from swarms.inputs.targets import Pick


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a NUL character, which cannot be stored; take it out")
    return text


Text = Annotated[str, AfterValidator(_without_nul)]
Name = Annotated[str, Field(max_length=1000), AfterValidator(_without_nul)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Dollars = Annotated[float, Field(gt=0, le=10**6)]
Tokens = Annotated[int, Field(gt=0, le=10**12)]


class Order(BaseModel):
    # A misspelt budget must not be passed over in silence.
    model_config = ConfigDict(extra="forbid", strict=True)


class Inputs(Order):
    goal: Text = Field(description="With mode map, what to find out about each target.")
    workspace: Name = Field("", description="The files that agents may read: a workspace's name, or else upload.")
    upload: Name = Field("", description="The id of an upload.")
    glob: Name = Field("", description="The targets: files that match, or else targets or list_upload.")
    targets: list[Text] = Field([], description="Paths, URLs or any text.")
    list_upload: Name = Field("", description="The id of an upload of one TXT, CSV, TSV, XLSX or JSONL file.")
    column: Name = Field("", description="The column of that file that names the targets.")
    sheet: Name = ""
    header_row: Count | None = Field(None, description="0 if it has no headings.")
    budget_usd: Dollars | None = Field(None, description="A hard cap; 5 unless given.")
    budget_tokens: Tokens | None = Field(None, description="The cap where the model's price is unknown.")
    model: Name = Field("", description="provider/model, in place of the head's.")
    options: dict[Name, bool | Text | Count | list[Text]] = Field({}, description="The launch page's other options.")

    def as_request(self, owner: User, idempotency_key: str = "") -> LaunchRequest:
        choices: dict[str, Any] = dict(self)
        pick = Pick(choices.pop("column"), choices.pop("sheet"), choices.pop("header_row"))
        return LaunchRequest(owner=owner, pick=pick, idempotency_key=idempotency_key, **choices)


class Launch(Inputs):
    mode: Literal["run", "map"] = Field("run", description="With run the head decides; map is one swarm.")
    head: Name = "general"
    fields: list[Text] = Field([], description="Result columns, each as name:type[:description].")
    trial: bool = Field(False, description="Try three targets, then pause.")
    quorum: Count | None = Field(None, description="End once so many targets have a high-confidence lead.")


class Resume(Order):
    budget_usd: Dollars | None = Field(None, description="The new total, if it is to change.")
    budget_tokens: Tokens | None = None


class Steer(Order):
    text: Text


class Fork(Order):
    step: Count | None = Field(None, description="The parent's reply to redo, from 1; by default its last.")
    goal: Text = ""
    head: Name = ""


class Decision(Order):
    verdict: Verdict = Field(description="allow also approves this tool for the rest of the mission.")
    reason: Text = Field("", max_length=MAX_REASON, description="The model sees why it was denied.")


class Paging(BaseModel):
    offset: Count = 0
    limit: int = Field(100, ge=1, le=1000)

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + self.limit)
