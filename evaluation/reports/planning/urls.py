from django.urls import path

from evaluation.reports.planning.views import StudyPlan, plan

pages = [path("studies/<int:pk>/plan/", plan, name="study-plan")]
api = [path("studies/<int:pk>/plan/", StudyPlan.as_view(), name="api-study-plan")]
