"""Training a model on what a project has imported."""

import hashlib
import shutil
import time
from collections.abc import Mapping
from pkgutil import resolve_name

from django.conf import settings as site
from django.core.files.base import ContentFile
from django.db import transaction

from annotator.accounts.models import Project
from annotator.errors import UserError
from annotator.progress import Progress, silent
from parser_worker.interfaces import Training
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY, Model, can_train
from parser_worker.training_data import training_games


def find_trainable(name: str) -> Model:
    models = {model.name: model for model in REGISTRY.values() if model.trainer}
    if name not in models:
        raise UserError(f"{name!r} is not a model that can be trained. Choose from: {', '.join(models)}.")
    return models[name]


def train_model(
    *, project: Project, name: str, seed: int = 0, settings: Mapping[str, str] = {}, progress: Progress = silent
) -> TrainedWeights:
    model = find_trainable(name)
    games = training_games(project, model.kind)
    if not can_train():
        raise UserError(
            "Training needs PyTorch. In the Blocktalk folder, run: .venv/bin/pip install -r requirements-train.txt"
        )
    digest = hashlib.sha256(repr((seed, sorted(settings.items()), games)).encode()).hexdigest()[:16]
    checkpoints = site.HOME / "checkpoints" / f"{name}-{digest}"
    checkpoints.mkdir(parents=True, exist_ok=True)
    lexicons = dict(project.lexicons.values_list("name", "entries"))
    began = time.monotonic()
    weights = resolve_name(model.trainer or "")(Training(games, seed, settings, lexicons, checkpoints, progress))
    card = {
        "data": f"{len(games)} {'games' if model.kind == 'generator' else 'imported graphs'}",
        "seed": seed,
        "settings": dict(settings),
        "training_time": f"{time.monotonic() - began:.0f} s",
        "games": [game.id for game in games],
    }
    file = ContentFile(weights, model.shipped.name)
    trained = TrainedWeights.objects.create(project=project, model=name, card=card, file=file)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return trained


def weights_in_use(project: Project, name: str) -> TrainedWeights | None:
    """None stands for the shipped weights."""
    return TrainedWeights.objects.filter(project=project, model=name, in_use=True).first()


@transaction.atomic
def use_weights(*, project: Project, name: str, weights: TrainedWeights | None) -> None:
    """With no weights, go back to the shipped ones."""
    TrainedWeights.objects.filter(project=project, model=name).update(in_use=False)
    if weights:
        TrainedWeights.objects.filter(pk=weights.pk).update(in_use=True)
