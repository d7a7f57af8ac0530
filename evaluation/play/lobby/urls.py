from django.urls import path

from evaluation.play.lobby import api as routes
from evaluation.play.lobby import views

pages = [
    path("play/<int:pk>/", views.work, name="room-work"),
    path("play/games/<int:pk>/questions/", views.questions, name="match-questions"),
]
api = [
    path("rooms/<int:pk>/visit/", routes.Visit.as_view(), name="api-room-visit"),
    path("matches/<int:pk>/answers/", routes.AnswersAfter.as_view(), name="api-match-answers"),
]
