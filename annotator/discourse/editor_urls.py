from django.urls import path

from annotator.discourse import editor_views
from annotator.discourse.editor_api import (
    Comments,
    CurrentGraph,
    GraphScene,
    PastRevision,
    Revisions,
)
from annotator.discourse.relation_views import relations_page

pages = [
    path("graphs/<int:pk>/", editor_views.editor, name="graph"),
    path("graphs/<int:pk>/copy/", editor_views.copy, name="copy-graph"),
    path("relations/", relations_page, name="relations"),
]
api = [
    path("graphs/<int:pk>/", CurrentGraph.as_view(), name="api-graph"),
    path("graphs/<int:pk>/scene/", GraphScene.as_view(), name="api-graph-scene"),
    path("graphs/<int:pk>/revisions/", Revisions.as_view(), name="api-graph-revisions"),
    path(
        "graphs/<int:pk>/revisions/<int:number>/", PastRevision.as_view(), name="api-graph-revision"
    ),
    path("graphs/<int:pk>/comments/", Comments.as_view(), name="api-graph-comments"),
]
