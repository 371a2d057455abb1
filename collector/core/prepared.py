"""Builds a query's SQL once. Building it costs the ORM five times what running it does.

Use this only for the queries that every take runs. The decorated function is called once, with a
stand-in for each argument, so it may put its arguments into a query but never look at them.
"""

from collections.abc import Callable
from copy import copy
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Expression, Field, QuerySet, Value
from django.db.models.sql import UpdateQuery

Row = TypeVar("Row")


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """Wrap a function that builds a queryset. The result runs it, and returns a list of rows."""
    built: list[tuple[QuerySet[Any, Row], _Statement]] = []

    def rows(*values: Any) -> list[Row]:
        if not built:
            queryset = build(*_slots(values))
            statement = _Statement(queryset.query)
            compiler = statement.compiler
            converters = compiler.get_converters([each[0] for each in compiler.select])
            compiler.get_converters = lambda _: converters
            built.append((queryset, statement))
        queryset, statement = built[0]
        compiler = copy(statement.compiler)
        compiler.connection = connection  # This thread's.
        compiler.as_sql = lambda: statement.filled(values)
        query = copy(queryset.query)
        query.get_compiler = lambda *_, **__: compiler  # type: ignore[method-assign]
        once = QuerySet(queryset.model, query)  # type: ignore[var-annotated]
        once._iterable_class = queryset._iterable_class
        return list(once)

    return rows


def prepared_update(build: Callable[..., tuple[QuerySet, dict[str, Any]]]) -> Callable[..., int]:
    """Wrap a function that gives rows and their changes. The result updates and counts them."""
    built: list[_Statement] = []

    def update(*values: Any) -> int:
        if not built:
            queryset, changes = build(*_slots(values))
            query: Any = queryset.query.chain(UpdateQuery)
            query.add_update_values(changes)
            built.append(_Statement(query))
        with connection.cursor() as cursor:
            cursor.execute(*built[0].filled(values))
            return cursor.rowcount

    return update


class _Slot(Expression):
    """The stand-in for one argument in a query."""

    def __init__(self, place: int, output_field: Field) -> None:
        super().__init__(output_field)
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any]]:
        return "%s", (self,)


class _Statement:
    """A query's compiled SQL, with slots among its parameters."""

    def __init__(self, query: Any) -> None:
        self.compiler = query.get_compiler(connection.alias)
        self.sql, self.parameters = self.compiler.as_sql()

    def filled(self, values: tuple[Any, ...]) -> tuple[str, list[Any]]:
        """Return the SQL and its parameters, with each slot replaced by its value."""
        return self.sql, [
            each.output_field.get_db_prep_value(values[each.place], connection)
            if isinstance(each, _Slot)
            else each
            for each in self.parameters
        ]


def _slots(values: tuple[Any, ...]) -> list[_Slot]:
    return [_Slot(place, Value(value).output_field) for place, value in enumerate(values)]
