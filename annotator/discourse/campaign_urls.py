from django.urls import URLPattern, path

from annotator.assignments.views import home

pages = [
    path("campaigns/", home, name="campaigns"),
    path("campaigns/new/", home, name="new-campaign"),
    path("campaigns/<int:pk>/", home, name="campaign"),
    path("annotate/<int:pk>/", home, name="campaign-work"),
]
api: list[URLPattern] = []
