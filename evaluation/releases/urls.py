from django.urls import path

from evaluation.releases import views
from evaluation.releases.api import ReleaseFile, Releases

pages = [
    path("releases/", views.releases, name="releases"),
    path("releases/new/", views.new_release, name="new-release"),
    path("releases/<int:pk>/", views.release, name="release"),
    path("releases/<int:pk>/download/", views.download, name="release-file"),
]
api = [
    path("releases/", Releases.as_view(), name="api-releases"),
    path("releases/<int:pk>/download/", ReleaseFile.as_view(), name="api-release-file"),
]
