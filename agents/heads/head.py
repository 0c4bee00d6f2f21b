"""A head as resolved from its layers. A mission stores one, so every field has a default."""

from typing import Literal, get_args

from msgspec import field

from agents.steps import Value

Level = Literal["read", "propose", "mutate", "destructive"]
Policy = Literal["automatic", "ask", "prohibited"]
STRICTNESS = get_args(Policy).index


class Authority(Value, frozen=True):
    read: Policy = "automatic"
    propose: Policy = "automatic"
    mutate: Policy = "ask"
    destructive: Policy = "prohibited"

    def policy(self, level: Level) -> Policy:
        policy: Policy = getattr(self, level)
        return policy

    def within(self, limit: "Authority") -> "Authority":
        """The stricter of the two at each level."""
        levels = get_args(Level)
        return Authority(**{level: max(self.policy(level), limit.policy(level), key=STRICTNESS) for level in levels})


class Head(Value, frozen=True, omit_defaults=False):
    name: str
    description: str = ""
    prompt: str = ""
    model: str = ""  # provider/model; empty means the default model
    micro_model: str = ""  # empty means the same as `model`
    tools: tuple[str, ...] = ()
    authority: Authority = Authority()
    peers: tuple[str, ...] = ()
    data_sources: tuple[str, ...] = ()
    dir: str = ""  # a folder that holds the head's own files, such as an installed package
    temperature: float | None = None
    max_output_tokens: int = 4096
    max_steps: int = 40
    micro_steps: int = 5
    micro_tokens: int = 200_000
    micro_seconds: int = 300
    hierarchical: bool = False
    adaptive_leases: bool = False
    keeps_notes: bool = False
    sources: dict[str, str] = field(default_factory=dict)  # field -> the layer that set it
