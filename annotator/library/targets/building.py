"""Saving a target that was built by hand, and deleting one. A saved target never changes."""

from collections import Counter
from secrets import token_hex
from typing import Annotated, Literal

from django.db import transaction
from django.db.models import RestrictedError
from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.corpus.choices import corpora_of, find_corpus
from annotator.corpus.games import build_corpus
from annotator.corpus.models import Corpus, Target
from annotator.errors import ConflictError, UserError
from annotator.formats.corpora import Profile
from annotator.library import staging
from annotator.library.corpora import checked_name
from annotator.library.target_planning import free_target_name
from annotator.limits import MAX_LABEL
from annotator.spelling import caseless
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.blocks import Block, World, from_blocks, to_blocks

MAX_BLOCKS = 5000  # no game has more moves


class NewTarget(Struct, forbid_unknown_fields=True):
    """With `new_corpus`, it is the first target of a corpus that has the MDC's world."""

    name: str
    corpus: str
    blocks: Annotated[list[Block], Meta(max_length=MAX_BLOCKS)]
    split: Literal["", "train", "val", "test"] = ""
    new_corpus: bool = False


def corpora_to_build_in(project: Project) -> list[Corpus]:
    return [each for each in corpora_of(project) if each.arena and not each.demo_id]


def _checked(blocks: list[Block], arena: Arena) -> World:
    """Blocks may float, since a Builder can take away what held them."""
    world = from_blocks(blocks)
    if not world:
        raise UserError("A target needs at least one block.")
    for cell, number in Counter(block[:3] for block in blocks).items():
        if number > 1:
            raise UserError(f"There are {number} blocks at {cell}.")
        if not arena.holds(cell):
            raise UserError(f"The block at {cell} is outside the build region.")
    stocks = {paint.name: paint.stock for paint in arena.colours}
    for colour, number in Counter(world.values()).items():
        if colour not in stocks:
            raise UserError(f"This world has no colour called “{colour[:40]}”.")
        if (stock := stocks[colour]) is not None and number > stock:
            raise UserError(f"This world has only {stock} {colour} blocks, and not {number}.")
    return world


def _corpus_for(project: Project, new: NewTarget) -> Corpus:
    if not new.new_corpus:
        return find_corpus(project, new.corpus)
    name = checked_name(new.corpus)
    same = (each for each in corpora_of(project) if caseless(each.name) == caseless(name))
    return next(same, None) or build_corpus(Profile(f"built-{token_hex(6)}", name, MDC_ARENA))


@transaction.atomic
def save_target(*, project: Project, new: NewTarget) -> Target:
    """A repeat gets the target that the first request made."""
    lock_project(project)
    name = checked_name(new.name, "target", MAX_LABEL)
    corpus = _corpus_for(project, new)
    known = list(project.targets.values_list("pk", "corpus", "own_name", "name"))
    same = [pk for pk, of, own, _ in known if of == corpus.pk and caseless(own) == caseless(name)]
    old = project.targets.filter(pk__in=same).first()
    if old and old.built_here and (old.world, old.split) == (from_blocks(new.blocks), new.split):
        return old
    if new.new_corpus and corpus.pk:
        raise ConflictError(f"Another corpus is called “{corpus}”. Choose another name.")
    if old:
        raise ConflictError(f"“{corpus}” has a target called “{name}”. Choose another name.")
    if corpus.demo_id:
        raise UserError("The demo's corpus takes no new targets. Start a corpus of your own.")
    if corpus.arena is None:
        raise UserError(f"“{corpus}” is only chat, so it has no world to build in.")
    world = _checked(new.blocks, corpus.arena)
    staging.overtake(project)  # an import may be about to use one of these names
    if not corpus.pk:
        corpus.project = project
        corpus.save()
    return project.targets.create(
        corpus=corpus,
        name=free_target_name(name, corpus, {row[-1] for row in known}),
        own_name=name,
        split=new.split,
        blocks=to_blocks(world),
        built_here=True,
    )


@transaction.atomic
def delete_target(*, project: Project, pk: int) -> str:
    """Returns its name."""
    lock_project(project)
    target = get_object_or_404(project.targets, pk=pk)
    if not target.built_here:
        raise UserError(f"“{target.own_name}” was not built here, so it goes only with its corpus.")
    staging.overtake(project)  # an import may be about to give it a game
    try:
        target.delete()
    except RestrictedError:
        raise ConflictError(f"“{target.own_name}” stays, as a room or a game uses it.") from None
    return target.own_name
