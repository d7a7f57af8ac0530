"""A project's games and graphs, as models learn from them and are scored on them.

Nothing learns from the demo or the test split.
"""

import dataclasses
from collections.abc import Collection, Sequence

from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.corpus.fitting import Fit
from annotator.corpus.models import Corpus, Game
from annotator.discourse.familiarity import card_id
from annotator.discourse.gold import IMPORTED, Part, find_sets, gold_graphs, reserved_games
from annotator.discourse.models import StoredGraph
from annotator.discourse.schemes import scheme_of
from annotator.errors import UserError
from annotator.formats.corpora import MDC
from annotator.rubrics.rubric import Criterion
from annotator.sdrt.casting import cast_of, in_roles
from annotator.sdrt.graph import Graph
from evaluation.stats.parser_report import GoldDialogue
from parser_worker.interfaces import TrainingGame
from parser_worker.ml.entry import Model
from parser_worker.ml.training.holding_out import Kin, find_kin

_NOTHING = "There is nothing to train on."


def part_learned(model: Model) -> Part:
    return "labels" if model.kind == "tagger" else "links"


def learnable_graphs(
    project: Project, sets: Collection[str], corpus: Corpus | None = None, part: Part = "links"
) -> list[StoredGraph]:
    """`sets` holds keys of `gold_sets`."""
    reserved = reserved_games(project)
    graphs = gold_graphs(find_sets(project, sets, corpus, part))
    return [stored for stored in graphs if stored.game_id not in reserved]


def require_graphs(
    project: Project, sets: Collection[str], corpus: Corpus | None = None, part: Part = "links"
) -> list[StoredGraph]:
    if graphs := learnable_graphs(project, sets, corpus, part):
        return graphs
    if gold_graphs(find_sets(project, sets, corpus, part)):
        cause = "These graphs are all of the test split, which nothing learns from."
        raise UserError(f"{_NOTHING} {cause}")
    cure = f"Import or approve graphs with {part} outside the test split."
    raise UserError(f"{_NOTHING} {cure} A file named dev or test counts only if chosen.")


def _graph(stored: StoredGraph, types: Collection[str] | None) -> Graph:
    graph = stored.graph
    if types is None:
        return graph
    return replace(graph, links=tuple(link for link in graph.links if link.type in types))


def kin_of(graphs: Sequence[StoredGraph]) -> dict[str, Kin]:
    targets = {card_id(each.game): each.game.target.name for each in graphs if each.game.target}
    return find_kin({card_id(each.game): each.graph for each in graphs}, targets)


def gold_dialogues(
    graphs: Sequence[StoredGraph], types: Collection[str] | None = None
) -> list[GoldDialogue]:
    kin = kin_of(graphs)
    clusters = (kin[card_id(each.game)].cluster for each in graphs)
    return [
        GoldDialogue(each.game_id, each.game.dialogue_id, cluster, _graph(each, types))
        for each, cluster in zip(graphs, clusters, strict=True)
    ]


def _training_game(game: Game, graph: Graph | None) -> TrainingGame:
    target_name = game.target.name if game.target else ""
    events = game.version.events
    if graph:
        graph = replace(graph, units=in_roles(graph.units, cast_of(events)))
    return TrainingGame(card_id(game), events, graph, target_name, game.target_world, game.backdrop)


def annotated_game(stored: StoredGraph, types: Collection[str]) -> TrainingGame:
    """Without the links whose type has left the project's set, so that no model learns to suggest
    it."""
    return _training_game(stored.game, _graph(stored, types))


def criteria_of(graphs: Sequence[StoredGraph]) -> list[Criterion]:
    """What their labels answer. Criteria of one name and kind are one, with all their options."""
    found: dict[str, Criterion] = {}
    for stored in graphs:
        for criterion in scheme_of(stored).criteria:
            if not criterion.options:
                continue
            known = found.setdefault(criterion.name, criterion)
            more = tuple(each for each in criterion.options if each.label not in known.labels)
            try:
                if known.kind != criterion.kind:
                    raise ValueError("They are of different kinds")
                found[criterion.name] = replace(known, options=known.options + more)
            except ValueError as error:
                clash = f"Two criteria called “{criterion.name}” cannot be learned as one."
                raise UserError(f"{clash} {error}. Choose fewer sets of graphs.") from None
    return list(found.values())


def usual_corpus(project: Project) -> Corpus | None:
    """What a generator learns from unless it is told otherwise, whatever else is imported."""
    train = project.games.of_split("train").with_target()
    return project.corpora.filter(key=MDC.key, pk__in=train.values("corpus")).first()


def generator_games(project: Project, model: Model, corpus: Corpus | None) -> QuerySet[Game]:
    """Those of the train split that it knows."""
    fit = Fit(project.games.of_split("train").of_corpus(corpus or usual_corpus(project)))
    needs = dataclasses.replace(model.needs, target=model.kind == "generator")
    if (games := fit.known(needs)).exists():
        return games
    reasons = fit.obstacles(model.name, needs)
    if corpus:
        reasons = reasons or Fit(corpus.games.all()).obstacles(model.name, needs)
        cause = reasons[0] if reasons else f"“{corpus}” has no train split."
        raise UserError(f"{_NOTHING} {cause}")
    raise UserError(
        " ".join([_NOTHING, *reasons[:3], "Import the MDC's logs, targets and splits."])
    )


def train_split(project: Project, model: Model, corpus: Corpus | None = None) -> list[TrainingGame]:
    """What a generator or a Builder learns from."""
    games = generator_games(project, model, corpus).select_related("current", "target", "corpus")
    imported = learnable_graphs(project, [IMPORTED], corpus)
    graphs = {stored.game_id: stored.graph for stored in imported}
    ordered = games.order_by("dialogue_id", "pk")
    return [_training_game(game, graphs.get(game.pk)) for game in ordered]
