"""Going through a study's scenarios with their games at hand."""

from collections.abc import Iterator
from itertools import chain

import msgspec
from django.db.models import QuerySet

from annotator.corpus.models import GameVersion
from annotator.world.blocks import to_blocks
from evaluation.protocol.turn_fields import turn_fields
from evaluation.studies.models import Scenario, Study

_CHUNK = 500


def _with_games(rows: QuerySet[Scenario]) -> list[Scenario]:
    """Scenarios of one game share one copy of it, decoded once."""
    scenarios = list(rows.select_related("item"))
    versions = GameVersion.objects.filter(pk__in=rows.values("version")).defer("chat")
    versions = versions.select_related("game__target", "game__corpus")
    by_id = {version.pk: version for version in versions}
    for scenario in scenarios:
        scenario.version = by_id[scenario.version_id]
        scenario.item.game = scenario.version.game
    return scenarios


def scenarios_with_games(study: Study) -> list[Scenario]:
    """All at once, in serving order."""
    return _with_games(study.scenarios.order_by("item__position"))


def in_chunks(rows: QuerySet[Scenario]) -> Iterator[list[Scenario]]:
    """In the order of `rows`, with only a few games in memory at a time."""
    keys = list(rows.values_list("pk", flat=True))
    every = Scenario._base_manager  # `rows` may be of a wave that has yet to be published
    for start in range(0, len(keys), _CHUNK):
        chunk = keys[start : start + _CHUNK]
        found = {each.pk: each for each in _with_games(every.filter(pk__in=chunk))}
        yield [found[pk] for pk in chunk if pk in found]


def _entries(study: Study) -> Iterator[dict[str, object]]:
    served = study.distinct_scenarios.order_by("item__position")
    for scenario in chain.from_iterable(in_chunks(served)):
        moment = scenario.moment()
        yield {
            "game": scenario.item.game.name,
            **turn_fields(study.design.role, scenario.utterance),
            "events": moment.events,
            "world": to_blocks(moment.world),
            "target": to_blocks(moment.target),
            "pose": moment.pose,
            "corpus": scenario.item.game.corpus.name,
        }


def export_scenarios(study: Study) -> Iterator[bytes]:
    """JSON Lines of all that a model may know in each scenario, without the real utterance."""
    return (msgspec.json.encode(entry) + b"\n" for entry in _entries(study))
