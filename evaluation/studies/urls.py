from django.urls import path

from evaluation.studies import (
    crowd_views,
    judging_api,
    judging_views,
    order_views,
    setup_views,
    views,
)
from evaluation.studies.api import File, OneStudy, Outputs, Scenarios, Studies
from evaluation.studies.chats import views as chat_views
from evaluation.studies.chats.api import Skipped

urlpatterns = [path("crowd/<slug:secret>/", crowd_views.crowd, name="crowd")]
pages = [
    path("studies/", views.studies, name="studies"),
    path("studies/new/", views.new_study, name="new-study"),
    path("studies/<int:pk>/copy/", views.copy, name="study-copy"),
    path("studies/<int:pk>/study.json", views.download_file, name="study-file"),
    path("studies/<int:pk>/scenarios.jsonl", views.download_scenarios, name="study-scenario-file"),
    path("studies/<int:pk>/outputs.jsonl", views.download_outputs, name="study-output-file"),
    path("studies/<int:pk>/setup/scenarios/", setup_views.scenarios, name="study-scenarios"),
    path("studies/<int:pk>/setup/systems/", setup_views.systems, name="study-systems"),
    path("studies/<int:pk>/setup/chat/", chat_views.chat, name="study-chat"),
    path("studies/<int:pk>/setup/outputs/", setup_views.outputs, name="study-outputs"),
    path("studies/<int:pk>/setup/rubric/", setup_views.rubric, name="study-rubric"),
    path("studies/<int:pk>/setup/evaluators/", setup_views.evaluators, name="study-evaluators"),
    path("studies/<int:pk>/setup/practice/", setup_views.practice, name="study-practice"),
    path("studies/<int:pk>/setup/review/", setup_views.review, name="study-review"),
    path("studies/<int:pk>/setup/change/", order_views.change, name="study-change"),
    path("studies/<int:pk>/chat/", chat_views.requests, name="study-chat-requests"),
    path("studies/<int:pk>/preview/", judging_views.preview, name="study-preview"),
    path("judge/<int:pk>/", judging_views.judge, name="study-work"),
]
api = [
    path("studies/", Studies.as_view(), name="api-studies"),
    path("studies/<int:pk>/", OneStudy.as_view(), name="api-study"),
    path("studies/<int:pk>/file/", File.as_view(), name="api-study-file"),
    path("studies/<int:pk>/scenarios/", Scenarios.as_view(), name="api-study-scenarios"),
    path("studies/<int:pk>/outputs/", Outputs.as_view(), name="api-study-outputs"),
    path("studies/<int:pk>/skipped/", Skipped.as_view(), name="api-study-skipped"),
    path("studies/<int:pk>/next/", judging_api.NextSheet.as_view(), name="api-next"),
    path("studies/<int:pk>/leave/", judging_api.Leave.as_view(), name="api-leave"),
    path("studies/<int:pk>/practised/", judging_api.PracticeDone.as_view(), name="api-practised"),
    path("studies/<int:pk>/sheets/<int:number>/", judging_api.OneSheet.as_view(), name="api-sheet"),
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
