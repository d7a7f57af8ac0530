from django.urls import URLPattern, path

from annotator.discourse.campaigns import views

pages = [
    path("campaigns/", views.campaigns, name="campaigns"),
    path("campaigns/new/", views.new_campaign, name="new-campaign"),
    path("campaigns/<int:pk>/", views.campaign, name="campaign"),
    path("campaigns/<int:pk>/discard/", views.discard, name="discard-campaign"),
    path("campaigns/<int:pk>/reassign/", views.hand_on, name="reassign-dialogues"),
    path("annotate/<int:pk>/", views.campaign_work, name="campaign-work"),
]
api: list[URLPattern] = []
