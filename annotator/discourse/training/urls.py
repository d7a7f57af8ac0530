from django.urls import path

from annotator.discourse.guidelines import urls as guidelines
from annotator.discourse.training import api as routes
from annotator.discourse.training import views, work_views

pages = [
    path("campaigns/<int:pk>/training/", views.training, name="campaign-training"),
    path("campaigns/<int:pk>/training/decisions/", views.decide, name="decide-training"),
    path("campaigns/<int:pk>/feedback/", views.feedback, name="campaign-feedback"),
    path("graphs/<int:pk>/differences/", work_views.show_differences, name="graph-differences"),
    path("graphs/<int:pk>/replies/", work_views.reply, name="graph-replies"),
    *guidelines.pages,
]
api = [
    path("campaigns/<int:pk>/training/", routes.CampaignTraining.as_view(), name="api-training"),
    path(
        "campaigns/<int:pk>/training/mine/", routes.OwnStanding.as_view(), name="api-own-training"
    ),
    path(
        "campaigns/<int:pk>/training/decisions/",
        routes.Decisions.as_view(),
        name="api-decide-training",
    ),
    path("campaigns/<int:pk>/feedback/", routes.Feedback.as_view(), name="api-campaign-feedback"),
    path("graphs/<int:pk>/differences/", routes.GraphDifferences.as_view(), name="api-differences"),
    path("graphs/<int:pk>/replies/", routes.Replies.as_view(), name="api-replies"),
    *guidelines.api,
]
