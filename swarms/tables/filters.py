"""The filter language: `status = failed or (amount > 100 and party ~ acme)`."""

import re
from collections.abc import Sequence
from functools import reduce
from operator import and_, or_
from typing import Any, NamedTuple

from django.db.models import BooleanField, Q, lookups

from agents.errors import Refusal
from swarms.findings.cells import READERS, read_cell
from swarms.findings.text import quoted, storable
from swarms.findings.values import Field
from swarms.tables.columns import FIELD_PREFIX, Column, Columns
from swarms.tables.sql import AnyMatches, JsonAt, Matches, MayMatch

MAX_LENGTH = 2_000
MAX_DEPTH = 8
MAX_VALUES = 400  # SQLite nests each comparison in the next, and only so deep

_TOKEN = re.compile(
    r"""(?P<quote>["'`])(?P<text>(?:(?!(?P=quote)).|(?P=quote){2})*+)(?P=quote)"""
    r"""|(?P<symbol>[<>!=]=|!~|<>|[<>=~(),])|(?P<word>[^\s<>!=~(),"'`][^\s<>!=~(),]*)|(?P<stray>\S)""",
    re.DOTALL,
)
_SYNONYMS = {"==": "=", "<>": "!=", "contains": "~"}
_ORDERS = {
    "<": lookups.LessThan,
    "<=": lookups.LessThanOrEqual,
    ">": lookups.GreaterThan,
    ">=": lookups.GreaterThanOrEqual,
}
_OPERATORS = ("=", "!=", "~", "!~", *_ORDERS)
_EXAMPLE = 'Write it like: status = failed or (amount > 100 and party ~ "acme").'


class Token(NamedTuple):
    kind: str  # text (in quotation marks), symbol, word or end
    text: str

    @property
    def keyword(self) -> str:
        return "" if self.kind == "text" else _SYNONYMS.get(self.text.lower(), self.text.lower())


def parse_filter(text: str, fields: Sequence[Field], leads: bool = False) -> Q:
    """The condition on `Result` (or on `LeadRow`) that a filter describes."""
    if len(text) > MAX_LENGTH:
        raise Refusal(f"A filter can have at most {MAX_LENGTH:,} characters. Shorten it.")
    return Parser(storable(text), Columns(fields, leads)).parse() if text.strip() else Q()


class Parser:
    def __init__(self, text: str, columns: Columns) -> None:
        self.columns, self.values = columns, 0
        self.tokens = [Token("end", ""), *reversed([_token(match) for match in _TOKEN.finditer(text)])]

    def parse(self) -> Q:
        condition = self._any(0)
        if self.tokens[-1].kind != "end":
            raise self._expected("and, or, or its end")
        return condition

    def _any(self, depth: int) -> Q:
        options = [[self._one(depth)]]
        while joiner := self._take("and", "or"):
            if joiner == "or":
                options.append([])
            options[-1].append(self._one(depth))
        return reduce(or_, (reduce(and_, option) for option in options))

    def _one(self, depth: int) -> Q:
        if depth > MAX_DEPTH:
            raise Refusal(f"A filter can nest at most {MAX_DEPTH} deep. Simplify it.")
        if self._take("not"):
            return ~self._one(depth + 1)
        if self._take("("):
            condition = self._any(depth + 1)
            self._need(")")
            return condition
        column = self.columns[self._phrase("a column", "is", "in", "not", "~")]
        if self._take("is"):
            negated = self._take("not")
            state = _state(column, self._need("empty", "null", "verified", "unsupported", "disputed"))
            return ~state if negated else state
        if self._take("not"):
            self._need("in")
            return _filled(column) & ~self._among(column)
        if self._take("in"):
            return self._among(column)
        operator = self._need(*_OPERATORS)
        if operator in ("=", "!=") and self._take("null"):
            return _filled(column) if operator == "!=" else ~_filled(column)
        return self._compare(column, operator)

    def _among(self, column: Column) -> Q:
        self._need("(")
        condition = self._compare(column, "=")
        while self._need(",", ")") == ",":
            condition |= self._compare(column, "=")
        return condition

    def _compare(self, column: Column, operator: str) -> Q:
        text = self._phrase("a value")
        self.values += 1
        if self.values > MAX_VALUES:
            raise Refusal(f"A filter can have at most {MAX_VALUES} values. Use a range, or split it.")
        try:
            test = Q(_test(column, operator.removeprefix("!"), text))
        except Refusal as refusal:
            twin = FIELD_PREFIX + column.key
            hides_field = column.via is None and twin in self.columns.by_key
            hint = f" For the field of that name, write {twin}." if hides_field else ""
            raise Refusal(f"In {column.key} {operator} {quoted(text)}, the value {refusal}.{hint}") from None
        # An empty cell matches no comparison. Saying so keeps SQL's third truth value out of `not`.
        return (~test if operator.startswith("!") else test) & _filled(column)

    def _phrase(self, what: str, *stops: str) -> str:
        """A name or value: one quoted text, or the words up to the next keyword."""
        if self.tokens[-1].kind not in ("text", "word"):
            raise self._expected(what)
        words = [self.tokens.pop()]
        while words[0].kind == self.tokens[-1].kind == "word" and self.tokens[-1].keyword not in ("and", "or", *stops):
            words.append(self.tokens.pop())
        return " ".join(word.text for word in words)

    def _take(self, *keywords: str) -> str:
        return self.tokens.pop().keyword if self.tokens[-1].keyword in keywords else ""

    def _need(self, *keywords: str) -> str:
        if keyword := self._take(*keywords):
            return keyword
        raise self._expected(("one of " if len(keywords) > 1 else "") + " ".join(keywords))

    def _expected(self, what: str) -> Refusal:
        found = "ends" if self.tokens[-1].kind == "end" else f"has {quoted(self.tokens[-1].text)}"
        return Refusal(f"The filter {found} where it needs {what}. {_EXAMPLE}")


def _token(match: re.Match[str]) -> Token:
    if stray := match["stray"]:
        raise Refusal(f"The filter has a {stray} that is out of place or never closed. {_EXAMPLE}")
    if quote := match["quote"]:
        return Token("text", match["text"].replace(quote * 2, quote))
    return Token("word" if match["word"] else "symbol", match[0])


def _filled(column: Column) -> Q:
    return Q(lookups.IsNull(column.value, False))


def _state(column: Column, state: str) -> Q:
    if state in ("empty", "null"):
        return ~_filled(column)
    if column.via is None:
        raise Refusal(f"Only a result field can be {state}, and {column.key} is not one.")
    if state == "disputed":
        return Q(lookups.IsNull(JsonAt(f"{column.via}details", ("disagreements", column.field.name)), False))
    flag = JsonAt(f"{column.via}details", ("evidence", column.field.name, "verified"), BooleanField)
    return _filled(column) & Q(lookups.IsNull(flag, state == "unsupported"))  # false is stored by leaving it out


def _test(column: Column, operator: str, text: str) -> Any:
    kind = column.field.type
    if operator == "~" or (operator == "=" and kind in ("text", "list")):
        if kind in ("number", "integer", "boolean"):
            raise Refusal("cannot be searched for in a column that is not text: use =")
        test = (AnyMatches if kind == "list" else Matches)(column.value, text, whole=operator == "=")
        return test if column.via is None else Q(MayMatch(f"{column.via}fields", text), test)
    if operator in _ORDERS and kind not in ("number", "integer", "date"):
        raise Refusal("has no order: only numbers and dates do")
    # A person who types 0.125 or 2.125 into a filter means a decimal point.
    value: Any = float(text) if kind in ("number", "integer") and re.fullmatch(r"-?\d+\.\d+", text) else text
    value = (
        read_cell(column.field, value) if kind == "choice" else READERS["number" if kind == "integer" else kind](value)
    )
    if value is None:
        raise Refusal(f"stands for no value: write {column.key} is empty")
    return _ORDERS.get(operator, lookups.Exact)(column.value, value)
