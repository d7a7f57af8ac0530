from django.urls import path

from evaluation.studies import judging_api, judging_views

pages = [
    path("studies/<int:pk>/preview/", judging_views.preview, name="study-preview"),
    path("judge/<int:pk>/", judging_views.judge, name="study-work"),
]
api = [
    path("studies/<int:pk>/next/", judging_api.NextSheet.as_view(), name="api-next"),
    path("studies/<int:pk>/leave/", judging_api.Leave.as_view(), name="api-leave"),
    path("studies/<int:pk>/practised/", judging_api.PracticeDone.as_view(), name="api-practised"),
    path("studies/<int:pk>/sheets/<int:number>/", judging_api.OneSheet.as_view(), name="api-sheet"),
    path(
        "studies/<int:pk>/sheets/<int:number>/context/",
        judging_api.SheetContext.as_view(),
        name="api-sheet-context",
    ),
    path(
        "studies/<int:pk>/sheets/<int:number>/draft/",
        judging_api.SheetDraft.as_view(),
        name="api-draft",
    ),
    path(
        "studies/<int:pk>/sheets/<int:number>/judgments/",
        judging_api.SheetJudgments.as_view(),
        name="api-judgments",
    ),
]
