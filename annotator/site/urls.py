"""Each app lists its `pages`, and its `api` routes, which go under /api/v1/."""

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.templatetags.static import static
from django.urls import URLPattern, URLResolver, include, path
from django.utils.module_loading import import_string
from django.views.generic import RedirectView, TemplateView
from drf_spectacular.views import SpectacularJSONAPIView

APPS = (
    "annotator.accounts",
    "annotator.jobs",
    "annotator.corpus",
    "annotator.assignments",
    "annotator.discourse",
    "evaluation.studies",
    "evaluation.reports",
    "parser_worker",
)


def _collect(name: str) -> list[URLPattern]:
    return [pattern for app in APPS for pattern in import_string(f"{app}.urls.{name}")]


urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("annotator.accounts.urls")),
    path("", include("evaluation.studies.urls")),
    path("p/<slug:project>/", include(_collect("pages"))),
    path("api/v1/projects/<slug:project>/", include(_collect("api"))),
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("api-docs/", TemplateView.as_view(template_name="api.html"), name="api-docs"),
    path("favicon.ico", login_not_required(RedirectView.as_view(url=static("icon.svg")))),  # for the admin's pages
    path("admin/login/", RedirectView.as_view(pattern_name="start")),  # there is one sign-in page
    path("admin/", admin.site.urls),
    path("healthz", import_string("annotator.jobs.health.healthz"), name="healthz"),
]
handler400 = "annotator.site.views.bad_request"
handler404 = "annotator.site.views.not_found"
handler500 = "annotator.site.views.server_error"
