"""The few expressions that SQLite and PostgreSQL spell differently, made to behave alike.

Django's JSON lookups would not do: they read a key of digits as an index, and `__` as a path. Its case-insensitive
lookups fold only ASCII on SQLite, and depend on the locale on PostgreSQL.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

from django.db import connection, models
from django.db.models import Func

Sql = tuple[str, list[Any]]

_CASTS: dict[type, str] = {models.FloatField: "double precision", models.BooleanField: "boolean"}


class Unary(Func):
    """An expression over one other, whose parameters come once, and before any of its own."""

    def as_sql(self, compiler: Any, *args: Any, **options: Any) -> tuple[str, tuple[Any, ...]]:
        inner, inner_params = compiler.compile(self.source_expressions[0])
        sql, params = self.around(inner)
        return sql, (*inner_params, *params)

    def around(self, inner: str) -> Sql:
        return self.sqlite(inner) if connection.vendor == "sqlite" else self.postgresql(inner)

    def sqlite(self, inner: str) -> Sql:
        raise NotImplementedError

    def postgresql(self, inner: str) -> Sql:
        raise NotImplementedError


class JsonAt(Unary):
    """The value under some keys of a JSON column, as the given type. JSON's null is NULL."""

    def __init__(self, column: str, keys: tuple[str, ...], kind: type[Any] = models.TextField) -> None:
        super().__init__(column, output_field=kind())
        self.keys, self.kind = keys, kind

    def sqlite(self, inner: str) -> Sql:
        if all(re.fullmatch(r"[\w .-]+", key, re.ASCII) for key in self.keys):
            return f"json_extract({inner}, %s)", ["$" + "".join(f'."{key}"' for key in self.keys)]
        for _ in self.keys:  # slower, but a path cannot hold a quotation mark
            inner = f"(SELECT value FROM json_each({inner}) WHERE key = %s)"
        return inner, list(self.keys)

    def postgresql(self, inner: str) -> Sql:
        return f"({inner} #>> %s::text[])::{_CASTS.get(self.kind, 'text')}", [list(self.keys)]


class Folded(Unary):
    """Text that sorts by code point, with ASCII capitals beside their small letters."""

    output_field = models.TextField()

    def sqlite(self, inner: str) -> Sql:
        return f"lower({inner})", []

    def postgresql(self, inner: str) -> Sql:
        return f'lower(({inner}) COLLATE "C")', []


class Matches(Unary):
    """Whether a text contains another, or is wholly that other, in any case."""

    output_field = models.BooleanField()

    def __init__(self, expression: Any, text: str, whole: bool = False) -> None:
        super().__init__(expression)
        self.text, self.whole = text, whole

    def sqlite(self, inner: str) -> Sql:
        pattern = "".join(_either_case(char) or (f"[{char}]" if char in "*?[" else char) for char in self.text)
        return self._test(f"{inner} LIKE %s ESCAPE '\\'", f"{inner} GLOB %s", pattern if self.whole else f"*{pattern}*")

    def postgresql(self, inner: str) -> Sql:
        like = f'lower(({inner}) COLLATE "C") LIKE lower(%s COLLATE "C")'  # ILIKE is several times as slow
        return self._test(like, f"{inner} ~ %s", self._regex())

    def _regex(self) -> str:
        pattern = "".join(_either_case(char) or re.escape(char) for char in self.text)
        return f"^{pattern}$" if self.whole else pattern

    def _json_path(self, texts: str) -> str:
        return f"strict {texts} ? (@ like_regex {json.dumps(self._regex(), ensure_ascii=False)})"

    def _test(self, like: str, exact: str, pattern: str) -> Sql:
        """LIKE folds only ASCII. For other text it still rules out most rows, at a fraction of a pattern's cost."""
        loose = re.sub(r"[\\%_]", r"\\\g<0>", self.text)
        loose = "".join("_" if not char.isascii() and _either_case(char) else char for char in loose)
        loose = loose if self.whole else f"%{loose}%"
        if self.text.isascii():
            return f"({like})", [loose]
        if exact.count("%s") > 1:  # the inner expression has parameters, which are sent only once
            return f"({exact})", [pattern]
        return f"({like} AND {exact})", [loose, pattern]


class AnyMatches(Matches):
    """`Matches`, for any text or number inside a JSON value."""

    def sqlite(self, inner: str) -> Sql:
        test, params = super().sqlite("atom")
        return f"EXISTS (SELECT 1 FROM json_tree({inner}) WHERE type IN ('text', 'integer', 'real') AND {test})", params

    def postgresql(self, inner: str) -> Sql:
        """With no subquery, which would keep the scan to one core."""
        texts = self._json_path("$.**")
        test = f"jsonb_path_exists(({inner})::jsonb, %s::jsonpath)"
        if "%s" in inner or not re.fullmatch(r"[\d.-]+", self.text):  # a list, or a text that no number holds
            return test, [texts]
        numbers = f"""jsonb_path_query_array({inner}, 'strict $.** ? (@.type() == "number")')::text"""
        return f"({test} OR strpos({numbers}, %s) > 0)", [texts, self.text]


class InputMatches(Matches):
    """`Matches`, for any value in a row's input cells, which are pairs of a name and a value."""

    def sqlite(self, inner: str) -> Sql:
        test, params = super().sqlite("json_extract(value, '$[1]')")
        return f"EXISTS (SELECT 1 FROM json_each({inner}) WHERE {test})", params

    def postgresql(self, inner: str) -> Sql:
        return f"jsonb_path_exists({inner}, %s::jsonpath)", [self._json_path("$[*][1]")]


class MayMatch(Matches):
    """A cheap test of a JSON column's text, true wherever `AnyMatches` is. It spares most rows from being parsed.

    `keys` are names in the JSON, which would otherwise let every row through if one held the text.
    """

    def __init__(self, column: str, text: str, keys: Iterable[str] = ()) -> None:
        super().__init__(column, text)
        self.keys = [f'"{key}":' for key in keys if text.lower() in key.lower()][:10]  # SQLite limits nesting

    def sqlite(self, inner: str) -> Sql:
        test, params = super().sqlite(self._without_keys(inner))
        return self._or_escaped(test, f"instr({inner}, '\\') > 0"), [*self.keys, *params]

    def postgresql(self, inner: str) -> Sql:
        test, params = super().postgresql(self._without_keys(f"({inner})::text"))
        return self._or_escaped(test, f"strpos(({inner})::text, chr(92)) > 0"), [*self.keys, *params]

    def _without_keys(self, inner: str) -> str:
        return "replace(" * len(self.keys) + inner + ", %s, '')" * len(self.keys)

    def _or_escaped(self, test: str, has_escapes: str) -> str:
        is_written_as_is = json.dumps(self.text) == f'"{self.text}"'
        return test if is_written_as_is else f"({test} OR {has_escapes})"


class Length(Unary):
    """The number of items in a JSON array."""

    output_field = models.IntegerField()

    def sqlite(self, inner: str) -> Sql:
        return f"json_array_length({inner})", []

    def postgresql(self, inner: str) -> Sql:
        return f"jsonb_array_length(({inner})::jsonb)", []


def _either_case(char: str) -> str:
    forms = sorted({form for form in (char, char.lower(), char.upper()) if len(form) == 1})
    return f"[{''.join(forms)}]" if len(forms) > 1 else ""
