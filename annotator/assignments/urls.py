from django.urls import URLPattern, path

from annotator.assignments import views

pages = [
    path("", views.home, name="home"),
    path("pools/<int:pk>/state/", views.change_state, name="pool-state"),
]
api: list[URLPattern] = []
