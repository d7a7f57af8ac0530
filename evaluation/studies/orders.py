"""What a manager can ask for that may change many rows.

An order is plain data, so that a request can carry it out at once or leave it to a job. Jobs store
orders by their classes' names and fields, which therefore never change.
"""

from msgspec import Struct
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.corpus.choices import find_corpus
from annotator.errors import ConflictError, InputError, UserError
from annotator.jobs.catalogue import ObsoleteError
from annotator.notes import note
from annotator.predictors import MODELS
from annotator.wording import counted
from evaluation.protocol.design import Sampling, StudyFile
from evaluation.protocol.practice import check_practice
from evaluation.protocol.sampling import Turn
from evaluation.protocol.stock import rubric_of
from evaluation.protocol.study_file import as_study_file, read_study_file
from evaluation.studies import contents
from evaluation.studies.changes import Change
from evaluation.studies.chats.exchanges import chat_system
from evaluation.studies.models import Study
from evaluation.studies.opening import open_draft
from evaluation.studies.previews import Preview, preview_of
from evaluation.studies.uploads import SMALL, Upload, put_aside, waiting_file, waiting_upload


class Order(Struct, tag=True):
    def rows(self, project: Project) -> int:
        """About how many it brings, apart from those that the draft has."""
        return 0

    def run(self, change: Change) -> object:
        """Returns what to tell the person, if anything."""
        raise NotImplementedError


def _listed(
    change: Change, listing: Upload | None, sampling: Sampling
) -> tuple[set[Turn] | None, Upload | None]:
    """The scenarios of a form's file, and the file itself if it holds outputs too."""
    if listing is None:
        return None, None
    change.progress(f"Reading {listing.name}")
    matched = listing.match(change.study.project, sampling)
    # Outputs get a preview that names their unmatched rows. A bare list does not, so it must match.
    if matched.unmatched and not (matched.has_text and matched.turns):
        fault = f"{len(matched.unmatched):,} of its rows match nothing. {matched.unmatched[0]}"
        raise InputError(listing.name, fault)
    if not matched.has_text:
        column = "“moves” or “text”" if sampling.role == "builder" else "“text”"
        finding = f"{listing.name} has no {column} column, so it only chooses scenarios."
        advice = f"If it holds outputs, call their column {column} and upload it under Systems."
        note(f"{finding} {advice}")
    return matched.turns, listing if matched.has_text else None


class Create(Order):
    file: StudyFile
    listing: Upload | None = None

    def rows(self, project: Project) -> int:
        return self.listing.rows if self.listing else self.file.design.sampling.count

    def run(self, change: Change) -> None:
        among, outputs = _listed(change, self.listing, self.file.design.sampling)
        change.study.hidden = False  # which is saved when it is published
        contents.fill_from_file(change, self.file, among)
        put_aside(change.study, outputs)


def _by_key(project: Project, file: StudyFile) -> StudyFile:
    """A name can change, so a stored design does not hold one."""
    sampling = file.design.sampling
    if sampling.corpus_named:
        sampling = replace(sampling, corpus=find_corpus(project, sampling.corpus_named).key)
    return replace(file, design=replace(file.design, sampling=sampling))


class Load(Order):
    upload: Upload

    def rows(self, project: Project) -> int:
        if self.upload.rows > SMALL:
            return self.upload.rows
        file = read_study_file(self.upload.data, self.upload.name, MODELS.entries)
        return self.upload.rows if file.scenarios else file.design.sampling.count

    def fill(self, change: Change) -> None:
        change.progress(f"Reading {self.upload.name}")
        file = as_study_file(*self.upload.take_json(), MODELS.entries)
        try:
            check_practice(file.design.practice, rubric_of(file.design))
            contents.fill_from_file(change, _by_key(change.study.project, file))
        except ConflictError:
            raise
        except UserError as error:
            raise InputError(self.upload.name, str(error)) from None

    def run(self, change: Change) -> None:
        change.study.hidden = False
        self.fill(change)


class Copy(Order):
    original: int

    def _original(self, project: Project) -> Study:
        if found := Study.objects.filter(project=project, pk=self.original).first():
            return found
        raise ObsoleteError("The study that was to be copied has been deleted.")

    def rows(self, project: Project) -> int:
        return self._original(project).rows_up_to(SMALL + 1)

    def run(self, change: Change) -> None:
        change.study.hidden = False
        contents.fill_as_copy(change, self._original(change.study.project))


class Resample(Order):
    sampling: Sampling
    seed: int
    listing: Upload | None
    from_split: bool  # though the draft was drawn from a file

    def rows(self, project: Project) -> int:
        return self.listing.rows if self.listing else self.sampling.count

    def run(self, change: Change) -> None:
        study = change.study
        sampling = self.sampling
        among, outputs = _listed(change, self.listing, sampling)
        is_recast = sampling.role != study.design.role
        if among is None and study.list_name and not self.from_split:
            if is_recast:
                raise UserError(
                    f"The rows of {study.list_name} are the other role's turns. "
                    "Choose another file, or draw from a whole split instead."
                )
            among = set(contents.turns_of_its_file(study))
            was = study.design.sampling
            sampling = replace(sampling, split=was.split, corpus=was.corpus)
            sampling = replace(sampling, listed_in=study.list_name)
        contents.resample(change, sampling, self.seed, among)
        if self.listing or is_recast:  # otherwise outputs that wait for their preview stay
            put_aside(study, outputs)


class UseOutputs(Order):
    """Those that have been previewed."""

    file: int
    size: int  # in rows
    system: str | None

    def rows(self, project: Project) -> int:
        return self.size

    def run(self, change: Change) -> None:
        study = change.study
        upload = waiting_upload(study)
        waiting = waiting_file(study)
        if upload is None or waiting is None or waiting.pk != self.file:
            raise ObsoleteError("These outputs have been discarded. Upload them again.")
        change.progress(f"Reading {upload.name}")
        upload.system = upload.system if self.system is None else self.system
        contents.add_outputs(change, upload.match(study.project, study.design.sampling))
        put_aside(study, None)


class SendOutputs(Order):
    """A script's, which need no preview."""

    upload: Upload
    sample: bool

    def rows(self, project: Project) -> int:
        return self.upload.rows

    def preview(self, study: Study) -> Preview:
        matched = self.upload.match(study.project, study.design.sampling)
        if not (self.sample and matched.turns):
            return preview_of(study, matched)
        sampling = study.design.sampling.from_file(self.upload.name)
        turns = contents.redraw(study, sampling, study.seed, matched.turns)
        return preview_of(study, matched, turns)

    def run(self, change: Change) -> Preview:
        study = change.study
        matched = self.upload.match(study.project, study.design.sampling)
        sampling = study.design.sampling.from_file(self.upload.name)
        contents.add_outputs(change, matched, sampling if self.sample and matched.turns else None)
        return preview_of(study, matched)


class DropUnanswered(Order):
    def run(self, change: Change) -> str:
        return f"Left out {counted(contents.drop_unanswered(change), 'scenario')}."


class DropSkipped(Order):
    system: str

    def run(self, change: Change) -> str:
        lost = contents.drop_skipped(change, chat_system(change.study, self.system))
        return f"Left out {counted(lost, 'scenario')}."


class Open(Order):
    def run(self, change: Change) -> None:
        open_draft(change)
        put_aside(change.study, None)


ForJob = Create | Load | Copy | Resample | UseOutputs | DropUnanswered | DropSkipped | Open
