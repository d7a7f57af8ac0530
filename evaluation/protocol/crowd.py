"""What people meet before and after the judging, and how their part can end."""

from typing import Annotated, Literal

from msgspec import Meta

from annotator.rubrics.rubric import Criterion
from evaluation.protocol.strict import Strict

Outcome = Literal["finished", "out_of_work", "excluded", "declined"]  # of a crowd worker's visit


class Completion(Strict, frozen=True):
    """What a crowd worker takes back to the site that pays them."""

    completion_code: Annotated[str, Meta(max_length=100)] = ""
    redirect: Annotated[str, Meta(pattern=r"^(https?://\S+)?\Z", max_length=500)] = ""


class OtherEndings(Strict, frozen=True):
    out_of_work: Completion = Completion()
    excluded: Completion = Completion()
    declined: Completion = Completion()


class Crowd(Completion, frozen=True):
    """Its own code is for those who finish. Without `endings` it is for all who have judged."""

    endings: OtherEndings | None = None

    @property
    def finished(self) -> Completion:
        return Completion(self.completion_code, self.redirect)


class Screening(Strict, frozen=True, omit_defaults=True):
    pass_mark: Annotated[int, Meta(ge=1, le=100)] | None = None  # percent of the practice's answers
    failed_controls: Annotated[int, Meta(ge=1, le=1000)] | None = None  # so many end one's part


class Questionnaires(Strict, frozen=True, omit_defaults=True):
    before: Annotated[tuple[Criterion, ...], Meta(max_length=20)] = ()
    after: Annotated[tuple[Criterion, ...], Meta(max_length=20)] = ()
