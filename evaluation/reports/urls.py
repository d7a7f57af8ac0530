from django.urls import path

from evaluation.reports import (
    analysis_views,
    browse_views,
    compare_views,
    dashboard_views,
    item_views,
    paper_views,
    views,
)
from evaluation.reports.api import (
    StudyAnalysis,
    StudyDecisions,
    StudyExport,
    StudyJudgments,
    StudyStatistics,
)
from evaluation.reports.discourse import urls as discourse
from evaluation.reports.games import urls as games
from evaluation.reports.metrics import urls as metrics
from evaluation.reports.ratings import views as ratings
from evaluation.reports.ratings.api import Agreement

pages = [
    path("studies/<int:pk>/", dashboard_views.study, name="study"),
    path("studies/<int:pk>/people/", dashboard_views.name_people, name="study-people"),
    path(
        "studies/<int:pk>/people/<int:number>/",
        dashboard_views.set_exclusion,
        name="study-exclusion",
    ),
    path("studies/<int:pk>/codes/", dashboard_views.change_codes, name="study-codes"),
    path("studies/<int:pk>/report/", views.report, name="study-report"),
    path("studies/<int:pk>/report/paper/", paper_views.choose_tables, name="study-paper"),
    path("studies/<int:pk>/exports/<str:file>", views.export, name="study-export"),
    path("studies/<int:pk>/items/", item_views.items, name="study-items"),
    path("studies/<int:pk>/items/<int:item>/", item_views.item, name="study-item"),
    path("studies/<int:pk>/browse/", browse_views.scenarios, name="study-browse"),
    path(
        "studies/<int:pk>/browse/<int:scenario>/",
        browse_views.scenario,
        name="study-browse-scenario",
    ),
    path("studies/<int:pk>/compare/", compare_views.compare, name="study-compare"),
    path("studies/<int:pk>/recoding/", analysis_views.recoding, name="study-recoding"),
    path("studies/agreement/", ratings.upload_table, name="agreement"),
    path("studies/agreement/<slug:key>/", ratings.table, name="table-agreement"),
    *metrics.pages,
    *discourse.pages,
    *games.pages,
]
api = [
    path("studies/<int:pk>/statistics/", StudyStatistics.as_view(), name="api-study-statistics"),
    path("studies/<int:pk>/judgments/", StudyJudgments.as_view(), name="api-study-judgments"),
    path("studies/<int:pk>/exports/<str:file>", StudyExport.as_view(), name="api-study-export"),
    path("studies/<int:pk>/decisions/", StudyDecisions.as_view(), name="api-study-decisions"),
    path("studies/<int:pk>/analysis/", StudyAnalysis.as_view(), name="api-study-analysis"),
    path("studies/<int:pk>/browse/", browse_views.SideBySide.as_view(), name="api-study-browse"),
    path(
        "studies/<int:pk>/compare/",
        compare_views.StudyComparison.as_view(),
        name="api-study-compare",
    ),
    path("agreement/", Agreement.as_view(), name="api-agreement"),
    *metrics.api,
    *discourse.api,
    *games.api,
]
