from django.urls import path

from annotator.assignments.views import home
from evaluation.studies import judging_api, judging_views

pages = [
    path("studies/", home, name="studies"),
    path("studies/new/", home, name="new-study"),
    path("studies/<int:pk>/", home, name="study"),
    path("judge/<int:pk>/", judging_views.judge, name="study-work"),
]
api = [
    path("studies/<int:pk>/next/", judging_api.NextSheet.as_view(), name="api-next"),
    path("studies/<int:pk>/practised/", judging_api.PracticeDone.as_view(), name="api-practised"),
    path("studies/<int:pk>/sheets/<int:number>/", judging_api.OneSheet.as_view(), name="api-sheet"),
    path("studies/<int:pk>/sheets/<int:number>/draft/", judging_api.SheetDraft.as_view(), name="api-draft"),
    path("studies/<int:pk>/sheets/<int:number>/judgments/", judging_api.SheetJudgments.as_view(), name="api-judgments"),
]
