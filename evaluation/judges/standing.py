"""How far each judge has come, and what it has cost."""

from django.db.models import Count, Q, Sum
from msgspec import Struct

from annotator.wording import counted
from evaluation.judges.asking import settings_of
from evaluation.judges.cases import judged_items
from evaluation.judges.models import Verdict
from evaluation.judges.prompts import JudgeChat
from evaluation.judges.records import judges_in
from evaluation.protocol.chat import Usage
from evaluation.studies.chats.exchanges import JUDGE, tokens_by_system
from evaluation.studies.models import Study


class JudgeRow(Struct):
    id: int
    name: str
    source: str  # `chat`, `upload` or `metric`
    chat: JudgeChat | None
    file: str | None  # the latest that was uploaded
    evaluator: str | None  # who was really this model
    items: int  # that the study has
    answered: int  # of those, with an answer that fits
    unfit: int  # answers that did not fit the rubric
    unasked: int  # scenarios that a chat model has yet to be asked about
    unanswered: int  # scenarios that it skipped, or of which no answer fits
    tokens: Usage  # with trials and earlier settings

    def __str__(self) -> str:
        said = [f"{self.name} has answered {self.answered:,} of {counted(self.items, 'item')}."]
        if self.unfit:
            said.append(f"{counted(self.unfit, 'answer')} did not fit the rubric.")
        if self.unanswered:
            said.append(f"It gave no usable reply to {counted(self.unanswered, 'scenario')}.")
        return " ".join([*said, f"Tokens used: {self.tokens}."] if self.chat else said)


def tokens_by_judge(study: Study) -> dict[str, Usage]:
    """Also of those that were only tried, or have been removed."""
    used = tokens_by_system(study).items()
    return {name.removeprefix(JUDGE): tokens for name, tokens in used if name.startswith(JUDGE)}


def judge_rows(study: Study) -> list[JudgeRow]:
    if not (judges := list(judges_in(study))):
        return []
    sums = (Count("pk"), Sum("answered"), Sum("misfits"))
    verdicts = Verdict.objects.filter(judge__in=judges).values_list("judge").order_by()
    found = verdicts.annotate(*sums).annotate(empty=Count("pk", filter=Q(answered=0)))
    counts = {pk: rest for pk, *rest in found}
    scenarios = study.scenarios.count()
    items = judged_items(study.scenarios.all()).count()
    tokens = tokens_by_judge(study)
    rows = []
    for judge in judges:
        asked, answered, unfit, empty = counts.get(judge.pk, (0, 0, 0, 0))
        chat = settings_of(judge) if judge.chat else None
        origin = (judge.provenance.get("file"), judge.provenance.get("evaluator"))
        lacking = (scenarios - asked, empty) if chat else (0, 0)
        used = tokens.get(judge.name, Usage()) if chat else Usage()
        about = (judge.pk, judge.name, judge.source, chat, *origin)
        rows.append(JudgeRow(*about, items, answered, unfit, *lacking, used))
    return rows


def judge_row(study: Study, pk: int) -> JudgeRow | None:
    return next((row for row in judge_rows(study) if row.id == pk), None)
