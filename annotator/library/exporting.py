"""Exporting a corpus in Blocktalk's own game format."""

from collections.abc import Iterator
from operator import itemgetter

import msgspec
from django.utils.text import slugify

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus, Game, Target
from annotator.errors import UserError
from annotator.formats.corpora import MDC, GameEntry, TargetEntry
from annotator.formats.own_games import writing
from annotator.jobs.catalogue import ObsoleteError
from annotator.jobs.results import Kind, Wanted
from annotator.library.known_games import SOURCES
from annotator.progress import Progress, silent
from annotator.world.blocks import Block

_ORIGINS = {source.value: origin for origin, source in SOURCES.items()}
_BATCH = 50  # games
_SMALL = 30  # games, which a request can write unnoticed


def refuse_demo(corpus: Corpus) -> None:
    if corpus.demo_id:
        raise UserError("The demo comes with Blocktalk, so it is not exported.")


def target_entry(row: Target) -> TargetEntry:
    blocks = msgspec.convert(row.blocks, list[Block] | None)
    return TargetEntry("", row.own_name, row.split, blocks)


def game_entry(row: Game) -> GameEntry:
    return GameEntry(
        corpus="",
        id=row.own_name,
        events=row.version.events,
        split=row.own_split,
        start=msgspec.convert(row.start or [], list[Block]),
        target=row.target.own_name if row.target else "",
        labels=row.labels,
        origin=_ORIGINS[row.version.source],
    )


def _entries(
    corpus: Corpus, progress: Progress
) -> Iterator[tuple[TargetEntry | None, GameEntry | None]]:
    games = Game.objects.filter(project=corpus.project, corpus=corpus).order_by("pk")
    keys = list(games.values_list("pk", flat=True))
    for done in range(0, len(keys), _BATCH):
        progress("Writing games", done, len(keys))
        batch = games.filter(pk__in=keys[done : done + _BATCH])
        for row in batch.select_related("current", "target"):
            yield (target_entry(row.target) if row.target else None), game_entry(row)
    used = games.exclude(target=None).values("target")
    unused = Target.objects.filter(project=corpus.project, corpus=corpus).exclude(pk__in=used)
    for target in unused.order_by("pk"):
        yield target_entry(target), None


def _keywords(project: Project, corpus: Corpus) -> dict[str, object]:
    """The project's lists came with the MDC, and its metrics need them."""
    lists = project.lexicons.order_by("name").values_list("name", "entries")
    return dict(lists) if corpus.key == MDC.key else {}


def corpus_file(
    project: Project, corpus: Corpus, *, zipped: bool, progress: Progress = silent
) -> Iterator[bytes]:
    """The pieces of one file of JSON Lines, or of a zip of files that are each small enough."""
    refuse_demo(corpus)
    header = writing.header_of(corpus.profile, _keywords(project, corpus))
    entries = _entries(corpus, progress)
    if not zipped:
        return map(itemgetter(1), writing.write_lines(header, entries))
    stem = slugify(corpus.name, allow_unicode=True)[:40] or "games"
    lines = writing.write_lines(header, entries, writing.PART_BYTES)
    return writing.zipped(lines, lambda part: f"{stem}-{part:03}.jsonl")


def _compute(project: Project, progress: Progress, corpus: int) -> Iterator[bytes]:
    if not (found := project.corpora.filter(pk=corpus).first()):
        raise ObsoleteError("This corpus has been deleted.")
    return corpus_file(project, found, zipped=True, progress=progress)


def _stamp(project: Project, corpus: int) -> object:
    if not (found := project.corpora.filter(pk=corpus).first()):
        return None
    targets = project.targets.filter(corpus=corpus).order_by("pk")
    return [
        found.profile,
        project.games.of_corpus(corpus).stamp(),
        list(targets.values_list("pk", "split")),
        targets.filter(blocks__isnull=True).count(),
        _keywords(project, found),
    ]


def _is_small(project: Project, corpus: int) -> bool:
    games = project.games.of_corpus(corpus)
    return games.count() <= _SMALL and not games.filter(current__messages__gt=1000).exists()


CORPUS_FILE = Kind("corpus-file", bytes, _compute, _stamp, _is_small)


def file_of(project: Project, corpus: Corpus) -> Wanted[bytes]:
    refuse_demo(corpus)
    return CORPUS_FILE.of(project, f"Export the corpus “{corpus}”", ["corpora"], corpus=corpus.pk)
