from django.urls import path

from annotator.library.targets import views
from annotator.library.targets.api import OneTarget, Targets

pages = [
    path("targets/", views.targets, name="targets"),
    path("targets/new/", views.new, name="new-target"),
    path("targets/<int:pk>/", views.target, name="target"),
    path("targets/<int:pk>/copy/", views.copy, name="copy-target"),
    path("targets/<int:pk>/delete/", views.delete, name="delete-target"),
]
api = [
    path("targets/", Targets.as_view(), name="api-targets"),
    path("targets/<int:pk>/", OneTarget.as_view(), name="api-target"),
]
