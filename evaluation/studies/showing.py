"""The texts that evaluators are shown, which are fixed when a study opens."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from annotator.errors import UserError
from annotator.formats.spool import SpooledList
from annotator.world.blocks import Colour
from annotator.world.game import Message
from evaluation.protocol.blinding import base_orders, surface_form
from evaluation.protocol.controls import control_positions, false_colours, false_utterance
from evaluation.studies.changes import Change
from evaluation.studies.models import Candidate, Scenario, Shown, Study
from evaluation.studies.rows import insert, link_candidates
from evaluation.studies.scenarios import in_chunks

REAL = 0  # in the place of a candidate's id: the real utterance has no row until the study opens


class Texts(Struct, gc=False):
    """Those of one scenario."""

    scenario: int
    game: int
    utterance: int
    real: str
    sources: dict[str, list[int]]  # the candidates that each text stands for


def texts_of(study: Study, scenarios: Sequence[Scenario]) -> list[Texts]:
    design = study.design
    editions = study.editions.filter(live=True).exclude(system=design.real_system.name)
    games = {scenario.item.game_id for scenario in scenarios}
    rows = Candidate._base_manager.filter(edition__in=list(editions), game__in=games)
    stored = defaultdict(list)
    columns = ("game", "utterance", "system", "pk", "text")
    for game, utterance, system, pk, text in rows.values_list(*columns):
        stored[game, utterance].append((system, pk, text))
    found = []
    one_form = partial(surface_form, english=study.setting.is_english)
    for scenario in scenarios:
        outputs = stored[scenario.key]
        said = scenario.version.events[scenario.item.moment]
        real = said.text if isinstance(said, Message) else ""
        if design.real_system in design.systems:
            outputs.append((design.real_system.name, REAL, real))
        sources: dict[str, list[int]] = {}
        for _, pk, text in sorted(outputs):
            shown = one_form(text) if design.one_surface_form else " ".join(text.split())
            sources.setdefault(shown, []).append(pk)
        found.append(Texts(scenario.pk, *scenario.key, real, sources))
    return found


class _Plan:
    """Chance is used in serving order. All else goes game by game, which decodes each game once."""

    def __init__(self, change: Change) -> None:
        study = change.study
        self._chunks = SpooledList[list[Texts]](list[Texts])
        self._controls: dict[int, str] = {}
        served = list(study.scenarios.order_by("item__position").values_list("pk", flat=True))
        self.size = len(served)
        places = sorted(control_positions(self.size, study.design.controls, study.seed))
        controlled = [served[place] for place in places]
        colours = self._read(change, set(controlled))
        rng = random.Random(f"control texts {study.seed}")
        for pk in controlled:
            if (false := colours[pk]) is not None:
                self._controls[pk] = false_utterance(false, rng)
        sizes = {texts.scenario: len(texts.sources) for texts in self}
        orders = base_orders([sizes[pk] for pk in served], study.seed)
        self.orders = dict(zip(served, orders, strict=True))

    def _read(self, change: Change, controlled: set[int]) -> dict[int, list[Colour] | None]:
        study = change.study
        systems = len(study.design.systems)
        colours = {}
        done = 0
        for scenarios in in_chunks(study.scenarios.order_by("item__game", "utterance")):
            change.progress("Preparing the texts", done, self.size)
            done += len(scenarios)
            found = texts_of(study, scenarios)
            for scenario, texts in zip(scenarios, found, strict=True):
                if sum(map(len, texts.sources.values())) != systems:
                    raise UserError(f"The study cannot open yet. {scenario} lacks an output.")
                if scenario.pk in controlled:
                    colours[scenario.pk] = false_colours(scenario.moment())
            self._chunks.append(found)
        return colours

    def __iter__(self) -> Iterator[Texts]:
        for chunk in self._chunks:
            for texts in chunk:
                if control := self._controls.get(texts.scenario):
                    texts.sources.setdefault(control, [])
                yield texts


def write_shown(change: Change) -> None:
    """Nothing reads a draft's shown texts, so publishing the open state publishes them."""
    study = change.study
    plan = _Plan(change)
    real_name = study.design.real_system.name
    edition = change.new_edition(real_name)

    def write(batch: list[Texts]) -> None:
        placed = [
            (texts, position, text)
            for texts in batch
            for position, text in zip(plan.orders[texts.scenario], texts.sources, strict=True)
        ]
        rows = ((texts.scenario, position, text) for texts, position, text in placed)
        insert(Shown, ["scenario", "position", "text"], rows)
        made = Shown.objects.filter(scenario__in=[texts.scenario for texts in batch])
        columns = ("scenario", "position", "pk")
        ids = {(at, position): pk for at, position, pk in made.values_list(*columns)}
        links = []
        real = []
        for texts, position, text in placed:
            shown = ids[texts.scenario, position]
            links += [(shown, pk) for pk in texts.sources[text] if pk != REAL]
            if REAL in texts.sources[text]:
                real.append((texts.game, texts.utterance, texts.real, shown))
        link_candidates(links)
        names = ["game", "utterance", "text", "shown"]
        insert(Candidate, names, real, study=study.pk, edition=edition.pk, system=real_name)

    change.write("Saving the texts", plan, plan.size, write)
