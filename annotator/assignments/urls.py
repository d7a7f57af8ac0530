from django.urls import URLPattern, path

from annotator.assignments import views
from annotator.assignments.project_deletion import deletion_page

pages = [
    path("", views.home, name="home"),
    path("pools/<int:pk>/state/", views.change_state, name="pool-state"),
    path("people/delete-project/", deletion_page, name="delete-project"),
]
api: list[URLPattern] = []
