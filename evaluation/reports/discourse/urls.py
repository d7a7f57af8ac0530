from django.urls import path

from evaluation.reports.discourse import views
from evaluation.reports.discourse.api import (
    CampaignExport,
    Cases,
    GraphSetTables,
    LabelCases,
    Labels,
    Links,
    Report,
)

pages = [
    path("campaigns/<int:pk>/report/", views.report, name="campaign-report"),
    path("campaigns/<int:pk>/exports/<str:file>", views.export, name="campaign-export"),
    path("campaigns/<int:pk>/cases/", views.cases, name="campaign-cases"),
    path("campaigns/<int:pk>/label-cases/", views.label_cases, name="campaign-label-cases"),
    path("campaigns/labels/", views.label_search, name="label-search"),
    path("campaigns/tables/", views.graph_tables, name="graph-tables"),
    path("campaigns/links/", views.link_search, name="link-search"),
]
api = [
    path("campaigns/<int:pk>/report/", Report.as_view(), name="api-campaign-report"),
    path(
        "campaigns/<int:pk>/exports/<str:file>",
        CampaignExport.as_view(),
        name="api-campaign-export",
    ),
    path("campaigns/<int:pk>/cases/", Cases.as_view(), name="api-campaign-cases"),
    path("campaigns/<int:pk>/label-cases/", LabelCases.as_view(), name="api-campaign-label-cases"),
    path("labels/", Labels.as_view(), name="api-labels"),
    path("graph-tables/", GraphSetTables.as_view(), name="api-graph-tables"),
    path("links/", Links.as_view(), name="api-links"),
]
