from django.urls import path

from evaluation.judges import api as routes
from evaluation.judges import chat_views, views

_TAB = "studies/<int:pk>/judges/"

pages = [
    path(_TAB, views.judges, name="study-judges"),
    path(f"{_TAB}chat/", chat_views.chat, name="study-judge-chat"),
    path(f"{_TAB}upload/", views.upload, name="study-judge-upload"),
    path(f"{_TAB}items.csv", views.template, {"extension": "csv"}, name="study-judge-csv"),
    path(f"{_TAB}items.jsonl", views.template, {"extension": "jsonl"}, name="study-judge-jsonl"),
    path(f"{_TAB}<int:judge>/", views.judge, name="study-judge"),
    path(f"{_TAB}<int:judge>/replies.jsonl", views.replies, name="study-judge-replies"),
]
api = [
    path(_TAB, routes.Judges.as_view(), name="api-study-judges"),
    path(f"{_TAB}trial/", routes.Trial.as_view(), name="api-study-judge-trial"),
    path(f"{_TAB}items/", routes.JudgeItems.as_view(), name="api-study-judge-items"),
    path(f"{_TAB}answers/", routes.Answers.as_view(), name="api-study-judge-answers"),
    path(f"{_TAB}file/", routes.AnswersFile.as_view(), name="api-study-judge-file"),
    path(f"{_TAB}evaluator/", routes.Evaluator.as_view(), name="api-study-judge-evaluator"),
    path(f"{_TAB}<int:judge>/", routes.OneJudge.as_view(), name="api-study-judge"),
]
