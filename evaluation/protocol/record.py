"""All that was asked and answered in a study, with no database. Every figure comes from this."""

from collections import Counter
from datetime import datetime

from msgspec import Struct

from annotator.formats.corpora import MDC
from annotator.rubrics.rubric import Answers
from evaluation.protocol.chat import Sent
from evaluation.protocol.design import StudyFile
from evaluation.protocol.sampling import Before, Stage
from evaluation.protocol.setting import MDC_SETTING, Setting


class ScenarioRecord(Struct, frozen=True):
    id: int
    game: str
    utterance: int
    target: str  # the cluster that intervals and tests resample. If it is empty, the game is.
    stage: Stage
    before: Before
    corpus: str = MDC.name
    wave: int = 0
    for_people: bool = True  # False if it was left to the model judges, by a random draw
    tied: bool = False  # its systems all gave one text, and only a ranking was to be asked
    repeats: int | None = None  # the scenario whose moment it shows again, for an added system

    @property
    def is_served(self) -> bool:
        """Whether people are asked to judge it."""
        return self.for_people and not self.tied


class ItemRecord(Struct, frozen=True):
    """A text that was shown. Systems that gave the same text share it: agreement counts it once.

    Where a screen shows only some of the systems, a scenario has the items of those that it was
    dealt and no others. So every sheet holds all of its scenario's items.
    """

    id: int
    scenario: int
    text: str
    originals: dict[str, str]  # each system's own spelling; empty for a control

    @property
    def is_control(self) -> bool:
        """A control enters no statistic. It holds a rank, so the others' ranks need closing up."""
        return not self.originals


class EvaluatorRecord(Struct, frozen=True):
    name: str  # a pseudonym
    excluded: bool
    reason: str  # for the exclusion
    crowd: bool
    ended: str = ""  # the rule that excluded them, if one did. It stays if they are let back in.


class JudgmentRecord(Struct, frozen=True):
    """One evaluator's latest word on one scenario."""

    scenario: int
    evaluator: str
    order: list[int]  # item ids, as they were shown
    answers: list[Answers]  # in that order; empty if the scenario was skipped
    skipped: str  # the reason, if it was
    comment: str
    seconds: float  # active time
    revision: int
    time: datetime
    unblinded: bool  # by a reviewer or a manager
    # False for a skip, an excluded evaluator, and one let back in after being replaced here.
    counted: bool
    knew_target: bool = False  # which the study hid, from other work in the project


class Record(Struct, frozen=True):
    study: StudyFile
    demo: bool
    scenarios: list[ScenarioRecord]
    items: list[ItemRecord]
    evaluators: list[EvaluatorRecord]
    judgments: list[JudgmentRecord]
    asked: list[Sent] = []
    unanswered: int = 0  # scenarios that were left out because a chat system skipped them
    setting: Setting = MDC_SETTING

    def replaced(self) -> dict[str, int]:
        """For each evaluator who was let back in, how many of their judgments stay set aside."""
        uncounted = (each for each in self.judgments if each.answers and not each.counted)
        aside = Counter(each.evaluator for each in uncounted)
        included = (each.name for each in self.evaluators if not each.excluded)
        return {name: aside[name] for name in included if aside[name]}
