"""The questions that follow a game unless a manager writes others. They are ours, from no paper."""

from annotator.rubrics.rubric import Criterion, Option
from evaluation.protocol.rooms import Cast


def _scale(name: str, label: str, lowest: str, highest: str) -> Criterion:
    ends = {1: lowest, 5: highest}
    points = tuple(Option(str(point), ends.get(point, "")) for point in range(1, 6))
    return Criterion(name, label, "scale", options=points)


_CLEAR = _scale("clear", "How clear were the instructions?", "Not at all", "Completely")
_RESPONSIVE = _scale(
    "responsive", "How well did your partner respond to what you did and said?", "Badly", "Well"
)
_FOLLOWED = _scale("followed", "How well did your partner follow instructions?", "Badly", "Well")
_EFFORT = _scale("easy", "How easy was it to make yourself understood?", "Very hard", "Very easy")
_UNDERSTOOD = _scale("understood", "How well did you understand each other?", "Badly", "Well")
_AGAIN = _scale("again", "Would you play with this partner again?", "Certainly not", "Gladly")
_COMMENT = Criterion("comment", "What went well, and what went badly?", "text")

USUAL_QUESTIONS: dict[Cast, tuple[Criterion, ...]] = {
    "people": (_UNDERSTOOD, _AGAIN, _COMMENT),
    "architect": (_CLEAR, _RESPONSIVE, _AGAIN, _COMMENT),
    "builder": (_FOLLOWED, _EFFORT, _AGAIN, _COMMENT),
    "systems": (),
}
