"""Statistics that take one pass and bounded memory, and come out the same in any order."""

from collections import Counter
from fractions import Fraction
from typing import Any, Generic, TypeVar

from swarms.findings.text import as_text, quoted
from swarms.findings.values import Field, Finding

MAX_DISTINCT = 1_000

Item = TypeVar("Item", bound=tuple[Any, ...])


class Least(Generic[Item]):
    """The few smallest of the items added."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.items: list[Item] = []

    def add(self, item: Item) -> None:
        if len(self.items) < self.size or item < self.items[-1]:
            self.items = sorted([*self.items, item])[: self.size]


class FieldTally:
    def __init__(self, field: Field) -> None:
        self.field = field
        self.filled = self.unsupported = self.not_found = self.not_checked = self.disputed = 0
        self.low: Any = None
        self.high: Any = None
        self.numerators: Counter[int] = Counter()  # by denominator: an exact sum, which floats would not give
        self.values: Counter[str] | None = Counter()  # None once there are too many to count

    def add(self, finding: Finding, read_in_full: bool) -> None:
        name, kind = self.field.name, self.field.type
        value = finding.fields.get(name)
        if value is None:
            self.not_found += read_in_full
            self.not_checked += not read_in_full
            return
        self.filled += 1
        self.unsupported += name not in finding.evidence or not finding.evidence[name].verified
        self.disputed += name in finding.disagreements
        if kind in ("number", "integer", "date"):
            if self.low is None or value < self.low:
                self.low = value
            if self.high is None or value > self.high:
                self.high = value
            if kind != "date":
                numerator, denominator = value.as_integer_ratio()
                self.numerators[denominator] += numerator
        elif self.values is not None:
            for item in value if kind == "list" else (as_text(value),):
                self.values[item] += 1
            if len(self.values) > MAX_DISTINCT:
                self.values = None

    def describe(self) -> str:
        counts = (
            (self.unsupported, "unsupported"),
            (self.disputed, "disputed"),
            (self.not_found, "not found"),
            (self.not_checked, "not checked"),
        )
        text = ", ".join([f"{self.filled} filled", *(f"{count} {label}" for count, label in counts if count)])
        return f"{text}; {self._spread()}" if self.filled else text

    def _spread(self) -> str:
        if self.field.type == "date":
            return f"{self.low} to {self.high}"
        if self.numerators:
            total = sum(Fraction(numerator, denominator) for denominator, numerator in self.numerators.items())
            mean = float(total / self.filled)
            return f"min {self.low:.15g}, max {self.high:.15g}, mean {mean:.8g}, sum {float(total):.15g}"
        if self.values is None:
            return f"over {MAX_DISTINCT} different values"
        common = sorted(self.values.items(), key=lambda pair: (-pair[1], pair[0]))[:4]
        others = f", {len(self.values) - len(common)} other values" if len(self.values) > len(common) else ""
        return ", ".join(f"{quoted(value, 24)} {count}" for value, count in common) + others
