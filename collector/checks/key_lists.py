"""Passes a list of index keys to either database as one JSON parameter.

A thousand parameters take longer to prepare than the lookup takes.
"""

from django.db import connection

KEYS = {
    "sqlite": "SELECT value FROM json_each(%s)",
    "postgresql": "SELECT value::bigint FROM json_array_elements_text(%s::json)",
}
AMONG = {"sqlite": "IN ({})", "postgresql": "= ANY (ARRAY({}))"}


def in_keys_sql() -> str:
    """Return the SQL that follows a column's name, to ask whether it is one of the keys."""
    return AMONG[connection.vendor].format(KEYS[connection.vendor])
