"""What the audit log says about jobs."""

from annotator.accounts.deeds import called, names, words

names("jobs", lambda project, pk: called("job", project.jobs.filter(pk=pk), "title"))
words(
    {
        "api-job-cancel": "Asked to cancel {}",
        "api-job-retry": "Started {} again",
        "dismiss-job": "Dismissed {}",
        "compute-again": lambda deed: None,  # it changes nothing, and a visit may do the same
    }
)
