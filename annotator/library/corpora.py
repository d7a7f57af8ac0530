"""Describing a project's corpora, and renaming one."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Count
from django.shortcuts import get_object_or_404
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.corpus.choices import corpora_of
from annotator.corpus.models import Corpus, split_of_game
from annotator.errors import ConflictError, UserError
from annotator.formats.builder_acts import CREDIT
from annotator.formats.splits import SPLITS
from annotator.jobs.result_store import forget_results
from annotator.library import staging
from annotator.library.acts.pairing import corpora_with_acts
from annotator.library.selectors import CorpusStats, stats_by_corpus
from annotator.spelling import caseless, composed, tidy
from annotator.world.arena import Arena
from annotator.world.roles import Roles

LONGEST_NAME = 100


class CorpusRow(Struct):
    """A corpus with no `world` is only chat. `splits` counts games, and `none` those with none."""

    id: int
    name: str
    demo: bool
    world: Arena | None
    roles: Roles
    language: str
    credit: str
    counts: CorpusStats
    splits: dict[str, int]
    labels_credit: str = ""  # of imported labels, if there are any
    model_written: bool = False


def describe_corpora(project: Project) -> list[CorpusRow]:
    corpora = corpora_of(project)
    stats = stats_by_corpus(project)
    labelled = corpora_with_acts(project)
    sides = project.games.annotate(side=split_of_game()).values_list("corpus", "side")
    splits: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for corpus, side, number in sides.annotate(Count("pk")):
        splits[corpus][side or "none"] = number
    return [
        CorpusRow(
            id=each.pk,
            name=each.name,
            demo=each.demo_id is not None,
            world=each.arena,
            roles=each.roles,
            language=each.language,
            credit=each.credit,
            counts=stats[each.pk],
            splits={name: n for name in (*SPLITS, "none") if (n := splits[each.pk].get(name))},
            labels_credit=CREDIT if each.pk in labelled else "",
            model_written=each.is_model_written,
        )
        for each in corpora
    ]


def checked_name(given: str, noun: str = "corpus", longest: int = LONGEST_NAME) -> str:
    name = composed(" ".join(given.split()))
    if not tidy(name) or len(name) > longest:
        raise UserError(f"A {noun} needs a name of 1 to {longest} characters.")
    return name


@transaction.atomic
def rename_corpus(*, project: Project, pk: int, name: str) -> Corpus:
    """Its key stays, so its own files still find it."""
    lock_project(project)
    corpus = get_object_or_404(project.corpora, pk=pk)
    if corpus.demo_id:
        raise UserError("The demo's corpus keeps its name.")
    name = checked_name(name)
    others = project.corpora.exclude(pk=pk).values_list("name", flat=True)
    if caseless(name) in map(caseless, others):
        raise ConflictError(f"Another corpus is called “{name}”. Choose another name.")
    if name != corpus.name:
        staging.overtake(project)  # an import may be about to give this name to a new corpus
        corpus.name = name
        corpus.save(update_fields=["name"])
        forget_results(Project.objects.filter(pk=project.pk))
    return corpus
