from django.urls import URLPattern, path

from evaluation.studies.growth import views
from evaluation.studies.growth.api import StudyAddition, StudyGrowth, StudyWaves

pages: list[URLPattern] = [path("studies/<int:pk>/grow/", views.grow, name="study-grow")]
api: list[URLPattern] = [
    path("studies/<int:pk>/growth/", StudyGrowth.as_view(), name="api-study-growth"),
    path("studies/<int:pk>/growth/addition/", StudyAddition.as_view(), name="api-study-addition"),
    path("studies/<int:pk>/growth/waves/", StudyWaves.as_view(), name="api-study-waves"),
]
