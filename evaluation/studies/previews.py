"""What a file of outputs would do to a study, shown before anything is stored."""

from collections.abc import Collection
from itertools import islice

from django.db.models import Q
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.errors import InputError
from annotator.jobs.catalogue import ObsoleteError
from annotator.jobs.results import Kind, Wanted
from annotator.notes import notes_so_far
from annotator.progress import Progress
from annotator.storage.models import StoredFile
from evaluation.protocol.design import MAX_SYSTEMS
from evaluation.protocol.outputs import Matched
from evaluation.protocol.sampling import Turn
from evaluation.studies.drawing import USABLE, real_text
from evaluation.studies.models import Study
from evaluation.studies.obstacles import find_obstacles
from evaluation.studies.tallies import Tallies
from evaluation.studies.uploads import SMALL, rows_waiting, waiting_upload

LISTED = 500  # rows with one kind of problem, on the page
_SAMPLES = 3  # of each system
# Each list of a preview, with its title and what to do about it.
PROBLEMS = {
    "conflicting": (
        "Repeated with another text",
        "Fix these, or name their systems in a “system” column.",
    ),
    "reserved": (
        "Kept for the real utterances",
        "Those come from the corpus. Rename the system, or drop it.",
    ),
    "unmatched": ("Unmatched", "These rows name no scenario of the corpus, and are left out."),
    "unreadable": (
        "Rows whose moves cannot be read",
        "These are left out. Write moves as in “place red 0 1 2, pick blue 1 1 0”.",
    ),
    "impossible": (
        "Impossible moves",
        "The game's rules do not allow these. They are kept, and shown if they change anything.",
    ),
    "outside_region": (
        "Moves outside the region",
        "These are kept too. If there are many, check that y is up and where the floor is.",
    ),
    "empty": ("Empty", "These rows are left out."),
    "missing": ("Missing", "Upload these later, or leave their scenarios out of the study."),
    "repeated": ("Repeated", "These say the same again, and count once."),
}


class Preview(Struct):
    """What a file of outputs would do to a study."""

    rows: int
    scenarios: int
    answered: dict[str, int]  # of the study's scenarios, by system
    outside: int  # outputs for scenarios that are not in the sample
    unmatched: list[str]
    missing: list[str]
    repeated: list[str]
    conflicting: list[str]
    empty: list[str]
    reserved: list[str]  # systems' names that belong to the real utterances
    # Of a Builder's file. The moves are kept, and each has a sentence in one of the lists.
    unreadable: list[str] = []  # rows, which are left out
    impossible: list[str] = []
    outside_region: list[str] = []


def preview_of(study: Study, matched: Matched, sample: Collection[Turn] | None = None) -> Preview:
    """For the study's scenarios, or for a `sample` that would take their place."""
    if sample is None:
        scenarios = sorted(study.scenarios.values_list("item__game__name", "utterance"))
    else:
        scenarios = sorted((turn.game, turn.utterance) for turn in sample)
    wanted = set(scenarios)
    answered = {
        name: sum((turn.game, turn.utterance) in wanted for turn in texts)
        for name, texts in matched.outputs.items()
    }
    obstacles = find_obstacles(study.project, matched.outputs, matched.places)
    return Preview(
        rows=matched.rows,
        scenarios=len(scenarios),
        answered=answered,
        outside=sum(map(len, matched.outputs.values())) - sum(answered.values()),
        unmatched=matched.unmatched,
        missing=matched.missing(scenarios),
        repeated=matched.repeated,
        conflicting=matched.conflicting,
        empty=matched.empty,
        reserved=[name for name in matched.outputs if study.design.reserves(name)],
        unreadable=matched.unreadable,
        impossible=obstacles.impossible,
        outside_region=obstacles.outside_region,
    )


class Check(Struct):
    """A preview of the upload that is waiting, cut to what its page shows."""

    name: str
    found: Preview
    counts: dict[str, int]  # how long each of its lists of problems was
    names_systems: bool
    samples: list[tuple[str, str, str, str]]  # a system, a scenario, its output, the real text
    notes: list[str]


def _check(project: Project, progress: Progress, study: int, **_: object) -> Check:
    draft = Study.objects.filter(project=project, pk=study).first()
    upload = waiting_upload(draft) if draft else None
    if draft is None or upload is None:
        raise ObsoleteError("These outputs have been discarded.")
    progress(f"Reading {upload.name}")
    matched = upload.match(project, draft.design.sampling)
    if not matched.has_text:
        raise InputError(upload.name, f"it has no {matched.output_columns} column.")
    found = preview_of(draft, matched)
    counts = {}
    for name in PROBLEMS:
        counts[name] = len(getattr(found, name))
        setattr(found, name, getattr(found, name)[:LISTED])
    samples = [
        (name, str(turn), text, real_text(project, turn))
        for name, texts in islice(matched.outputs.items(), MAX_SYSTEMS)
        for turn, text in islice(texts.items(), _SAMPLES)
    ]
    return Check(upload.name, found, counts, matched.names_systems, samples, notes_so_far())


# Its arguments name the file, the draft's last change and the games, so none is ever outdated.
CHECK = Kind(
    "outputs-check",
    Check,
    _check,
    stamp=lambda project, **_: None,
    is_small=lambda project, rows, **_: rows <= SMALL,
)


def check_of(study: Study, file: StoredFile) -> Wanted[Check]:
    title = f"Check the outputs for “{study}”"
    rows = max(rows_waiting(study, file), Tallies(study).size)
    games = study.project.games.filter(USABLE if study.design.role == "architect" else Q())
    after = [study.published, games.stamp()]
    given = {"study": study.pk, "file": file.pk, "after": after, "rows": rows}
    return CHECK.of(study.project, title, ["study-outputs", study.pk], **given)
