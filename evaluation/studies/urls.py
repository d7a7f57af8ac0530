from django.urls import path

from evaluation.studies import (
    asking_views,
    crowd_urls,
    crowd_views,
    judging_urls,
    order_views,
    setup_views,
    views,
)
from evaluation.studies.api import File, OneStudy, Outputs, Scenarios, Studies
from evaluation.studies.chats import views as chat_views
from evaluation.studies.chats.api import Skipped
from evaluation.studies.growth import urls as growth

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
    path("studies/<int:pk>/setup/rubric/", asking_views.rubric, name="study-rubric"),
    path("studies/<int:pk>/setup/evaluators/", asking_views.evaluators, name="study-evaluators"),
    path("studies/<int:pk>/setup/practice/", asking_views.practice, name="study-practice"),
    path("studies/<int:pk>/setup/before/", asking_views.ask_before, name="study-ask-before"),
    path("studies/<int:pk>/setup/after/", asking_views.ask_after, name="study-ask-after"),
    path("studies/<int:pk>/setup/markdown/", asking_views.markdown, name="study-markdown"),
    path("studies/<int:pk>/setup/review/", setup_views.review, name="study-review"),
    path("studies/<int:pk>/setup/change/", order_views.change, name="study-change"),
    path("studies/<int:pk>/chat/", chat_views.requests, name="study-chat-requests"),
    *judging_urls.pages,
    *crowd_urls.pages,
    *growth.pages,
]
api = [
    path("studies/", Studies.as_view(), name="api-studies"),
    path("studies/<int:pk>/", OneStudy.as_view(), name="api-study"),
    path("studies/<int:pk>/file/", File.as_view(), name="api-study-file"),
    path("studies/<int:pk>/scenarios/", Scenarios.as_view(), name="api-study-scenarios"),
    path("studies/<int:pk>/outputs/", Outputs.as_view(), name="api-study-outputs"),
    path("studies/<int:pk>/skipped/", Skipped.as_view(), name="api-study-skipped"),
    *judging_urls.api,
    *crowd_urls.api,
    *growth.api,
]
