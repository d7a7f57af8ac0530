"""Getting metrics without computing large ones in the web process."""

from functools import partial

from annotator.accounts.models import Project
from annotator.corpus.models import split_of_game
from annotator.jobs.apart import wait_apart
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from annotator.world.turns import Player
from evaluation.judges.records import judges_stamp
from evaluation.reports.metrics import action_scoring, scoring
from evaluation.reports.metrics.figures import UtteranceMetrics, cards
from evaluation.reports.stamps import answers_stamp, games_of, is_within, study_in
from evaluation.studies.growth.looking import note_look
from evaluation.studies.models import Study
from evaluation.studies.uploads import Upload

SMALL = 50  # scenarios of a study, or games that a file could name
_SMALL_FILE = 50_000  # bytes


def _score(project: Project, progress: Progress, study: int) -> UtteranceMetrics:
    found = study_in(project, study)
    score = action_scoring.score_study if found.design.role == "builder" else scoring.score_study
    return score(found, progress)


def _stamp(project: Project, study: int) -> object:
    """A target's blocks never change, but an import can change a game's split."""
    found = study_in(project, study)
    return (
        answers_stamp(found),
        judges_stamp(found),
        list(games_of(found).order_by("pk").values_list(split_of_game(), flat=True)),
        dict(project.lexicons.values_list("name", "entries")),
        cards(found.design.role),
    )


def _is_small(project: Project, study: int) -> bool:
    return is_within(study_in(project, study), scenarios=SMALL, judgments=10 * SMALL)


METRICS = Kind("study-metrics", UtteranceMetrics, _score, _stamp, _is_small)


def metrics_of(study: Study) -> Wanted[UtteranceMetrics]:
    """Whoever asks is taken to have seen how the systems fared."""
    note_look(study)
    route = ("study-metrics", study.pk)
    return METRICS.of(study.project, f"Compute the metrics of {study}", route, study=study.pk)


def metrics_of_file(
    project: Project, upload: Upload, corpus: str = "", role: Player = "architect"
) -> UtteranceMetrics:
    """The file is not kept, so no job can have it, and the request waits."""
    score_file = action_scoring.score_file if role == "builder" else scoring.score_file
    if len(upload.data) <= _SMALL_FILE and project.games.count() <= SMALL:
        return score_file(project, upload, corpus=corpus)
    return wait_apart(partial(score_file, project, upload, corpus=corpus))
