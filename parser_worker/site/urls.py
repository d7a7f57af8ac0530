"""Each app lists its `pages`, and its `api` routes, which go under /api/v1/."""

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.templatetags.static import static
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView, TemplateView
from drf_spectacular.views import SpectacularJSONAPIView

from annotator.accounts import urls as accounts
from annotator.assignments import urls as assignments
from annotator.discourse import urls as discourse
from annotator.jobs import urls as jobs
from annotator.jobs.health import healthz
from annotator.library import urls as library
from evaluation.judges import urls as judges
from evaluation.play import urls as play
from evaluation.releases import urls as releases
from evaluation.reports import urls as reports
from evaluation.reports.planning import urls as planning
from evaluation.studies import urls as studies
from parser_worker import urls as models
from parser_worker.site.corpus_deletion import OneCorpus, corpus_deletion_page
from parser_worker.site.demo import load_demo_page, remove_demo_page
from parser_worker.site.home import home
from parser_worker.site.project_deletion import deletion_page

pages = [
    path("", home, name="home"),
    path("people/delete-project/", deletion_page, name="delete-project"),
    path("corpora/<int:pk>/delete/", corpus_deletion_page, name="delete-corpus"),
    path("demo/load/", load_demo_page, name="load-demo"),
    path("demo/remove/", remove_demo_page, name="remove-demo"),
    *accounts.pages,
    *jobs.pages,
    *library.pages,
    *assignments.pages,
    *discourse.pages,
    *studies.pages,
    *judges.pages,
    *play.pages,
    *reports.pages,
    *planning.pages,
    *releases.pages,
    *models.pages,
]
api = [
    path("corpora/<int:pk>/", OneCorpus.as_view(), name="api-one-corpus"),
    *jobs.api,
    *library.api,
    *discourse.api,
    *studies.api,
    *judges.api,
    *play.api,
    *reports.api,
    *planning.api,
    *releases.api,
    *models.api,
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include(accounts)),
    path("", include(studies)),
    path("p/<slug:project>/", include(pages)),
    path("api/v1/projects/<slug:project>/", include(api)),
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("api-docs/", TemplateView.as_view(template_name="api.html"), name="api-docs"),
    # For the admin's pages.
    path("favicon.ico", login_not_required(RedirectView.as_view(url=static("icon.svg")))),
    path("admin/login/", RedirectView.as_view(pattern_name="start")),  # there is one sign-in page
    path("admin/", admin.site.urls),
    path("healthz", healthz, name="healthz"),
]
handler400 = "annotator.site.views.bad_request"
handler404 = "annotator.site.views.not_found"
handler500 = "annotator.site.views.server_error"
