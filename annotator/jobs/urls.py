from django.urls import path

from annotator.jobs import result_pages, views
from annotator.jobs.api import CancelJob, Jobs, OneJob, RetryJob

pages = [
    path("jobs/", views.jobs, name="jobs"),
    path("jobs/<int:pk>/dismiss/", views.dismiss_job, name="dismiss-job"),
    path("jobs/compute/", result_pages.compute_again, name="compute-again"),
]
api = [
    path("jobs/", Jobs.as_view(), name="api-jobs"),
    path("jobs/<int:pk>/", OneJob.as_view(), name="api-job"),
    path("jobs/<int:pk>/cancel/", CancelJob.as_view(), name="api-job-cancel"),
    path("jobs/<int:pk>/retry/", RetryJob.as_view(), name="api-job-retry"),
]
