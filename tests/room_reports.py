"""A room whose figures can be worked out by hand. Its people are simulated."""

import msgspec
from msgspec.structs import replace

from annotator.rubrics.rubric import Criterion, Option
from annotator.world.game import Message, Pick, Place
from evaluation.play.live.playing import changing, end
from evaluation.play.models import Step
from evaluation.protocol.game_questions import USUAL_QUESTIONS
from tests.factories import make_member
from tests.play_factories import make_match, make_room, make_targets

TOWERS = [{(0, y, 0): "red" for y in range(1, height + 1)} for height in (2, 4, 5)]
FAULTS = Criterion("faults", "What went wrong?", "multiple", options=(Option("<b>slow</b>"), Option("vague")))
QUESTIONS = (USUAL_QUESTIONS["architect"][0], FAULTS, USUAL_QUESTIONS["architect"][-1])
SAY = Message("Architect", "Next.")


def tower(height, *, slip=False):
    """One block for each instruction. A slip is a blue block that is then taken back."""
    wrong = [SAY, Place("blue", (3, 1, 3)), Pick("blue", (3, 1, 3))] * slip
    return wrong + [event for y in range(1, height + 1) for event in (SAY, Place("red", (0, y, 0)))]


def play_out(match, events, outcome, *, by=None, pace=10, **answers):
    """Each event takes `pace` seconds. `answers` are by role."""
    timed = [replace(event, time=pace * n) for n, event in enumerate(events, 1)]
    Step.objects.bulk_create(
        Step(match=match, number=n, role=getattr(e, "part", "builder"), key=n, data=msgspec.json.encode(e).decode())
        for n, e in enumerate(timed)
    )
    with changing(match):
        match.length, match.seconds = len(events), pace * len(events)
        end(match, outcome, by)
    for role, given in answers.items():
        match.seats.filter(role=role).update(answers=given)
    return match


def played_room(project, manager, name="Größe 模型"):
    """`planner` finishes all three towers. `grounded` finishes one, is given up on, and fails.

    There is also an abandoned game, and one by a person who is then excluded. The manager plays game 3.
    """
    source = make_targets(project, TOWERS)
    room = make_room(project, source, name=name, architects=["planner", "grounded"], questions=QUESTIONS)
    at = {len(goal.target.world): goal.position for goal in room.goals.all()}
    zoe, bob, cyd = (make_member(project, "evaluator", who) for who in ("zoë-real", "bob-real", "cyd-real"))

    def game(system, person, height, events, outcome, by=None, **answers):
        return play_out(make_match(room, system, person, at[height]), events, outcome, by=by, builder=answers)

    game("planner", zoe, 2, tower(2), "finished", clear=5, comment="=1+1 <i>fine</i>")
    game("planner", bob, 4, tower(4, slip=True), "finished", clear=4, faults=["<b>slow</b>", "vague"])
    game("planner", manager, 5, tower(5), "finished", clear=3)
    game("grounded", bob, 2, tower(2), "finished", clear=2, faults=["vague"])
    game("grounded", zoe, 4, tower(1), "gave_up", "builder")
    failed = game("grounded", zoe, 5, [], "system_failed", "architect", clear=1)
    failed.seats.filter(role="architect").update(thinking=[0.5, 2.5], late=1)
    game("grounded", bob, 5, tower(3), "abandoned", clear=5)
    game("grounded", cyd, 5, tower(5), "finished", clear=5)
    room.visitors.filter(user=cyd.user).update(excluded=True, reason="100% _copied_")
    return room
