from django.urls import path

from annotator.discourse.campaigns import api as routes
from annotator.discourse.campaigns import review_views, views
from annotator.discourse.training import work_views

pages = [
    path("campaigns/", views.campaigns, name="campaigns"),
    path("campaigns/new/", views.new_campaign, name="new-campaign"),
    path("campaigns/<int:pk>/", views.campaign, name="campaign"),
    path("campaigns/<int:pk>/discard/", views.discard, name="discard-campaign"),
    path("campaigns/<int:pk>/reassign/", views.hand_on, name="reassign-dialogues"),
    path(
        "campaigns/<int:pk>/dialogues/<int:dialogue>/review/",
        review_views.start_review,
        name="start-review",
    ),
    path("annotate/<int:pk>/", work_views.campaign_work, name="campaign-work"),
    path("graphs/<int:pk>/submit/", review_views.submit, name="submit-graph"),
    path("graphs/<int:pk>/return/", review_views.send_back, name="return-graph"),
    path("graphs/<int:pk>/approve/", review_views.approve, name="approve-graph"),
]
api = [
    path("campaigns/", routes.Campaigns.as_view(), name="api-campaigns"),
    path("campaigns/<int:pk>/", routes.OneCampaign.as_view(), name="api-campaign"),
    path("campaigns/<int:pk>/mine/", routes.OwnAssignments.as_view(), name="api-campaign-work"),
    path(
        "campaigns/<int:pk>/dialogues/<int:dialogue>/review/",
        routes.StartReview.as_view(),
        name="api-start-review",
    ),
    path("graphs/<int:pk>/handovers/", routes.Handovers.as_view(), name="api-handovers"),
    path("graphs/<int:pk>/submit/", routes.Submit.as_view(), name="api-submit-graph"),
    path("graphs/<int:pk>/return/", routes.Return.as_view(), name="api-return-graph"),
    path("graphs/<int:pk>/approve/", routes.Approve.as_view(), name="api-approve-graph"),
]
