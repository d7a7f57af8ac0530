from django.urls import URLPattern, path

from annotator.assignments.views import home

pages = [
    path("graphs/<int:pk>/", home, name="graph"),
]
api: list[URLPattern] = []
