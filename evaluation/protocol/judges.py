"""What models and metrics said of a study's items. None of it is ever a person's answer."""

from typing import Any, Literal

from msgspec import Struct

from annotator.rubrics.rubric import Answers


class JudgeRecord(Struct, frozen=True):
    """Items go by their ids in the study's record, and none is a control."""

    name: str
    source: Literal["chat", "upload", "metric"]
    answers: dict[int, Answers] = {}  # to the rubric. A criterion may be missing.
    scores: dict[int, float] = {}  # a metric's, in place of answers
    unfit: dict[str, int] = {}  # by criterion, how many answers did not fit the rubric
    provenance: dict[str, Any] = {}  # how a chat model was asked, or the uploaded file's name
