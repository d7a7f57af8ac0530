"""Which of a model's weights a project uses."""

from django.db import transaction

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.errors import ConflictError
from parser_worker.collection.versions import version_in_use
from parser_worker.models import TrainedWeights


@transaction.atomic
def use_weights(*, project: Project, name: str, weights: TrainedWeights | None) -> None:
    """With no weights, go back to the shipped ones."""
    lock_project(project)
    TrainedWeights.objects.filter(project=project, model=name).update(in_use=False)
    if weights:
        TrainedWeights.objects.filter(pk=weights.pk).update(in_use=True)


@transaction.atomic
def promote(*, weights: TrainedWeights) -> None:
    lock_project(weights.project)
    if (old := version_in_use(weights.project, weights.model).trained) != weights:
        TrainedWeights.objects.filter(pk=weights.pk).update(replaced=old)
        # Or roll-backs could circle.
        TrainedWeights.objects.filter(replaced=weights).update(replaced=weights.replaced)
        use_weights(project=weights.project, name=weights.model, weights=weights)


@transaction.atomic
def roll_back(*, weights: TrainedWeights) -> None:
    """Return to the weights that these replaced."""
    lock_project(weights.project)
    weights.refresh_from_db()
    if not weights.in_use:
        raise ConflictError(f"{weights} is not in use, so there is nothing to roll back.")
    use_weights(project=weights.project, name=weights.model, weights=weights.replaced)
