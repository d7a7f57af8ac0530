"""Signs that an evaluator may not be taking care: flags for a manager, which exclude nobody."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from annotator.rubrics.rubric import Answers, Criterion, Rubric, Value, chosen
from evaluation.protocol.record import Record

FAST_SECONDS = 2  # for each candidate
FAST_SHARE = 0.25
FAR_GAP = 0.2  # below the agreement of everyone else
FAR_EVIDENCE = 20  # pairs of answers to one item, on each side of the comparison
_UNCOMPARED = ("text", "spans")  # careful people seldom write, or mark, just the same


@dataclass
class Conduct:
    excluded: bool = False
    judged: int = 0
    skipped: int = 0
    seconds: float = 0
    fast: int = 0
    controls: int = 0
    failed: int = 0
    pairs: int = 0
    likeness: float = 0  # summed over those pairs
    others: float | None = None  # the mean likeness of the pairs without this evaluator

    @property
    def agreement(self) -> float | None:
        return self.likeness / self.pairs if self.pairs else None

    @property
    def minutes(self) -> float:
        return self.seconds / 60

    @property
    def flags(self) -> list[str]:
        far = (
            self.pairs >= FAR_EVIDENCE
            and self.others is not None
            and self.likeness / self.pairs < self.others - FAR_GAP
        )
        raised = {
            "failed controls": self.failed > 0,
            "very fast": self.fast > FAST_SHARE * self.judged,
            "far from the rest": far,
        }
        return [flag for flag, is_raised in raised.items() if is_raised]


def passes_control(rubric: Rubric, answers: Answers) -> bool:
    checked = (each for each in rubric.criteria if each.control and each.name in answers)
    return all(set(chosen(answers[each.name])) & set(each.control) for each in checked)


def _likeness(criterion: Criterion, first: Value, second: Value) -> float:
    """From 0 to 1: by distance on a scale, or else the share of chosen options that both chose."""
    if criterion.kind == "scale" and isinstance(first, int) and isinstance(second, int):
        return 1 - abs(first - second) / (len(criterion.options) - 1)
    ours = set(chosen(first))
    theirs = set(chosen(second))
    return len(ours & theirs) / len(ours | theirs)


def _compare(
    rubric: Rubric, by_item: dict[int, list[tuple[Conduct, Answers]]], conduct: dict[str, Conduct]
) -> None:
    """An excluded evaluator is compared with the rest, but the rest are not compared with them."""
    criteria = [criterion for criterion in rubric.criteria if criterion.kind not in _UNCOMPARED]
    total = 0.0
    pairs = 0
    for given in by_item.values():
        for (one, first), (other, second) in combinations(given, 2):
            shared = [each for each in criteria if each.name in first and each.name in second]
            if not shared:
                continue
            scores = [_likeness(each, first[each.name], second[each.name]) for each in shared]
            likeness = sum(scores) / len(scores)
            if not (one.excluded or other.excluded):
                total += likeness
                pairs += 1
            for each, partner in ((one, other), (other, one)):
                if not partner.excluded:
                    each.likeness += likeness
                    each.pairs += 1
    for each in conduct.values():
        own_total, own_pairs = (0, 0) if each.excluded else (each.likeness, each.pairs)
        if pairs - own_pairs >= FAR_EVIDENCE:
            each.others = (total - own_total) / (pairs - own_pairs)


def conduct_of(record: Record) -> dict[str, Conduct]:
    """By evaluator, with the excluded ones, so that the grounds for excluding them stay in view."""
    rubric = record.study.design.rubric
    controls = {item.id for item in record.items if item.is_control}
    conduct = {each.name: Conduct(excluded=each.excluded) for each in record.evaluators}
    by_item = defaultdict(list)
    for judgment in record.judgments:
        own = conduct[judgment.evaluator]
        own.seconds += judgment.seconds
        if judgment.skipped:
            own.skipped += 1
            continue
        own.judged += 1
        own.fast += judgment.seconds < FAST_SECONDS * len(judgment.order)
        for item, answers in zip(judgment.order, judgment.answers, strict=True):
            if item in controls:
                own.controls += 1
                own.failed += not passes_control(rubric, answers)
            elif judgment.counted or own.excluded:
                by_item[item].append((own, answers))
    _compare(rubric, by_item, conduct)
    return conduct
