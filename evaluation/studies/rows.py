"""Writing a draft's scenarios and outputs.

A study can have a million of them. By plain SQL that takes a fifth of the time that models do.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import Max, Min, Model

from annotator.assignments.models import Item
from evaluation.protocol.sampling import Turn, serving_order
from evaluation.studies.changes import Change
from evaluation.studies.models import Candidate, Edition, Scenario

Output = tuple[int, int, str, dict[str, Any]]  # a game's id, an utterance, the text, its provenance


def insert(
    model: type[Model], names: Sequence[str], rows: Iterable[tuple[Any, ...]], **shared: object
) -> None:
    """`rows` hold values as the database takes them. Other fields get `shared`, or the default."""
    fields = {each.name: each for each in model._meta.local_concrete_fields}
    rest = [each for name, each in fields.items() if name not in names and not each.primary_key]
    same = tuple(
        each.get_db_prep_save(shared.get(each.name, each.get_default()), connection)
        for each in rest
    )
    quote = connection.ops.quote_name
    columns = [quote(each.column or "") for each in (*map(fields.__getitem__, names), *rest)]
    blanks = ", ".join("%s" for _ in columns)
    table = quote(model._meta.db_table)
    statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({blanks})"
    with connection.cursor() as cursor:
        cursor.executemany(statement, [row + same for row in rows])


def link_candidates(pairs: Sequence[tuple[int, int]]) -> None:
    """Each pair is the id of a shown text, and that of a candidate which it stands for."""
    table = connection.ops.quote_name(Candidate._meta.db_table)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {table} SET shown_id = %s WHERE id = %s", pairs)


def _first_position(change: Change, count: int) -> int:
    """The present sample keeps its positions until this one is published. Only order matters."""
    used = change.study.items.aggregate(first=Min("position"), last=Max("position"))
    return 0 if used["first"] is None or used["first"] >= count else int(used["last"]) + 1


def write_scenarios(change: Change, turns: Collection[Turn], seed: int) -> None:
    study = change.study
    games = {name: ids for name, *ids in study.project.games.values_list("name", "pk", "current")}
    edition = change.new_edition("", len(turns))

    def write(batch: list[tuple[int, Turn]]) -> None:
        items = ((position, games[turn.game][0], turn.moment) for position, turn in batch)
        insert(Item, ["position", "game", "moment"], items, pool=study.pk)
        made = study.items.filter(position__range=(batch[0][0], batch[-1][0])).order_by("position")
        scenarios = (
            (item, games[turn.game][1], turn.utterance, turn.stage, turn.before)
            for item, (_, turn) in zip(made.values_list("pk", flat=True), batch, strict=True)
        )
        names = ["item", "version", "utterance", "stage", "before"]
        role = batch[0][1].role
        insert(Scenario, names, scenarios, study=study.pk, edition=edition.pk, role=role)

    placed = enumerate(serving_order(turns, seed), _first_position(change, len(turns)))
    change.write("Saving the scenarios", placed, len(turns), write)


def write_outputs(change: Change, system: str, outputs: Collection[Output]) -> Edition:
    """In order of game, so that a batch touches few of the indexes' pages."""
    edition = change.new_edition(system)
    field = Candidate._meta.get_field("provenance")
    unknown = field.get_db_prep_save({}, connection)
    rows = (
        (game, utterance, text, field.get_db_prep_save(made, connection) if made else unknown)
        for game, utterance, text, made in sorted(outputs, key=lambda output: output[:2])
    )

    def write(batch: list[tuple[Any, ...]]) -> None:
        names = ["game", "utterance", "text", "provenance"]
        insert(Candidate, names, batch, study=change.study.pk, edition=edition.pk, system=system)

    change.write(f"Saving the outputs of {system}", rows, len(outputs), write)
    return edition
