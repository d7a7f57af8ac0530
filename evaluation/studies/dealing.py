"""Which of a scenario's texts go on an evaluator's sheet, and in what order."""

from django.db.models import QuerySet

from annotator.assignments.models import Assignment
from annotator.site.prepared import Blank, Prepared
from evaluation.protocol.blinding import rotated
from evaluation.studies.models import Participant, Shown


@Prepared
def shown_texts(scenario: Blank) -> QuerySet[Shown, tuple[int, str]]:
    return Shown.objects.filter(scenario=scenario).order_by("position").values_list("pk", "text")


def order_for(participant: Participant, assignment: Assignment) -> list[int]:
    return rotated([pk for pk, _ in shown_texts(assignment.item_id)], assignment.slot or 0)
