"""Training a parser on each fold's other graphs, and recording the links that it disputes."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from django.db import transaction

from annotator.accounts.models import Project
from annotator.discourse.casts import casts_of
from annotator.discourse.corpus_forms import corpus_or_all
from annotator.discourse.familiarity import card_id
from annotator.discourse.gold import find_sets, gold_graphs, reserved_games
from annotator.discourse.models import StoredGraph
from annotator.discourse.parsing import relation_types
from annotator.errors import UserError
from annotator.progress import Progress, silent
from annotator.sdrt.casting import in_roles
from parser_worker.collection.material import annotated_game, kin_of
from parser_worker.ml.parsing.disputes import EPOCHS, FOLDS, Dispute, find_disputes
from parser_worker.ml.training.holding_out import deal_folds
from parser_worker.models import Doubt
from parser_worker.registry import DEFAULT_PARSER, load_parser
from parser_worker.retraining.runs import TrainingPlan, trained_weights


class SearchPlan(msgspec.Struct, frozen=True):
    graphs: Sequence[str]  # keys of `gold_sets`
    folds: int = FOLDS
    epochs: int = EPOCHS
    key: str = ""
    corpus: str = ""  # a name


class Fold(NamedTuple):
    checked: list[StoredGraph]
    learned: list[StoredGraph]


def make_folds(project: Project, plan: SearchPlan) -> list[Fold]:
    """The test split is checked like the rest, but never learned from."""
    graphs = gold_graphs(find_sets(project, plan.graphs, corpus_or_all(project, plan.corpus)))
    reserved = reserved_games(project)
    learnable = [stored for stored in graphs if stored.game_id not in reserved]
    folds = []
    for ids in deal_folds(kin_of(graphs), plan.folds):
        checked = [each for each in graphs if card_id(each.game) in ids]
        learned = [each for each in learnable if card_id(each.game) not in ids]
        folds.append(Fold(checked, learned))
    if not folds or not all(fold.learned for fold in folds):
        cause = "Each fold needs other dialogues to learn from, outside the test split."
        raise UserError(f"{cause} Choose more graphs.")
    return folds


@transaction.atomic
def record_disputes(stored: StoredGraph, disputes: Sequence[Dispute]) -> None:
    """In place of an earlier search's. What was dismissed stays dismissed."""
    Doubt.objects.filter(graph=stored, dismissed_by=None).delete()
    for link, preferred in disputes:
        parts = ("source", "target", "type")
        rival = {f"preferred_{part}": getattr(preferred, part) for part in parts}
        defaults = rival | {"confidence": preferred.confidence, "revision": stored.revision}
        Doubt.objects.get_or_create(
            graph=stored, source=link.source, target=link.target, type=link.type, defaults=defaults
        )


def check_fold(*, project: Project, fold: Fold, epochs: int, progress: Progress = silent) -> None:
    plan = TrainingPlan(DEFAULT_PARSER, settings={"epochs": str(epochs)})
    types = relation_types(project)
    games = [annotated_game(each, types) for each in fold.learned]
    with trained_weights(project, plan, games, progress) as weights:
        parser = load_parser(DEFAULT_PARSER, weights)
    casts = casts_of([stored.game_id for stored in fold.checked])
    for done, stored in enumerate(fold.checked):
        progress("Checking", done, len(fold.checked))
        graph = stored.graph
        units = in_roles(graph.units, casts.get(stored.game_id, {}))
        record_disputes(stored, find_disputes(graph, parser.alternatives(units)))
