"""The questions that follow each game."""

from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils.datastructures import MultiValueDict

from annotator.accounts.identity import erased
from annotator.accounts.models import User
from annotator.errors import ConflictError, UserError
from annotator.rubrics.rubric import Answers, Criterion, chosen
from annotator.site.forms import cleaned
from annotator.wording import listed
from evaluation.play.models import Seat, Visitor
from evaluation.protocol.pairing import VOID
from evaluation.studies.questionnaires import QuestionnaireForm


def unanswered(visitor: Visitor) -> QuerySet[Seat]:
    """Nothing is asked about a game that was broken off before anything had happened."""
    if visitor.excluded or not visitor.room.design.questions:
        return Seat.objects.none()
    ended = visitor.seats.filter(answers__isnull=True).exclude(match__outcome="")
    return ended.exclude(match__outcome__in=VOID, match__length=0).order_by("match__number")


def checked(questions: tuple[Criterion, ...], answers: Answers) -> Answers:
    """A script's answers, which pass through the form that a page's do."""
    if unknown := answers.keys() - {each.name for each in questions}:
        raise UserError(f"There is no question called {listed(sorted(unknown))}.")
    for each in questions:
        if each.kind != "multiple" and isinstance(answers.get(each.name), list):
            raise UserError(f"{each.name}: This takes one answer, and not a list.")
    fields = MultiValueDict({f"q-{name}": chosen(value) for name, value in answers.items()})
    form = QuestionnaireForm(questions, fields)
    cleaned(form)
    return form.answers


def answer(*, seat: Seat, answers: Answers) -> None:
    """Empty ones skip the questions. The first stand, whatever another tab sends later."""
    if not seat.match.outcome:
        raise ConflictError("This game is not over yet.")
    Seat.objects.filter(pk=seat.pk, answers__isnull=True).update(answers=answers)


@receiver(erased)
def _forget(user: User, **_: Any) -> None:
    """Their games stay. These answers say what the person thought and felt."""
    # Not the seats of games under way: one that is ending holds them, and waits for the project.
    Seat.objects.filter(visitor__user=user, answers__isnull=False).update(answers=None)
