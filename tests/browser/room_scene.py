"""Rooms with something on each of their pages. The people are simulated."""

from annotator.world.game import Message
from evaluation.play.live.playing import changing, end, take_step
from evaluation.protocol.game_questions import USUAL_QUESTIONS
from tests.factories import make_member
from tests.play_factories import make_match, make_room


def room_parts(project, long):
    """Whoever looks at the pages has one game to be asked about, and is new to a second room."""
    source, viewer = project.corpora.get(key=":demo"), project.members.earliest("pk")
    design = {"split": "demo", "architects": ["planner"], "questions": USUAL_QUESTIONS["architect"]}
    room, fresh = (make_room(project, source, name=f"Room{long}", warm_up=False, **design) for _ in range(2))
    match = make_match(room, "planner", viewer)
    take_step(seat=match.seats.get(role="builder"), event=Message("Builder", long), key="k")
    with changing(match):
        end(match, "system_failed", "architect", long)
    make_match(room, "planner", make_member(project, "evaluator", f"pat{long}"), position=1)
    return {
        "rooms/<int:pk>": f"rooms/{room.pk}",
        "play/games/<int:pk>": f"play/games/{match.pk}",
        "play/<int:pk>": f"play/{fresh.pk}",
    }
