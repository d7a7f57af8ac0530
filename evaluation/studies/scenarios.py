"""Going through a study's scenarios with their games at hand."""

from collections.abc import Iterator

import msgspec

from annotator.corpus.models import GameVersion
from annotator.world.blocks import to_blocks
from evaluation.studies.models import Scenario, Study


def scenarios_with_games(study: Study) -> list[Scenario]:
    """In serving order. Scenarios of one game share one copy of it, decoded once."""
    scenarios = list(study.scenarios.select_related("item").order_by("item__position"))
    versions = GameVersion.objects.filter(pk__in=study.scenarios.values("version")).defer("chat")
    by_id = {version.pk: version for version in versions.select_related("game__target")}
    for scenario in scenarios:
        scenario.version = by_id[scenario.version_id]
        scenario.item.game = scenario.version.game
    return scenarios


def _entries(study: Study) -> Iterator[dict[str, object]]:
    for scenario in scenarios_with_games(study):
        moment = scenario.moment()
        yield {
            "game": scenario.item.game.name,
            "utterance": scenario.utterance,
            "events": moment.events,
            "world": to_blocks(moment.world),
            "target": to_blocks(moment.target),
            "pose": moment.pose,
        }


def export_scenarios(study: Study) -> bytes:
    """JSON Lines of all that a model may know in each scenario, without the real utterance."""
    return msgspec.json.Encoder().encode_lines(_entries(study))
