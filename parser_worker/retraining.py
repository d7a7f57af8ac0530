"""Training a model on what a project has imported."""

import time
from pkgutil import resolve_name

from django.core.files.base import ContentFile
from django.db import transaction

from annotator.accounts.models import Project
from annotator.discourse.models import StoredGraph
from annotator.errors import UserError
from annotator.progress import Progress, silent
from annotator.sdrt.graph import Dialogue
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY, can_train


def training_dialogues(project: Project) -> list[Dialogue]:
    """One imported graph a game, in a fixed order.

    The demo and the test split are left out. So are files named DEV… or TEST…, which is all that marks
    the MSDC's held-out dialogues when the MDC's splits have not been imported.
    """
    graphs = (
        StoredGraph.objects.filter(game__in=project.games.real(), source=StoredGraph.Source.IMPORT, link_count__gt=0)
        .exclude(game__target__split="test")
        .exclude(label__iregex=r"(^|[^a-z])(dev|test)([^a-z]|$)")
        .select_related("game")
        .order_by("game__dialogue_id", "pk")
    )
    return list({stored.game_id: Dialogue(stored.game.dialogue_id, stored.graph) for stored in graphs}.values())


def find_trainer(name: str) -> str:
    trainers = {model.name: model.trainer for model in REGISTRY.values() if model.trainer}
    if name not in trainers:
        raise UserError(f"{name!r} is not a model that can be trained. Choose from: {', '.join(trainers)}.")
    return trainers[name]


def train_model(*, project: Project, name: str, seed: int = 0, progress: Progress = silent) -> TrainedWeights:
    trainer = find_trainer(name)
    dialogues = training_dialogues(project)
    if not dialogues:
        raise UserError("There is nothing to train on. Import graphs from outside the test split, such as the MSDC's.")
    if not can_train():
        raise UserError(
            "Training needs PyTorch. In the Blocktalk folder, run: .venv/bin/pip install -r requirements-train.txt"
        )
    began = time.monotonic()
    weights = resolve_name(trainer)(dialogues, seed=seed, progress=lambda done, of: progress("Training", done, of))
    card = {
        "data": f"{len(dialogues)} imported graphs",
        "seed": seed,
        "training_time": f"{time.monotonic() - began:.0f} s",
        "games": [dialogue.id for dialogue in dialogues],
    }
    return TrainedWeights.objects.create(
        project=project, model=name, card=card, file=ContentFile(weights, f"{name}.onnx")
    )


@transaction.atomic
def use_weights(*, project: Project, name: str, weights: TrainedWeights | None) -> None:
    """With no weights, go back to the shipped ones."""
    TrainedWeights.objects.filter(project=project, model=name).update(in_use=False)
    if weights:
        TrainedWeights.objects.filter(pk=weights.pk).update(in_use=True)
