from django.urls import path

from parser_worker.applying.api import GraphSuggestions
from parser_worker.applying.views import parse_game
from parser_worker.collection import views
from parser_worker.comparing import views as comparison_views
from parser_worker.comparing.api import Comparisons, OneComparison, Predictions
from parser_worker.mistakes import views as mistake_views
from parser_worker.retraining import views as training_views

pages = [
    path("models/", views.models, name="models"),
    path("models/<slug:name>/train/", training_views.train, name="train"),
    path("models/weights/<int:pk>/", training_views.weights, name="weights"),
    path("models/comparisons/", comparison_views.comparisons, name="comparisons"),
    path("models/comparisons/<int:pk>/", comparison_views.comparison, name="comparison"),
    path("models/predictions/", comparison_views.upload, name="upload-predictions"),
    path(
        "models/predictions/<int:pk>/delete/",
        comparison_views.delete_upload,
        name="delete-predictions",
    ),
    path("campaigns/mistakes/", mistake_views.mistakes, name="mistakes"),
    path("campaigns/mistakes/<int:pk>/dismiss/", mistake_views.dismiss, name="dismiss-mistake"),
    path("games/<int:pk>/parse/", parse_game, name="parse-game"),
]
api = [
    path("predictions/", Predictions.as_view(), name="api-predictions"),
    path("parser-comparisons/", Comparisons.as_view(), name="api-comparisons"),
    path("parser-comparisons/<int:pk>/", OneComparison.as_view(), name="api-comparison"),
    path("graphs/<int:pk>/suggestions/", GraphSuggestions.as_view(), name="api-graph-suggestions"),
]
