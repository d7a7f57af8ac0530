"""The health check."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryFile, gettempdir

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotator.jobs.models import Worker
from annotator.limits import MB
from annotator.site.broker import FILES
from annotator.site.celery import app

LEAST_FREE = 16 * MB  # on a disk with less, a large write or download already fails

_QUICKLY = {"socket_connect_timeout": 1, "socket_timeout": 1}


def _broker_answers() -> bool:
    """It connects as Celery does, so the two cannot disagree."""
    address = settings.CELERY_BROKER_URL
    if address == FILES:
        return os.access(settings.BROKER_FOLDER, os.W_OK)
    try:
        with app.connection_for_write(address, transport_options=_QUICKLY) as broker:
            return bool(broker.default_channel.client.ping())
    except Exception:  # kombu's, the Redis client's, or the TLS library's
        return False


def _has_room(folder: Path) -> bool:
    """Only a write shows a quota, a lack of inodes or a disk that has become read-only."""
    with TemporaryFile(dir=folder, buffering=0) as file:
        file.write(bytes(4096))
    return shutil.disk_usage(folder).free >= LEAST_FREE


def _disks_have_room() -> bool:
    """Uploads and downloads pass through the folder for temporary files."""
    try:
        folders = {settings.HOME, Path(gettempdir())}
        if connection.vendor == "sqlite":
            folders.add(Path(connection.settings_dict["NAME"]).parent)
        return all(map(_has_room, folders))
    except OSError:
        return False


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Only `?all` fails for more than the database, which is all that a load balancer needs."""
    database = True
    try:
        workers = Worker.objects.alive().count()
    except Error:
        database = False
        workers = 0
    broker = _broker_answers()
    room = _disks_have_room()
    well = database and ("all" not in request.GET or (broker and room and workers > 0))
    states = {
        "database": "ok" if database else "unreachable",
        "broker": "ok" if broker else "unreachable",
        "disk": "ok" if room else "full",
        "workers": workers,
    }
    return JsonResponse(states, status=200 if well else 503)
