"""Rooms and matches, made without the waiting room."""

from annotator.accounts.access import url
from annotator.assignments.slots import pool_transaction
from annotator.world.blocks import to_blocks
from evaluation.play.models import Visitor
from evaluation.play.rooms import begin_match, create_room
from evaluation.protocol.rooms import Entrant, RoomDesign
from tests.factories import make_corpus

HOOK = {(0, 1, 0): "red", (0, 2, 0): "red", (1, 1, 0): "blue"}


def make_targets(project, worlds=(HOOK,), split="test"):
    """In the MDC's world. Returns their corpus."""
    corpus = make_corpus(project)
    for world in worlds:
        name = f"T{corpus.targets.count() + 1}"
        project.targets.create(corpus=corpus, name=name, own_name=name, split=split, blocks=to_blocks(world))
    return corpus


def make_room(project, source=None, *, name="Room", architects=(), builders=(), **design):
    """Systems are given by name, or as `Entrant`s."""
    systems = [tuple(Entrant(e) if isinstance(e, str) else e for e in each) for each in (architects, builders)]
    source = source or make_targets(project)
    return create_room(project=project, name=name, source=source, design=RoomDesign(*systems, **design))


def visitor_of(room, member):
    new = {"number": room.visitors.count() + 1, "warmed": True}
    return Visitor.objects.get_or_create(room=room, user=member.user, defaults=new)[0]


def make_match(room, architect, builder, position=0):
    """Each player is a membership, or a system's name."""
    given = {"architect": architect, "builder": builder}
    players = {role: each if isinstance(each, str) else visitor_of(room, each) for role, each in given.items()}
    with pool_transaction(room):
        return begin_match(room=room, goal=room.goals.get(position=position), players=players)


def match_url(match, route=""):
    return url(f"api-match-{route}" if route else "api-match", match.room.project, match.pk)
