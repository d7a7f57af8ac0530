from django.urls import URLPattern, path

from annotator.assignments.views import home

pages = [
    path("studies/", home, name="studies"),
    path("studies/new/", home, name="new-study"),
    path("studies/<int:pk>/", home, name="study"),
    path("judge/<int:pk>/", home, name="study-work"),
]
api: list[URLPattern] = []
