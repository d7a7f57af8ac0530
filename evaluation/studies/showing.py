"""The texts that evaluators are shown, which are fixed when a study opens or a wave is added."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from msgspec import Struct

from annotator.assignments.models import Item
from annotator.errors import UserError
from annotator.formats.spool import SpooledList
from annotator.world.blocks import Colour
from evaluation.protocol.blinding import base_orders
from evaluation.protocol.controls import (
    control_positions,
    false_act,
    false_colours,
    false_utterance,
)
from evaluation.protocol.parts import people_part
from evaluation.protocol.shown_texts import real_output, shown_form
from evaluation.protocol.subsets import deal_subsets, even_places
from evaluation.studies.changes import Change
from evaluation.studies.models import Candidate, Edition, Scenario, Shown, Study
from evaluation.studies.rows import insert, link_candidates
from evaluation.studies.scenarios import in_chunks

REAL = 0  # in the place of a candidate's id: the real utterance has no row until it is shown


class Texts(Struct, gc=False):
    """Those of one scenario."""

    scenario: int
    game: int
    utterance: int
    real: str
    outputs: dict[str, tuple[int, str]]  # for each system, its candidate and how that is shown
    control: str = ""

    def keep(self, systems: Collection[str]) -> None:
        self.outputs = {name: each for name, each in self.outputs.items() if name in systems}

    @property
    def sources(self) -> dict[str, list[str]]:
        """The systems that each text stands for."""
        found: dict[str, list[str]] = {}
        for system, (_, text) in self.outputs.items():
            found.setdefault(text, []).append(system)
        if self.control:
            found.setdefault(self.control, [])
        return found


@dataclass(frozen=True)
class Material:
    """What a study opens with, or one wave of it."""

    study: Study
    scenarios: QuerySet[Scenario]
    systems: list[str]
    editions: list[Edition]  # of their outputs
    wave: int = 0

    @classmethod
    def of_draft(cls, study: Study) -> "Material":
        design = study.design
        editions = study.editions.filter(live=True).exclude(system=design.real_system.name)
        systems = [system.name for system in design.systems]
        return cls(study, study.scenarios.all(), systems, list(editions))

    @property
    def seed(self) -> int:
        return self.study.seed + (self.wave << 32)  # no study's own seed is as large

    @property
    def subset(self) -> int | None:
        """How many texts a screen has room for, if that is fixed."""
        shown = self.study.design.shown
        return shown if shown and shown <= len(self.systems) else None

    def served(self) -> list[int]:
        return list(self.scenarios.order_by("item__position").values_list("pk", flat=True))

    def drawn_for_people(self, wanted: int | None) -> set[int]:
        served = self.served()
        return {served[n] for n in people_part(len(served), wanted, self.study.seed, self.wave)}

    def texts(self, scenarios: Sequence[Scenario]) -> list[Texts]:
        design = self.study.design
        setting = self.study.setting
        games = {scenario.item.game_id for scenario in scenarios}
        rows = Candidate._base_manager.filter(edition__in=self.editions, game__in=games)
        stored = defaultdict(list)
        columns = ("game", "utterance", "system", "pk", "text")
        for game, utterance, system, pk, text in rows.values_list(*columns):
            stored[game, utterance].append((system, pk, text))
        found = []
        for scenario in scenarios:
            outputs = stored[scenario.key]
            real = real_output(design.role, scenario.version.events, scenario.item.moment)
            world = scenario.moment().world if design.role == "builder" else {}
            if design.real_system.name in self.systems:
                outputs.append((design.real_system.name, REAL, real))
            forms = {
                system: (pk, shown_form(text, design, setting, world))
                for system, pk, text in sorted(outputs)
            }
            found.append(Texts(scenario.pk, *scenario.key, real, forms))
        return found


def texts_of(study: Study, scenarios: Sequence[Scenario]) -> list[Texts]:
    """For a draft's preview, with as many systems as a screen will have."""
    material = Material.of_draft(study)
    found = material.texts(scenarios)
    if size := material.subset:
        subsets = deal_subsets(material.systems, size, len(found), f"preview {study.seed}")
        for texts, systems in zip(found, subsets, strict=True):
            texts.keep(systems)
    return found


class _Plan:
    """Chance is used in serving order. All else goes game by game, which decodes each game once."""

    def __init__(self, change: Change, material: Material, for_people: set[int]) -> None:
        self._material = material
        self._chunks = SpooledList[list[Texts]](list[Texts])
        self._controls: dict[int, str] = {}
        design = material.study.design
        seed = material.seed
        served = material.served()
        self.size = len(served)
        judged = [pk for pk in served if pk in for_people]
        places = sorted(control_positions(len(judged), design.controls, seed))
        controlled = [judged[place] for place in places]
        colours = self._read(change, set(controlled))
        rng = random.Random(f"control texts {seed}")
        for pk in controlled:
            if (false := colours.get(pk)) is not None:
                self._controls[pk] = false_utterance(false, rng)
        self._dealt: dict[int, frozenset[str]] = {}
        rest = [pk for pk in served if pk not in for_people]
        if size := material.subset:
            # A control takes a system's place, or its screen would stand out.
            self._deal([pk for pk in judged if pk in self._controls], size - 1, "controls")
            self._deal([pk for pk in judged if pk not in self._controls], size, "people")
            self._deal(rest, size, "models")
        if design.shown:
            screens = {texts.scenario: list(sources.values()) for texts, sources in self}
            served = judged + rest  # so that people's part is even by itself
            orders = even_places((screens[pk] for pk in served), material.study.overlap, str(seed))
        else:
            sizes = {texts.scenario: len(sources) for texts, sources in self}
            orders = base_orders([sizes[pk] for pk in served], seed)
        self.orders = dict(zip(served, orders, strict=True))

    def _deal(self, scenarios: list[int], size: int, part: str) -> None:
        material = self._material
        subsets = deal_subsets(material.systems, size, len(scenarios), f"{part} {material.seed}")
        self._dealt.update(zip(scenarios, subsets, strict=True))

    def _read(self, change: Change, controlled: set[int]) -> dict[int, list[Colour] | None]:
        material = self._material
        study = material.study
        colours = {}
        done = 0
        for scenarios in in_chunks(material.scenarios.order_by("item__game", "utterance")):
            change.progress("Preparing the texts", done, self.size)
            done += len(scenarios)
            found = material.texts(scenarios)
            for scenario, texts in zip(scenarios, found, strict=True):
                if len(texts.outputs) != len(material.systems):
                    lead = "It cannot be added" if material.wave else "The study cannot open"
                    raise UserError(f"{lead} yet. {scenario} lacks an output.")
                if scenario.pk in controlled and study.design.role == "builder":
                    seed = f"{material.seed} {scenario}"
                    if act := false_act(scenario.moment(), scenario.version.events, seed):
                        self._controls[scenario.pk] = act
                elif scenario.pk in controlled:
                    colours[scenario.pk] = false_colours(scenario.moment())
            self._chunks.append(found)
        return colours

    def __iter__(self) -> Iterator[tuple[Texts, dict[str, list[str]]]]:
        """Each scenario's texts, with the sources of those that it shows."""
        for chunk in self._chunks:
            for texts in chunk:
                texts.control = self._controls.get(texts.scenario, "")
                if texts.scenario in self._dealt:
                    texts.keep(self._dealt[texts.scenario])
                yield texts, texts.sources


def _mark(scenarios: list[int], for_people: set[int], tied: set[int], *, items: bool) -> None:
    """An opening that failed may have left other marks."""
    rows = Scenario._base_manager
    rows.filter(pk__in=scenarios).exclude(for_people=True, tied=False).update(
        for_people=True, tied=False
    )
    rest = [pk for pk in scenarios if pk not in for_people]
    rows.filter(pk__in=rest).update(for_people=False)
    rows.filter(pk__in=tied).update(tied=True)
    if items:
        Item.objects.filter(pk__in=scenarios, offered=False).update(offered=True, full=False)
        Item.objects.filter(pk__in=[*rest, *tied]).update(offered=False, full=True)


def write_shown(change: Change, material: Material, for_people: set[int], real: Edition) -> None:
    """Nothing reads these texts until their study is open, or their scenarios' edition is live.

    The real player's outputs get their rows in the edition `real`.
    """
    study = material.study
    design = study.design
    plan = _Plan(change, material, for_people)
    real_name = design.real_system.name
    only_ranks = all(each.kind in ("ranking", "text") for each in design.rubric.criteria)
    ranks = any(each.kind == "ranking" for each in design.rubric.criteria)
    spares_ties = only_ranks and ranks and bool(design.shown or material.wave)

    def write(batch: list[tuple[Texts, dict[str, list[str]]]]) -> None:
        keys = [texts.scenario for texts, _ in batch]
        placed = [
            (texts, position, text, systems)
            for texts, sources in batch
            for position, (text, systems) in zip(
                plan.orders[texts.scenario], sources.items(), strict=True
            )
        ]
        rows = ((texts.scenario, position, text) for texts, position, text, _ in placed)
        insert(Shown, ["scenario", "position", "text"], rows)
        made = Shown.objects.filter(scenario__in=keys).values_list("scenario", "position", "pk")
        ids = {(at, position): pk for at, position, pk in made}
        links = []
        real_shown = {}
        for texts, position, _, systems in placed:
            shown = ids[texts.scenario, position]
            links += [(shown, texts.outputs[each][0]) for each in systems if each != real_name]
            if real_name in systems:
                real_shown[texts.scenario] = shown
        link_candidates(links)
        if real_name in material.systems:
            said = ((t.game, t.utterance, t.real, real_shown.get(t.scenario)) for t, _ in batch)
            names = ["game", "utterance", "text", "shown"]
            insert(Candidate, names, said, study=study.pk, edition=real.pk, system=real_name)
        lone = {texts.scenario for texts, sources in batch if len(sources) == 1}
        tied = lone & for_people if spares_ties else set()
        _mark(keys, for_people, tied, items=not material.wave)

    change.write("Saving the texts", plan, plan.size, write)
