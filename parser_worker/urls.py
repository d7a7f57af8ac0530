from django.urls import URLPattern, path

from parser_worker import views

pages = [
    path("models/", views.models, name="models"),
    path("models/train/", views.train, name="train"),
    path("models/weights/<int:pk>/", views.weights, name="weights"),
    path("games/<int:pk>/parse/", views.parse_game, name="parse-game"),
    path("demo/load/", views.add_demo, name="load-demo"),
]
api: list[URLPattern] = []
