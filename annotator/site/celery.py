"""The Celery app. Its messages only wake workers: the job table is the truth."""

from celery import Celery

app = Celery("blocktalk")
app.config_from_object("django.conf:settings", namespace="CELERY")
