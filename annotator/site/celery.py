"""The Celery app. Its messages only wake workers: the job table is the truth."""

import os

from celery import Celery
from kombu.transport import TRANSPORT_ALIASES

TRANSPORT_ALIASES["filesystem"] = "annotator.site.file_broker:Transport"

# A shell may hold another project's, and Celery lets them outrank its settings.
for _name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[_name]

app = Celery("blocktalk")
app.config_from_object("django.conf:settings", namespace="CELERY")
