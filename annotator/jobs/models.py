from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.accounts.models import Project, User

REMEMBERED = timedelta(days=3)  # a failure is shown, and its files are kept, past a weekend


class Queue(models.TextChoices):
    """Slow work has its own queue, so that quick work never waits for it."""

    QUICK = "quick"
    SLOW = "slow"
    RESULTS = "results"  # someone is looking at a page that waits for these


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(heartbeat__gt=timezone.now() - settings.SILENCE)


class Worker(models.Model):
    """A running worker process. Its heartbeat stands for all the jobs that it holds."""

    name = models.CharField(max_length=300, unique=True)
    heartbeat = models.DateTimeField(default=timezone.now)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class JobQuerySet(models.QuerySet["Job"]):
    def orphaned(self) -> "JobQuerySet":
        return self.filter(state=Job.State.RUNNING).exclude(worker__in=Worker.objects.alive())


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SPLIT = "split"  # waiting for its parts
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING, State.SPLIT)
    STOPPED = (State.FAILED, State.CANCELLED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    title = models.CharField(max_length=300)
    task = models.CharField(max_length=100)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=20, choices=Queue)
    route = models.JSONField(
        default=list, help_text="The name and arguments of the page that shows the result."
    )
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    worker = models.ForeignKey(Worker, models.SET_NULL, null=True, related_name="jobs")
    run = models.PositiveIntegerField(
        default=0, help_text="Counts claims. Only the latest run may write to the row."
    )
    crashes = models.PositiveIntegerField(default=0)
    woken = models.DateTimeField(
        default=timezone.now, help_text="When the broker was last told of this job."
    )
    stage = models.CharField(max_length=200, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    message = models.TextField(blank=True, help_text="The outcome, or the error.")
    finished = models.DateTimeField(null=True)
    cancelling = models.BooleanField(
        default=False, help_text="Someone asked it to stop while it ran."
    )
    dismissed = models.BooleanField(default=False, help_text="Its failure is off the home page.")

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title

    @property
    def is_active(self) -> bool:
        return self.state in Job.ACTIVE


class Result(models.Model):
    """Something heavy that was computed from a project's work, and can be computed again.

    The row is made before its inputs are read, so a higher id means inputs that are no older.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="results")
    key = models.CharField(
        max_length=64, db_index=True, help_text="Stands for its kind and its arguments."
    )
    definitions = models.CharField(max_length=64, help_text="Stands for the code that made it.")
    stamp = models.CharField(
        max_length=64, help_text="Stands for its inputs. Empty if they changed meanwhile."
    )
    began = models.DateTimeField(default=timezone.now)
    size = models.BigIntegerField(null=True, help_text="In bytes. Null until it is whole.")
    withdrawn = models.BooleanField(default=False, help_text="It is about to be deleted.")

    def __str__(self) -> str:
        return f"Result {self.pk}"


class Piece(models.Model):
    """A compressed part of a result. They are read in order of id."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="pieces")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Piece of result {self.result_id}"
