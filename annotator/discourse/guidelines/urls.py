from django.urls import path

from annotator.discourse.guidelines import api as routes
from annotator.discourse.guidelines import views

pages = [
    path("annotate/<int:pk>/guidelines/", views.guidelines, name="campaign-guidelines"),
    path("campaigns/<int:pk>/guidelines/", views.edit, name="edit-guidelines"),
    path("graphs/<int:pk>/examples/", views.add_example, name="add-example"),
    path("guidelines/markdown/", views.markdown, name="guidelines-markdown"),
    path("guidelines/pictures/<str:file>", views.picture, name="guidelines-picture"),
]
api = [
    path(
        "campaigns/<int:pk>/guidelines/", routes.CampaignGuidelines.as_view(), name="api-guidelines"
    ),
    path(
        "campaigns/<int:pk>/guidelines/read/",
        routes.GuidelinesRead.as_view(),
        name="api-guidelines-read",
    ),
    path("graphs/<int:pk>/examples/", routes.Examples.as_view(), name="api-examples"),
    path("guidelines/pictures/", routes.Pictures.as_view(), name="api-guidelines-pictures"),
]
