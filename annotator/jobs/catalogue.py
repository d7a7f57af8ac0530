"""Tasks, by the names that the job table stores. Each app defines its own in its `tasks` module."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from annotator.errors import UserError
from annotator.jobs.models import Queue

Work = Callable[..., str]
Split = Callable[..., list[dict[str, Any]]]
Obstacle = Callable[..., str]


class StoppedError(Exception):
    """What `progress` raises once the job has been cancelled, or handed to another worker."""


class ObsoleteError(UserError):
    """What the job was to work on has gone. It ends as cancelled, with this message."""


@dataclass(frozen=True)
class Task:
    name: str  # stored with its jobs, so it never changes
    run: Work
    queue: Queue
    split: Split | None
    obstacle: Obstacle | None
    keeps: str


TASKS: dict[str, Task] = {}


def task(
    name: str,
    queue: Queue = Queue.QUICK,
    split: Split | None = None,
    *,
    obstacle: Obstacle | None = None,
    keeps: str = "",
) -> Callable[[Work], Task]:
    """Make a task of `function(project, progress, **arguments)`, which words its outcome.

    A task takes ids and must be safe to run twice, because a job is run again if its worker dies.

    `split(project, **arguments)` shares a large job among the workers. It returns the arguments to
    add for each part. When all the parts are done the job itself runs, and finds nothing to do.

    `obstacle(project, **arguments)` says why trying the job again is of no use, if it is not.

    A task that saves as it goes says in `keeps` what stays when it is cancelled.
    """

    def register(function: Work) -> Task:
        TASKS[name] = Task(name, function, queue, split, obstacle, keeps)
        return TASKS[name]

    return register
