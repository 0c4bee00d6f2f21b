"""Many small rows, fetched as one.

SQLite gives up the interpreter for each row. Beside a busy engine, getting it back takes a millisecond every time.
"""

from typing import Any

from django.db.models import Aggregate, JSONField, QuerySet
from django.db.models.functions import JSONArray


class JSONArrayAgg(Aggregate):
    function = "JSONB_AGG"
    output_field = JSONField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, function="JSON_GROUP_ARRAY", **context)


def gathered(rows: QuerySet[Any, Any], *columns: Any) -> list[list[Any]]:
    """As `rows.values_list(*columns)`, for text and numbers, and in no set order."""
    return rows.aggregate(gathered=JSONArrayAgg(JSONArray(*columns)))["gathered"] or []
