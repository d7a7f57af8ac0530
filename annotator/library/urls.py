from django.urls import path

from annotator.library import views
from annotator.library.api import Games, GameScene, Imports, Stats

pages = [
    path("games/", views.games, name="games"),
    path("games/<int:pk>/", views.game, name="game"),
    path("import/", views.import_page, name="import"),
    path("demo/remove/", views.remove_demo, name="remove-demo"),
]
api = [
    path("games/", Games.as_view(), name="api-games"),
    path("games/<int:pk>/scene/", GameScene.as_view(), name="api-scene"),
    path("corpus/", Stats.as_view(), name="api-corpus"),
    path("imports/", Imports.as_view(), name="api-imports"),
]
