"""What a file of outputs would do to a study, shown before anything is stored."""

from collections.abc import Collection
from itertools import islice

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
from evaluation.studies.tallies import Tallies
from evaluation.studies.uploads import SMALL, rows_waiting, waiting_upload

LISTED = 500  # rows with one kind of problem, on the page
_SAMPLES = 3  # of each system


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
        raise InputError(upload.name, "it has no text column.")
    found = preview_of(draft, matched)
    counts = {}
    for name in ("conflicting", "reserved", "unmatched", "empty", "missing", "repeated"):
        counts[name] = len(getattr(found, name))
        setattr(found, name, getattr(found, name)[:LISTED])
    samples = [
        (name, f"{turn.game}, utterance {turn.utterance}", text, real_text(project, turn))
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
    after = [study.published, study.project.games.filter(USABLE).stamp()]
    given = {"study": study.pk, "file": file.pk, "after": after, "rows": rows}
    return CHECK.of(study.project, title, ["study-outputs", study.pk], **given)
