from django.template.defaultfilters import pluralize

from annotator.accounts.models import Project
from annotator.jobs.catalogue import MODELS, ModelEntry, task
from annotator.jobs.models import Queue
from annotator.progress import Progress
from parser_worker import campaign_tasks, generating  # noqa: F401  # they register their tasks
from parser_worker.parsing import parse_games
from parser_worker.registry import REGISTRY
from parser_worker.retraining import train_model

_TASKS = {"generator": "generate", "parser": "parse", "segmenter": "parse"}
MODELS.update({m.name: ModelEntry(m.name, m.kind, _TASKS[m.kind], m.card) for m in REGISTRY.values()})


@task("parse")
def run_parse(project: Project, progress: Progress, games: list[int], model: str) -> str:
    graphs = parse_games(project=project, games=games, model=model, progress=progress)
    return f"Suggested {sum(g.link_count for g in graphs):,} links in {len(graphs):,} dialogue{pluralize(graphs)}."


@task("train", Queue.SLOW)
def run_train(project: Project, progress: Progress, model: str) -> str:
    weights = train_model(project=project, name=model, progress=progress)
    return f"Trained {weights} on {weights.card['data']}. Choose it on the Models page to use it."
