from django.db import models

from annotator.accounts.models import User
from annotator.discourse.models.graphs import StoredGraph

COPY = "copy-of-"  # begins the key of a comment that a review took from another graph


class Comment(models.Model):
    """A remark on a unit, or on the link between two. It outlives what it is about."""

    graph = models.ForeignKey(StoredGraph, models.CASCADE, related_name="comments")
    key = models.CharField(max_length=64, help_text="The writer's idempotency key.")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    target = models.CharField(max_length=64, help_text="The unit or group, or the link's target.")
    source = models.CharField(
        max_length=64, blank=True, help_text="The link's source. Empty for a unit."
    )
    quote = models.CharField(max_length=200, help_text="The target's text at the time.")
    text = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["graph", "key"], name="one_comment_a_key")]

    def __str__(self) -> str:
        return f"Comment by {self.author}"
