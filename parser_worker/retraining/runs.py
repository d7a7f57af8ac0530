"""Training a model on a project's material, and scoring the result beside the old weights."""

import hashlib
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import msgspec
from django.conf import settings as site
from django.core.files.base import ContentFile

from annotator.accounts.models import Project
from annotator.discourse.campaigns.plans import LARGEST_SEED
from annotator.discourse.corpus_forms import corpus_or_all
from annotator.discourse.familiarity import card_id, card_key, saw
from annotator.discourse.gold import IMPORTED, find_sets
from annotator.discourse.models import StoredGraph
from annotator.discourse.parsing import relation_types
from annotator.errors import UserError
from annotator.progress import Progress, silent
from annotator.rubrics.rubric import Criterion
from annotator.wording import counted
from evaluation.reports.discourse.parser_page import headline
from parser_worker.collection.material import (
    annotated_game,
    criteria_of,
    gold_dialogues,
    kin_of,
    part_learned,
    require_graphs,
    train_split,
)
from parser_worker.collection.versions import Version, version_in_use
from parser_worker.comparing.comparisons import parsed_entrant, report_data
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.entry import Model
from parser_worker.ml.training import holding_out
from parser_worker.ml.training.extra import TO_TRAIN, lacking
from parser_worker.ml.training.options import read_options
from parser_worker.models import Comparison, TrainedWeights
from parser_worker.registry import DEFAULT_PARSER, REGISTRY

MOST_HELD_OUT = 50  # per cent
_CHECKPOINT_SECONDS = 7 * 24 * 3600


class TrainingPlan(msgspec.Struct, frozen=True):
    model: str
    seed: int = 0
    settings: Mapping[str, str] = {}
    graphs: Sequence[str] = (IMPORTED,)  # keys of `gold_sets`
    hold_out: int = 0  # per cent
    key: str = ""
    corpus: str = ""  # a name


def read_settings(pairs: Iterable[str]) -> dict[str, str]:
    settings = {}
    for pair in pairs:
        key, sign, settings[key] = pair.partition("=")
        if not sign:
            raise UserError(f"Write each setting as KEY=VALUE, and not as {pair!r}.")
    return settings


def find_trainable(name: str) -> Model:
    models = {model.name: model for model in REGISTRY.values() if model.trainer}
    if name not in models:
        choices = ", ".join(models)
        raise UserError(f"{name!r} is not a model that can be trained. Choose from: {choices}.")
    return models[name]


def training_problem(model: Model) -> str:
    """Why it cannot be trained here, if it cannot."""
    return lacking([*TO_TRAIN, *model.packages])


def require_trainer(model: Model) -> None:
    if problem := training_problem(model):
        raise UserError(f"{model.name} cannot be trained here. {problem}")


def _checked_model(plan: TrainingPlan) -> Model:
    model = find_trainable(plan.model)
    require_trainer(model)
    read_options(plan.settings, model.settings)
    if not 0 <= plan.seed <= LARGEST_SEED:
        raise UserError(f"Give a seed from 0 to {LARGEST_SEED}.")
    if not 0 <= plan.hold_out <= MOST_HELD_OUT:
        raise UserError(f"Hold out from 0 to {MOST_HELD_OUT} per cent of the dialogues.")
    if plan.hold_out and model.kind != "parser":
        what = f"{model.name} is a {model.kind}"
        raise UserError(f"Only a parser is scored on held-out dialogues, and {what}.")
    if model.plays and tuple(plan.graphs) != (IMPORTED,):
        source = "the games of the train split"
        raise UserError(f"A {model.kind} learns from {source}, not from chosen graphs.")
    return model


@contextmanager
def trained_weights(
    project: Project,
    plan: TrainingPlan,
    games: Sequence[TrainingGame],
    progress: Progress,
    criteria: Sequence[Criterion] = (),
) -> Iterator[bytes]:
    """The checkpoints stay until the caller has dealt with the weights."""
    identity = repr((plan.seed, sorted(plan.settings.items()), games))
    digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
    checkpoints = site.HOME / "checkpoints" / f"{plan.model}-{digest}"
    checkpoints.mkdir(parents=True, exist_ok=True)
    checkpoints.touch()  # or an old one could be cleared while its training goes on
    lexicons = dict(project.lexicons.values_list("name", "entries"))
    training = Training(games, plan.seed, plan.settings, lexicons, checkpoints, progress, criteria)
    yield REGISTRY[plan.model].train(training)
    shutil.rmtree(checkpoints, ignore_errors=True)


def clear_checkpoints() -> None:
    """Those of trainings that were cancelled or failed, and that nobody has taken up again."""
    for folder in (site.HOME / "checkpoints").glob("*"):
        with suppress(OSError):  # its training has just ended
            if time.time() - folder.stat().st_mtime > _CHECKPOINT_SECONDS:
                shutil.rmtree(folder)


def _old_version(project: Project, name: str) -> Version:
    """What new weights are measured against. A parser's first weights meet the default parser."""
    version = version_in_use(project, name)
    return version if version.exists else version_in_use(project, DEFAULT_PARSER)


def _material(
    project: Project, model: Model, plan: TrainingPlan
) -> tuple[list[TrainingGame], list[Criterion], dict[str, object]]:
    """The games to learn from, what their labels answer, and what the card says of them."""
    corpus = corpus_or_all(project, plan.corpus)
    whose = f" of “{corpus}”" if corpus else ""
    if model.plays:
        games = train_split(project, model, corpus)
        return games, [], {"data": counted(len(games), "game") + whose}
    part = part_learned(model)
    graphs = require_graphs(project, plan.graphs, corpus, part)
    types = relation_types(project)
    old = _old_version(project, model.name)
    seen = {card_id(stored.game) for stored in graphs if saw(old, stored.game)}
    held = holding_out.hold_out(
        kin_of(graphs), plan.hold_out / 100, seen=seen, held_before=old.card.get("held_out", ())
    )
    graphs = [stored for stored in graphs if card_id(stored.game) not in held]
    imported = sum(stored.source == StoredGraph.Source.IMPORT for stored in graphs)
    counts = {"campaign": len(graphs) - imported, "imported": imported}
    data = " and ".join(counted(n, f"{kind} graph") for kind, n in counts.items() if n)
    corpora = {stored.game.corpus for stored in graphs}
    about: dict[str, object] = {
        "data": data + whose,
        "corpora": sorted(set(map(card_key, corpora))),
        "sources": [each.label for each in find_sets(project, plan.graphs, corpus, part)],
        "held_out": sorted(held),
    }
    criteria = criteria_of(graphs) if part == "labels" else []
    return [annotated_game(stored, types) for stored in graphs], criteria, about


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"


def _train(project: Project, plan: TrainingPlan, progress: Progress) -> TrainedWeights:
    model = _checked_model(plan)
    games, criteria, about = _material(project, model, plan)
    began = time.monotonic()
    with trained_weights(project, plan, games, progress, criteria) as weights:
        card = about | {"seed": plan.seed, "settings": dict(plan.settings)}
        card["training_time"] = _duration(time.monotonic() - began)
        card["games"] = [game.id for game in games]
        if criteria:
            card["scores"] = model.load(weights).settings.scores
        file = ContentFile(weights, model.shipped.name)
        return TrainedWeights.objects.create(
            project=project, model=model.name, key=plan.key, card=card, file=file
        )


def _compare_with_old(weights: TrainedWeights, plan: TrainingPlan, progress: Progress) -> None:
    project = weights.project
    types = relation_types(project)
    held = set(weights.card["held_out"])
    graphs = require_graphs(project, plan.graphs, corpus_or_all(project, plan.corpus))
    graphs = [each for each in graphs if card_id(each.game) in held]
    gold = gold_dialogues(graphs, types)
    entrants = [parsed_entrant(Version(REGISTRY[weights.model], weights), gold, progress, types)]
    if (old := _old_version(project, weights.model)).trained != weights:
        # The new weights are scored even if the old ones cannot run, say from a damaged file.
        with suppress(UserError):
            entrants.insert(0, parsed_entrant(old, gold, progress, types))
    weights.comparison = Comparison.objects.create(
        project=project,
        title=", ".join(entrant.name for entrant in entrants),
        about=f"Held out from the training of {weights}",
        data=report_data(project, gold, entrants),
    )
    weights.save(update_fields=["comparison"])


def retrain(*, project: Project, plan: TrainingPlan, progress: Progress = silent) -> TrainedWeights:
    """The new weights are not used until they are promoted.

    A repeated key goes on from what it has done.
    """
    saved = TrainedWeights.objects.filter(project=project, key=plan.key)
    earlier = saved.first() if plan.key else None
    weights = earlier or _train(project, plan, progress)
    if weights.card.get("held_out") and not weights.comparison:
        _compare_with_old(weights, plan, progress)
    return weights


def outcome(weights: TrainedWeights) -> str:
    data = weights.card["data"]
    lines = [f"Trained {weights} on {data}. Promote it on the Models page to use it."]
    lines += [f"{name}: {score}" for name, score in weights.card.get("scores", {}).items()]
    if report := weights.comparison and weights.comparison.report:
        lines.append(f"On {counted(len(report.dialogues), 'held-out dialogue')}:")
        for name, link, typed in headline(report):
            lines.append(f"{name}: link F1 {link}, typed F1 {typed}")
        lines += report.warnings
    return "\n".join(lines)


def check_plan(project: Project, plan: TrainingPlan) -> None:
    """Whatever can be refused before training begins is refused here, and not by the job."""
    _material(project, _checked_model(plan), plan)
