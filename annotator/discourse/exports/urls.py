from django.urls import path

from annotator.discourse.exports import views
from annotator.discourse.exports.api import ExportGraph, ExportGraphs

pages = [
    path("graphs/export/", views.export_graphs, name="export-graphs"),
    path("graphs/<int:pk>/export/", views.export_graph, name="export-graph"),
]
api = [
    path("graphs/export/", ExportGraphs.as_view(), name="api-export-graphs"),
    path("graphs/<int:pk>/export/", ExportGraph.as_view(), name="api-export-graph"),
]
