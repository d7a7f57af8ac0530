"""The health check."""

import os

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotator.jobs.models import Worker


def _broker_answers() -> bool:
    if settings.CELERY_BROKER_URL.startswith("filesystem"):
        return os.access(settings.BROKER_FOLDER, os.W_OK)
    import redis  # slow to import, and one machine does not need it

    try:
        with redis.Redis.from_url(settings.CELERY_BROKER_URL, socket_connect_timeout=1, socket_timeout=1) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """People can judge and annotate with the database alone, so only `?all` fails for the broker or the workers."""
    try:
        database, workers = True, Worker.objects.alive().count()
    except Error:
        database, workers = False, 0
    broker = _broker_answers()
    well = database and ("all" not in request.GET or (broker and workers > 0))
    states = {name: "ok" if up else "unreachable" for name, up in (("database", database), ("broker", broker))}
    return JsonResponse(states | {"workers": workers}, status=200 if well else 503)
