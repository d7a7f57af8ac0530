"""The Celery app. Its messages only wake workers: the job table is the truth."""

from celery import Celery
from kombu.transport import TRANSPORT_ALIASES

TRANSPORT_ALIASES["filesystem"] = "annotator.site.file_broker:Transport"

app = Celery("blocktalk")
app.config_from_object("django.conf:settings", namespace="CELERY")
