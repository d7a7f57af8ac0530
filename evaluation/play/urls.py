from django.http import HttpResponse
from django.urls import path

from evaluation.play.live import urls as live

pages = [
    path("play/<int:pk>/", lambda request, **_: HttpResponse(), name="room-work"),  # placeholder
    *live.pages,
]
api = [*live.api]
