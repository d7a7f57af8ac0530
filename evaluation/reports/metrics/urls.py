from django.urls import path

from evaluation.reports.metrics.api import FileMetrics, StudyMetrics
from evaluation.reports.metrics.views import file_metrics, study_metrics

pages = [
    path("studies/<int:pk>/metrics/", study_metrics, name="study-metrics"),
    path("studies/metrics/", file_metrics, name="file-metrics"),
]
api = [
    path("studies/<int:pk>/metrics/", StudyMetrics.as_view(), name="api-study-metrics"),
    path("metrics/", FileMetrics.as_view(), name="api-file-metrics"),
]
