from django.urls import path

from annotator.library import views
from annotator.library.api import Games, GameScene, Imports, Stats
from annotator.library.choice_views import ImportedGraphs, choice_page
from annotator.library.corpus_views import Corpora, corpora_page, rename
from annotator.library.export_views import ExportCorpus, download_corpus
from annotator.library.question_views import question_page
from annotator.library.targets import urls as targets

pages = [
    path("corpora/", corpora_page, name="corpora"),
    path("corpora/<int:pk>/rename/", rename, name="rename-corpus"),
    path("corpora/<int:pk>/export/", download_corpus, name="export-corpus"),
    path("games/", views.games, name="games"),
    path("games/<int:pk>/", views.game, name="game"),
    path("import/", views.import_page, name="import"),
    path("import/<slug:key>/", question_page, name="import-preview"),
    path("games/choose-graphs/", choice_page, name="choose-graphs"),
    *targets.pages,
]
api = [
    path("games/", Games.as_view(), name="api-games"),
    path("games/<int:pk>/scene/", GameScene.as_view(), name="api-scene"),
    path("corpora/", Corpora.as_view(), name="api-corpora"),
    path("corpora/<int:pk>/export/", ExportCorpus.as_view(), name="api-export-corpus"),
    path("corpus/", Stats.as_view(), name="api-corpus"),
    path("imported-graphs/", ImportedGraphs.as_view(), name="api-imported-graphs"),
    path("imports/", Imports.as_view(), name="api-imports"),
    *targets.api,
]
