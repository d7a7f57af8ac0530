"""Finding a study's scenarios, and every system's output for each. It needs no judgment."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Literal

from django.db.models import QuerySet
from msgspec import Meta, Struct

from annotator.accounts.models import Project
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from annotator.searching import LONGEST_QUERY, search_terms, searchable
from annotator.world.game import Message
from annotator.world.turns import turn_in_words
from evaluation.protocol.sampling import Stage
from evaluation.protocol.shown_texts import real_output
from evaluation.reports.stamps import material_stamp, study_in
from evaluation.studies.models import Scenario, Study
from evaluation.studies.scenarios import in_chunks

SMALL = 1000  # scenarios


class Search(Struct, frozen=True, omit_defaults=True):
    """A scenario must meet every field that is set."""

    q: Annotated[str, Meta(max_length=LONGEST_QUERY)] = ""  # in its name, last message or outputs
    system: str = ""  # look for `q` only in this one's output
    stage: Stage | None = None
    only: Literal["shared", "missing"] | None = None  # two systems gave one output; one gave none

    @property
    def reads_outputs(self) -> bool:
        return bool(self.q.strip() or self.only)


def in_order(study: Study, search: Search) -> QuerySet[Scenario]:
    """Before the outputs are looked at."""
    rows = study.distinct_scenarios.order_by("item__position")
    return rows.filter(stage=search.stage) if search.stage else rows


def outputs_for(study: Study, scenarios: Sequence[Scenario]) -> list[dict[str, str | None]]:
    """As each system wrote it, or None if it has none yet. The scenarios come with their games."""
    design = study.design
    games = {scenario.item.game_id for scenario in scenarios}
    turns = {scenario.utterance for scenario in scenarios}
    stored: defaultdict[tuple[int, int], dict[str, str]] = defaultdict(dict)
    for system in design.systems:
        if system.source != "corpus":
            rows = study.outputs_of(system.name).filter(game__in=games, utterance__in=turns)
            for game, utterance, text in rows.values_list("game", "utterance", "text"):
                stored[game, utterance][system.name] = text
    found = []
    for scenario in scenarios:
        real = real_output(design.role, scenario.version.events, scenario.item.moment)
        own = stored[scenario.key] | {design.real_system.name: real}
        found.append({system.name: own.get(system.name) for system in design.systems})
    return found


def with_games(study: Study, keys: Sequence[int]) -> list[Scenario]:
    rows = study.scenarios.filter(pk__in=keys).order_by("item__position")
    return [scenario for chunk in in_chunks(rows) for scenario in chunk]


def last_message(scenario: Scenario) -> Message | None:
    before = reversed(scenario.version.events[: scenario.item.moment])
    return next((event for event in before if isinstance(event, Message)), None)


def _matches(
    study: Study, scenario: Scenario, outputs: dict[str, str | None], search: Search
) -> bool:
    given = [searchable(text) for text in outputs.values() if text is not None]
    if search.only == "missing" and len(given) == len(outputs):
        return False
    if search.only == "shared" and len(set(given)) == len(given):
        return False
    if search.system:
        text = searchable(outputs.get(search.system) or "")
    else:
        said = last_message(scenario)
        name = f"{scenario.item.game.name}, {turn_in_words(study.design.role, scenario.utterance)}"
        text = "\n".join([searchable(name), searchable(said.text if said else ""), *given])
    return all(searchable(term) in text for term in search_terms(search.q))


def _found(project: Project, progress: Progress, study: int, search: dict[str, str]) -> list[int]:
    """Texts are compared here, since databases differ in how they fold letters."""
    searched = study_in(project, study)
    wanted = Search(**search)  # type: ignore[arg-type]  # `found_by` made it from one
    rows = in_order(searched, wanted)
    total = rows.count()
    places = {}
    done = 0
    for chunk in in_chunks(rows.order_by("item__game", "utterance")):  # decodes each game once
        progress("Searching the outputs", done, total)
        done += len(chunk)
        for scenario, outputs in zip(chunk, outputs_for(searched, chunk), strict=True):
            if _matches(searched, scenario, outputs, wanted):
                places[scenario.item.position] = scenario.pk
    return [places[place] for place in sorted(places)]


def _stamp(project: Project, study: int, **_: object) -> object:
    searched = study_in(project, study)
    return material_stamp(searched), [system.name for system in searched.design.systems]


def _is_small(project: Project, study: int, **_: object) -> bool:
    return not study_in(project, study).scenarios.all()[SMALL:].exists()


FOUND = Kind("study-search", list[int], _found, _stamp, _is_small)


def found_by(study: Study, search: Search) -> Wanted[list[int]]:
    """The ids of the scenarios that match, in serving order."""
    fields = {name: value for name in search.__struct_fields__ if (value := getattr(search, name))}
    title = f"Search the outputs of {study}"
    return FOUND.of(study.project, title, ["study-browse", study.pk], study=study.pk, search=fields)
