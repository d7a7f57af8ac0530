from django.urls import path

from parser_worker import comparison_views, mistake_views, suggestions, views
from parser_worker.api import Comparisons, OneComparison, Predictions

pages = [
    path("models/", views.models, name="models"),
    path("models/<slug:name>/train/", views.train, name="train"),
    path("models/weights/<int:pk>/", views.weights, name="weights"),
    path("models/comparisons/", comparison_views.comparisons, name="comparisons"),
    path("models/comparisons/<int:pk>/", comparison_views.comparison, name="comparison"),
    path("models/predictions/", comparison_views.upload, name="upload-predictions"),
    path("models/predictions/<int:pk>/delete/", comparison_views.delete_upload, name="delete-predictions"),
    path("campaigns/mistakes/", mistake_views.mistakes, name="mistakes"),
    path("campaigns/mistakes/<int:pk>/dismiss/", mistake_views.dismiss, name="dismiss-mistake"),
    path("games/<int:pk>/parse/", views.parse_game, name="parse-game"),
    path("demo/load/", views.add_demo, name="load-demo"),
]
api = [
    path("predictions/", Predictions.as_view(), name="api-predictions"),
    path("parser-comparisons/", Comparisons.as_view(), name="api-comparisons"),
    path("parser-comparisons/<int:pk>/", OneComparison.as_view(), name="api-comparison"),
    *suggestions.api,
]
