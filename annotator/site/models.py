from django.db import models


class Process(models.Model):
    """A server or a worker that uses this PostgreSQL database. See `presence.py`."""

    name = models.CharField(max_length=400, primary_key=True)
    heartbeat = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
