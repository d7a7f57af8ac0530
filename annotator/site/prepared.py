"""Queries whose SQL is built once, for the few that every judgment or step of a game runs.

Django takes ten times as long to build a small query as the database takes to answer it.
Everywhere else, use querysets as they are.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import ModelIterable, RelatedPopulator

Row = TypeVar("Row")
Argument = int | str | datetime


class Blank(Expression):
    """Stands in a queryset for an argument that comes when the query is run."""

    def __init__(self, index: int) -> None:
        super().__init__(Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", (self,)


class _Compiled:
    def __init__(self, rows: QuerySet[Any, Any]) -> None:
        self._compiler = compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = compiler.as_sql()
        self._converters = compiler.get_converters([column for column, *_ in compiler.select])
        self._model: Any = None
        if compiler.klass_info and rows._iterable_class is ModelIterable:
            # `select_related` hangs a model on its parent so. Here that is the list of results.
            root = compiler.klass_info | {
                "from_parent": False,
                "local_setter": list.append,
                "remote_setter": lambda *_: None,
            }
            populator: Any = RelatedPopulator  # the stubs have another signature
            self._model = populator(root, compiler.select, DEFAULT_DB_ALIAS)

    def read(self, rows: list[Any]) -> list[Any]:
        if self._converters:
            rows = [tuple(row) for row in self._compiler.apply_converters(rows, self._converters)]
        if self._model is None:
            return rows
        found: list[Model] = []
        for row in rows:
            self._model.populate(row, found)
        return found


class Prepared(Generic[Row]):
    """Decorates a function that returns a queryset of unannotated models or `values_list` tuples.

    The function is called once, with a `Blank` for each positional argument, so it must not look
    at them. It may look at keyword arguments: each combination of their values gets its own SQL.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self.build = build
        self._compiled = cache(self._compile)

    def _compile(self, count: int, **variant: bool) -> _Compiled:
        return _Compiled(self.build(*map(Blank, range(count)), **variant))

    def __call__(self, *arguments: Argument, **variant: bool) -> list[Row]:
        connection = connections[DEFAULT_DB_ALIAS]
        query = self._compiled(len(arguments), **variant)
        adapt = connection.ops.adapt_datetimefield_value
        values = [adapt(each) if isinstance(each, datetime) else each for each in arguments]
        filled = [values[p.index] if isinstance(p, Blank) else p for p in query.parameters]
        new_cursor = getattr(connection, "planning_cursor", connection.cursor)  # PostgreSQL's
        with new_cursor() as cursor:
            cursor.execute(query.sql, filled)
            return query.read(cursor.fetchall())

    def first(self, *arguments: Argument, **variant: bool) -> Row | None:
        return next(iter(self(*arguments, **variant)), None)
