"""The answer at the top of a report: one table and a few sentences."""

from collections.abc import Sequence
from string import ascii_lowercase

from msgspec import Struct
from msgspec.structs import replace

from annotator.rubrics.rubric import Criterion
from annotator.wording import series
from evaluation.stats.coded import Coded
from evaluation.stats.outcomes import CORRECTED, LEVEL, Outcome
from evaluation.stats.study_facts import Facts
from evaluation.stats.summary_words import sentences
from evaluation.stats.tables import Cell, Cells, Column, Row, Table

SUMMARY = "summary"
AGREEMENT = "Agreement"
# Of the ready-made rubric for a Builder. Its wrong choices have no order, but its outcome is plain.
_RIGHT_CHOICE = "Right choice"
_MEASURES = {
    "share": "An option's percentage is of all answers, not of majority labels.",
    "rating": "A mean rating weighs scenarios equally.",
    "rank": "In a mean rank, 1 is best.",
    "strength": "Strengths are on a log scale, and higher is preferred. Their tests compare two "
    "systems where they met.",
    "marked": "“% marked” is of answers that marked any words, so lower is better.",
}


class Summary(Struct, frozen=True):
    sentences: list[str]
    table: Table
    lead: str  # the name of the criterion that puts the systems in order
    outcomes: list[Outcome]  # of every criterion, even those that the table leaves out

    @property
    def leading(self) -> Outcome:
        return next(each for each in self.outcomes if each.criterion == self.lead)


def _featured(coded: Coded, found: Sequence[Outcome]) -> list[Outcome]:
    """The lead comes first. The first option of a list with no order is rarely what was studied."""
    criteria = {criterion.name: criterion for criterion in coded.study.design.rubric.criteria}

    def is_measure(criterion: Criterion) -> bool:
        is_choice = criterion.kind in ("single", "multiple")
        has_outcome = criterion.name in coded.analysis.outcomes
        has_outcome |= criterion.labels[:1] == [_RIGHT_CHOICE]
        return not is_choice or criterion.ordered or has_outcome

    def is_minor(outcome: Outcome) -> tuple[bool, ...]:
        is_conditional = criteria[outcome.criterion].when is not None
        is_empty = not outcome.in_order()
        return is_empty, outcome.kind != "strength", is_conditional, outcome.kind == "marked"

    kept = [each for each in found if is_measure(criteria[each.criterion])]
    if all(each.kind == "marked" for each in kept):
        kept = list(found)
    lead = min(kept, key=is_minor)
    return [lead, *(each for each in kept if each is not lead)]


def _cell(outcome: Outcome, system: str, letters: dict[str, str]) -> Cell:
    cell = outcome.systems.get(system, Cell(None, reason="no answers"))
    behind = sorted(letters[each.other] for each in outcome.held if each.leader == system)
    if not behind:
        return cell
    notes = (cell.note, f"{outcome.relation} {', '.join(behind)}")
    return replace(cell, note="; ".join(filter(None, notes)))


def _definition(featured: Sequence[Outcome], found: Sequence[Outcome]) -> str:
    lead = featured[0]
    parts = [f"Systems are in order of {lead.label}."] if lead.in_order() else []
    parts += dict.fromkeys(_MEASURES[each.kind] for each in featured)
    if len(lead.systems) > 1:
        parts.append(
            f"A note such as “{lead.relation} b” marks a difference that holds: a paired test "
            f"gives p < {LEVEL:g} after Holm's correction within that criterion."
        )
    if any(cell.note == CORRECTED for each in featured for cell in each.systems.values()):
        parts.append(
            f"An added system's figure is {CORRECTED}: in a scenario that was shown again, it is "
            "the old system's first outcome plus the new one's lead over it. So it can pass the "
            "ends of the scale. The other tables of results are not corrected."
        )
    if others := [each.label for each in found if each not in featured]:
        parts.append(f"Criteria whose options have no order are left out: {series(others)}.")
    return " ".join(parts)


def _table(coded: Coded, featured: Sequence[Outcome], found: Sequence[Outcome]) -> Table:
    order = dict.fromkeys([*featured[0].in_order(), *coded.systems])
    letters = dict(zip(order, ascii_lowercase, strict=False))
    rows = []
    for system, letter in letters.items():
        cells: Cells = [_cell(outcome, system, letters) for outcome in featured]
        judged = len(set(coded.item_scenario[coded.item[coded.of_system[system][coded.item]]]))
        rows.append(Row([letter, system], [*cells, Cell(judged)], {"system": system}))
    alphas = [outcome.agreement for outcome in featured]
    if any(alphas):
        rows.append(Row(["", AGREEMENT], [*alphas, None], {"answers": 2}, unit="coefficient"))
    columns = []
    for each in featured:
        items = {} if each.kind == "marked" else {"criterion": each.criterion}
        columns.append(Column(each.heading, each.unit, {**items}, bounds=each.criterion))
    columns.append(Column("Scenarios", "count"))
    definition = _definition(featured, found)
    table = Table(SUMMARY, "summary", "Summary", definition, ["Key", "System"], columns, rows)
    return replace(table, resampled=coded.resampled)


def summarise(
    coded: Coded, facts: Facts, found: list[Outcome], with_excluded: Sequence[Outcome]
) -> Summary | None:
    """None until there is a judgment."""
    if not facts.judgments or not found:
        return None
    featured = _featured(coded, found)
    said = sentences(coded, facts, featured, with_excluded)
    return Summary(said, _table(coded, featured, found), featured[0].criterion, found)
