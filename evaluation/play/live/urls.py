from django.urls import path

from evaluation.play.live import api as routes
from evaluation.play.live import views

pages = [path("play/games/<int:pk>/", views.game, name="match")]
api = [
    path("matches/<int:pk>/", routes.OneMatch.as_view(), name="api-match"),
    path("matches/<int:pk>/stream/", routes.Stream.as_view(), name="api-match-stream"),
    path("matches/<int:pk>/steps/", routes.Steps.as_view(), name="api-match-steps"),
    path("matches/<int:pk>/presence/", routes.Presence.as_view(), name="api-match-presence"),
    path("matches/<int:pk>/give-up/", routes.GiveUp.as_view(), name="api-match-give-up"),
]
