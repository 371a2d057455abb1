"""Turns the rows of plain SQL into model instances, and an instance into a new row."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model
from django.db.models.base import ModelState

from collector.core import sql

Instance = TypeVar("Instance", bound=Model)


class Columns(Generic[Instance]):
    """A model's primary key and the fields named, or all if none is. As text, a SELECT list.

    As with `only()`, any other field is fetched when it is first used.
    """

    def __init__(self, model: type[Instance], alias: str, *names: str) -> None:
        self.model, self.alias = model, alias
        named = {model._meta.get_field(name) for name in names}
        self.fields = [
            field
            for field in model._meta.concrete_fields
            if field.primary_key or field in named or not names
        ]
        self.attributes = [field.attname for field in self.fields]

    def __str__(self) -> str:
        return ", ".join(f'{self.alias}."{field.column}"' for field in self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def first(self, row: Sequence[Any]) -> Instance:
        """Return the instance whose columns start a row."""
        values = dict(zip(self.attributes, row, strict=False))
        for name, convert in self._converters:
            values[name] = convert(values[name])
        # As unpickling does: `__init__` would cost more than the query, and only adds defaults.
        instance = self.model.__new__(self.model)
        vars(instance).update(values, _state=ModelState())
        _mark_stored(instance)
        return instance

    def last(self, row: Sequence[Any]) -> Instance:
        """Return the instance whose columns end a row."""
        return self.first(row[-len(self.fields) :])

    @cached_property
    def _converters(self) -> list[tuple[str, Callable[[Any], Any]]]:
        database = connections[DEFAULT_DB_ALIAS]
        return [
            (field.attname, partial(convert, expression=column, connection=database))
            for field in self.fields
            for column in [field.get_col(self.alias)]
            for convert in database.ops.get_db_converters(column)
            + column.get_db_converters(database)
        ]


def add_unless_there(new: Model) -> bool:
    """Insert an instance and give it its id. Return False if a unique key of it is taken.

    It sends no signal, and takes each field's value as it stands.
    """
    into, fields = _table(type(new))
    values = [getattr(new, field.attname) for field in fields]
    for (pk,) in sql.insert(into, [values], "ON CONFLICT DO NOTHING RETURNING id"):
        new.pk = pk
        _mark_stored(new)
        return True
    return False


def _mark_stored(instance: Model) -> None:
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS


@cache
def _table(model: type[Model]) -> tuple[str, list[Field]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    names = ", ".join(f'"{field.column}"' for field in fields)
    return f"{model._meta.db_table} ({names})", fields
