from django.urls import path

from evaluation.studies import crowd_api, crowd_pages, roster_views

pages = [
    path(
        "judge/<int:pk>/before/",
        crowd_pages.questionnaire,
        {"occasion": "before"},
        name="study-questions-before",
    ),
    path(
        "judge/<int:pk>/after/",
        crowd_pages.questionnaire,
        {"occasion": "after"},
        name="study-questions-after",
    ),
    path("judge/<int:pk>/pictures/<str:file>", crowd_pages.picture, name="study-picture"),
    path("studies/<int:pk>/evaluators/", roster_views.evaluator_table, name="study-crowd"),
]
api = [
    path(
        "studies/<int:pk>/evaluators/<str:file>",
        crowd_api.EvaluatorFile.as_view(),
        name="api-study-evaluators",
    ),
    path(
        "studies/<int:pk>/qualification/",
        crowd_api.Qualification.as_view(),
        name="api-qualification",
    ),
]
