from django.urls import path

from annotator.assignments import views

pages = [path("pools/<int:pk>/state/", views.change_state, name="pool-state")]
