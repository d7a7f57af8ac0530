"""Comparing a project's parsers: shipped, retrained and uploaded."""

from collections.abc import Collection, Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from annotator.accounts.models import Project
from annotator.corpus.models import Game
from annotator.discourse.campaigns.plans import Key, Text
from annotator.discourse.casts import casts_of
from annotator.discourse.corpus_forms import corpus_or_all
from annotator.discourse.familiarity import caution, saw
from annotator.discourse.gold import find_sets, gold_graphs
from annotator.discourse.models import UploadedParser
from annotator.errors import UserError
from annotator.predictors import MODELS
from annotator.progress import Progress
from annotator.sdrt.casting import in_roles
from annotator.sdrt.filtering import keep_types
from annotator.sdrt.graph import Graph
from evaluation.reports.discourse.labels import Labels
from evaluation.stats.parser_report import Entrant, GoldDialogue, parser_report
from evaluation.stats.parser_scores import CUTOFF
from parser_worker.collection.material import gold_dialogues
from parser_worker.collection.versions import Version, parser_versions
from parser_worker.interfaces import Parser
from parser_worker.models import Comparison

MOST_PARSERS = 8
MOST_CUTOFF = 1000


class ComparisonPlan(Struct, forbid_unknown_fields=True):
    """`graphs` holds `approved`, `imported`, `campaign:<id>` or `file:<name>`.

    `cutoff` is for Llamipa's convention. `corpus` is a name.
    """

    key: Key
    parsers: Annotated[list[Text], Meta(min_length=1, max_length=MOST_PARSERS)]
    graphs: Annotated[list[str], Meta(min_length=1)]
    split: Literal["all", "train", "val", "test", "none"] = "all"
    cutoff: Annotated[int, Meta(ge=1, le=MOST_CUTOFF)] = CUTOFF
    corpus: Text = ""


def comparable_parsers(project: Project) -> dict[str, Version | UploadedParser]:
    uploaded = UploadedParser.objects.filter(project=project).order_by("pk")
    own = {str(each): each for each in parser_versions(project)}
    return own | {each.name: each for each in uploaded}


def find_parsers(project: Project, names: Sequence[str]) -> list[Version | UploadedParser]:
    known = comparable_parsers(project)
    for name in names:
        if name not in known:
            advice = f"Choose from: {', '.join(known)}."
            raise UserError(f"This project has no parser {name!r} to compare. {advice}")
        if isinstance(version := known[name], Version):
            MODELS.find(version.model.name, "parser")
    return [known[name] for name in dict.fromkeys(names)]


def find_gold(project: Project, plan: ComparisonPlan) -> tuple[list[GoldDialogue], str]:
    corpus = corpus_or_all(project, plan.corpus)
    sets = find_sets(project, plan.graphs, corpus)
    games = set(project.games.of_split(plan.split).values_list("pk", flat=True))
    gold = gold_dialogues([stored for stored in gold_graphs(sets) if stored.game_id in games])
    if not gold:
        raise UserError("No gold graph fits this choice of graphs and split.")
    labels = ", ".join(each.label for each in sets)
    labels += f", of the corpus “{corpus}”" if corpus else ""
    return gold, labels if plan.split == "all" else f"{labels} (split: {plan.split})"


def parsed_entrant(
    version: Version,
    gold: Sequence[GoldDialogue],
    progress: Progress,
    types: Collection[str] | None = None,
) -> Entrant:
    """Its links on the gold units. With `types`, as an annotator would get them."""
    parser: Parser = version.load()
    graphs = {}
    ids = [each.game for each in gold]
    casts = casts_of(ids)
    for done, each in enumerate(gold):
        progress(f"Parsing with {version}", done, len(gold))
        units = in_roles(each.graph.units, casts.get(each.game, {}))
        links = parser.parse(units)
        if types is not None and any(link.type not in types for link in links):
            links = keep_types(links, parser.alternatives(units), types)
        graphs[each.game] = Graph(each.graph.units, tuple(links))
    games = Game.objects.select_related("corpus").in_bulk(ids).values()
    seen = {game.pk for game in games if saw(version, game)}
    said = caution(version, sorted({game.corpus for game in games}, key=str))
    return Entrant(str(version), version.provenance, graphs, seen, said)


def _uploaded_entrant(parser: UploadedParser) -> Entrant:
    rows = list(parser.predictions.all())
    seen = {row.game_id for row in rows if row.trained_on}
    return Entrant(parser.name, "uploaded", {row.game_id: row.graph for row in rows}, seen)


def report_data(
    project: Project,
    gold: Sequence[GoldDialogue],
    entrants: Sequence[Entrant],
    cutoff: int = CUTOFF,
) -> str:
    report = parser_report(gold, entrants, labels=Labels(project), cutoff=cutoff)
    return msgspec.json.encode(report).decode()


def fill_comparison(*, comparison: Comparison, plan: ComparisonPlan, progress: Progress) -> None:
    project = comparison.project
    gold, _ = find_gold(project, plan)
    entrants = [
        parsed_entrant(each, gold, progress)
        if isinstance(each, Version)
        else _uploaded_entrant(each)
        for each in find_parsers(project, plan.parsers)
    ]
    progress("Scoring")
    data = report_data(project, gold, entrants, plan.cutoff)
    Comparison.objects.filter(pk=comparison.pk, data="").update(data=data)
