"""The files of a release."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

import msgspec
from django.utils.text import slugify
from msgspec.structs import asdict, replace

from annotator.accounts.models import Project
from annotator.discourse.exports.selecting import multiple_choices_of
from annotator.discourse.gold import is_named_held_out
from annotator.discourse.guidelines.files import guideline_files
from annotator.discourse.models import Campaign, RelationSet
from annotator.formats.exporting import Selection
from annotator.formats.own_games import writing
from annotator.formats.registry import WRITERS
from annotator.formats.releases import COPIES, GRAPHS_ENDING
from annotator.formats.spool import Spool, SpooledList
from annotator.formats.tables import write_csv
from annotator.formats.writing import Authored, Files, Options, file_stems
from annotator.progress import Progress
from evaluation.releases.contents import Contents
from evaluation.releases.datasheet import Account
from evaluation.reports.discourse.campaign_files import campaign_source
from evaluation.reports.files.publication import TABLE_FILES, make_file
from evaluation.stats.campaign_record import Scope


def folders_of(names: list[str], fallback: str) -> list[str]:
    return file_stems(slugify(name, allow_unicode=True)[:20] or fallback for name in names)


def _corpus_stems(contents: Contents) -> dict[str, str]:
    stems = folders_of([each.name for each in contents.corpora.values()], "games")
    return dict(zip(contents.corpora, stems, strict=True))


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def data_files(contents: Contents, stem: str) -> Files:
    """An imported graph is known by its file's name, so that names the release."""
    for key, corpus in _corpus_stems(contents).items():
        name = f"{corpus}-{stem}"
        if is_named_held_out(name):  # importing it would hold all its games out of training
            name = "v" + "".join(filter(str.isalpha, name)) + "".join(filter(str.isdigit, name))
        header = writing.header_of(contents.corpora[key], {})
        games = (
            (each.target, replace(each.game, graph=each.graph)) for each in contents.of_corpus(key)
        )
        for part, line in writing.write_lines(header, games, writing.PART_BYTES):
            yield f"data/{name}{f'-part-{part}' if part > 1 else ''}{GRAPHS_ENDING}", line


def _selection(project: Project, contents: Contents) -> Selection:
    """A part for each split, and for each corpus if there are several."""
    parts: dict[str, SpooledList[Authored]] = defaultdict(partial(SpooledList, Authored, Spool()))
    corpora = _corpus_stems(contents)
    authors = {each.pk: f"the campaign {each.name}" for each in contents.campaigns}
    seen: Counter[tuple[str, str]] = Counter()
    for each in contents.dialogues:
        part = f"{corpora[each.corpus]}-{each.split}" if len(corpora) > 1 else each.split
        seen[part, each.name] += 1
        part = part if seen[part, each.name] == 1 else f"{part}.{seen[part, each.name]}"
        parts[part].append(Authored(each.name, each.graph, authors[each.campaign]))
    options = Options(relations=RelationSet.of(project), multiple=multiple_choices_of(project))
    return Selection(dict(parts), options)


def format_files(project: Project, contents: Contents, progress: Progress) -> Files:
    selection = _selection(project, contents)
    for done, to in enumerate(WRITERS):
        progress("Writing every format", done, len(WRITERS))
        export = selection.export(to)
        for name in export.files:
            yield from ((f"{COPIES}/{to}/{name}", piece) for piece in export.files.pieces(name))
        if export.summary:
            yield f"{COPIES}/{to}/LEFT-OUT.txt", f"{export.summary}\n".encode()


def splits_file(contents: Contents) -> bytes:
    names = {each.pk: each.name for each in contents.campaigns}
    rows = (
        (
            contents.corpora[each.corpus].name,
            each.name,
            each.game.id,
            each.split,
            names[each.campaign],
        )
        for each in contents.dialogues
    )
    return write_csv(("corpus", "dialogue", "game", "split", "campaign"), rows)


def relations_file(project: Project) -> tuple[str, bytes]:
    return "guidelines/relation-types.json", _json(RelationSet.of(project))


def campaign_files(
    campaign: Campaign, folder: str, progress: Progress
) -> tuple[Account, list[tuple[str, bytes]]]:
    """With pseudonyms, since a release outlasts the erasure of a person."""
    source = campaign_source(campaign, Scope(), names=False, progress=progress)
    tables = (f"{table.key}.csv" for table in source.document.tables)
    names = [*TABLE_FILES, *tables, "methods.txt"]

    def files() -> Iterator[tuple[str, bytes]]:
        yield from ((f"agreement/{folder}/{name}", make_file(source, name)) for name in names)
        yield f"guidelines/{folder}/questions.json", _json(asdict(campaign.scheme))
        for name, content in guideline_files(campaign).items():
            yield f"guidelines/{folder}/{name}", content

    return Account(campaign, folder, source.methods, campaign.guidelines.count()), list(files())
