from annotator.jobs.chores import chore
from evaluation.studies import downloads, generator_jobs, ordering, previews
from evaluation.studies.pictures import forget_unused_pictures
from evaluation.studies.sweeping import sweep_all

# Importing them registers their tasks and their kinds of result.
__all__ = ["downloads", "generator_jobs", "ordering", "previews"]

chore(sweep_all)
chore(forget_unused_pictures)
