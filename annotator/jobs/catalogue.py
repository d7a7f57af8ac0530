"""What exists to be run, by name. Apps fill it from their `tasks` modules at start-up, so pages can
offer a model or queue its task without importing it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from annotator.accounts.models import Project
from annotator.errors import UserError
from annotator.jobs.models import Queue

Kind = Literal["generator", "parser", "segmenter"]
Split = Callable[..., list[dict[str, Any]]]
Obstacle = Callable[..., str]
TaskFunction = TypeVar("TaskFunction", bound=Callable[..., str])


class StoppedError(Exception):
    """What `progress` raises once the job has been cancelled, or handed to another worker."""


class ObsoleteError(UserError):
    """What the job was to work on has gone. It ends as cancelled, with this message."""


@dataclass(frozen=True)
class Task:
    run: Callable[..., str]
    queue: Queue
    split: Split | None = None
    obstacle: Obstacle | None = None
    keeps: str = ""


@dataclass(frozen=True)
class ModelEntry:
    name: str
    kind: Kind
    task: str  # applies the model
    card: Mapping[str, Any] = field(default_factory=dict)
    unavailable: str = ""  # why it cannot run here, if it cannot
    lacks: Callable[[Project], str] = lambda _: ""  # what a project must do before it can use the model
    weights: Callable[[Project], str] = lambda _: ""  # the label of the weights that a project uses


TASKS: dict[str, Task] = {}
MODELS: dict[str, ModelEntry] = {}


def task(
    name: str,
    queue: Queue = Queue.QUICK,
    split: Split | None = None,
    *,
    obstacle: Obstacle | None = None,
    keeps: str = "",
) -> Callable[[TaskFunction], TaskFunction]:
    """Register `function(project, progress, **arguments)`, which returns a sentence on its outcome.

    A task takes ids and must be safe to run twice, because a job is run again if its worker dies.

    `split(project, **arguments)` shares a large job among the workers. It returns the arguments to add for each
    part. When all the parts are done the job itself runs, and finds nothing left to do.

    `obstacle(project, **arguments)` says why trying the job again is of no use, if it is not.

    A task that saves as it goes says in `keeps` what stays when it is cancelled.
    """

    def register(function: TaskFunction) -> TaskFunction:
        TASKS[name] = Task(function, queue, split, obstacle, keeps)
        return function

    return register


def models_of(kind: Kind) -> list[ModelEntry]:
    return [entry for entry in MODELS.values() if entry.kind == kind]


def find_model(name: str, kind: Kind) -> ModelEntry:
    entry = MODELS.get(name)
    if entry is None or entry.kind != kind:
        raise UserError(f"There is no {kind} {name!r}. Choose from: {', '.join(m.name for m in models_of(kind))}.")
    if entry.unavailable:
        raise UserError(f"{name} cannot run here. {entry.unavailable}")
    return entry
