"""Runs inside a Blocktalk installation: begins games on its targets of one size, and prints what a Builder needs."""

import json

from annotator.accounts.access import url
from annotator.accounts.models import Role
from annotator.accounts.projects import first_project
from annotator.assignments.slots import pool_transaction
from benchmarks.speed.seeding import cookies_of, new_member
from evaluation.play.rooms import begin_match, create_room
from evaluation.protocol.rooms import RoomDesign


def seed(size: int, rounds: int) -> None:
    """The Architect never comes, so the room waits for them as long as it can."""
    project = first_project()
    source = project.corpora.get(key="mdc")
    names = tuple(each.own_name for each in source.targets.all() if len(each.world) == size)
    design = RoomDesign(targets=names, game_minutes=240, absence_seconds=3600)
    room = create_room(project=project, name="Copying", source=source, design=design)
    members = [new_member(project, Role.EVALUATOR) for _ in range(2)]
    architect, builder = (room.visitors.create(user=each.user, number=n) for n, each in enumerate(members, 1))
    games = []
    with pool_transaction(room):
        for goal in room.goals.order_by("target__name"):
            matches = [
                begin_match(room=room, goal=goal, players={"architect": architect, "builder": builder})
                for _ in range(rounds)
            ]
            paths = [url("match", project, match.pk) for match in matches]
            games.append({"name": goal.target.own_name, "blocks": goal.target.blocks, "paths": paths})
    print(json.dumps({"cookies": cookies_of(members[1]), "games": games}))
