"""A match that has ended becomes an ordinary game, in a corpus of its room's own.

The targets' corpus takes none of them, so that its splits and its figures stay as published.
"""

from secrets import token_hex
from typing import Any

from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.accounts.projects import lock_project
from annotator.assignments.models import Assignment
from annotator.corpus.games import add_version, build_corpus
from annotator.corpus.models import Corpus, Game, GameVersion, Target
from annotator.library.sorting import free_name
from annotator.library.target_planning import numbered_if_taken, qualified
from evaluation.play.models import Match, Room
from evaluation.protocol.game_rules import game_labels


def _name_among(known: QuerySet[Any], own_name: str, corpus: Corpus) -> str:
    name = qualified(own_name, corpus)
    return numbered_if_taken(name, lambda each: known.filter(name=each).exists())


def _collection(room: Room) -> Corpus:
    if found := Corpus.objects.filter(pk__in=Room.objects.filter(pk=room.pk).values("collection")):
        return found[0]
    corpora = room.project.corpora
    name = free_name(room.name[:90], lambda name: corpora.filter(name__iexact=name).exists())
    credit = room.source.credit and f"Targets from: {room.source.credit}"
    profile = replace(room.source.profile, key=f"room-{token_hex(6)}", name=name, credit=credit)
    corpus = build_corpus(profile)
    corpus.project = room.project
    corpus.demo_id = room.demo_id
    corpus.save()
    Room.objects.filter(pk=room.pk).update(collection=corpus)
    return corpus


def _copy_of(target: Target, corpus: Corpus) -> Target:
    """It has no split, so that played games join no split of the project unasked."""
    if found := corpus.targets.filter(own_name=target.own_name).first():
        return found
    return corpus.targets.create(
        project=corpus.project,
        demo_id=corpus.demo_id,
        name=_name_among(Target.objects.filter(project=corpus.project), target.own_name, corpus),
        own_name=target.own_name,
        blocks=target.blocks,
    )


def collect(match: Match) -> Game:
    """In the transaction that ends the match."""
    room = match.room
    lock_project(room.project)
    corpus = _collection(room)
    seats = list(match.seats.select_related("visitor").order_by("role"))
    players = {seat.part: str(seat) for seat in seats}
    own_name = f"game-{match.number}"
    game = room.project.games.create(
        demo_id=room.demo_id,
        corpus=corpus,
        name=_name_among(room.project.games.all(), own_name, corpus),
        dialogue_id=own_name,
        start=match.goal.start or None,
        target=_copy_of(match.goal.target, corpus),
        labels=game_labels(match.outcome, players, room.design.cast),
    )
    add_version(game, match.events(), GameVersion.Source.CORPUS)
    people = [seat.visitor.user_id for seat in seats if seat.visitor]
    item = room.items.create(
        position=match.number, game=game, taken=len(people), full=True, offered=False
    )
    for slot, user in enumerate(people):
        item.assignments.create(user_id=user, slot=slot, state=Assignment.State.DONE)
    return game
