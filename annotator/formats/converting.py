"""Converting files of graphs, with no database."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, starmap
from pathlib import Path

from annotator.errors import InputError, UserError
from annotator.formats.dialogue_json import distinct_ids
from annotator.formats.exporting import Selection, select_one
from annotator.formats.files import walk
from annotator.formats.game_names import dialogue_id_of
from annotator.formats.gathering import gather
from annotator.formats.material import Material
from annotator.formats.packing import Export
from annotator.formats.writing import Options, multiple_choices
from annotator.notes import note
from annotator.progress import Progress, silent
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.relations import default_relations
from annotator.sdrt.segmentation import units_from_events
from annotator.wording import counted


def _note_several(ids: Iterable[str]) -> None:
    if several := [name for name, graphs in Counter(ids).items() if graphs > 1]:
        which = f"{counted(len(several), 'id')}, such as {several[0]}"
        note(f"Several files have different graphs for {which}. All were kept.", "ids")


def _described_games(material: Material) -> Iterator[tuple[str, Graph]]:
    for entry in material.games:
        builder = material.corpora[entry.corpus].roles.builder
        yield entry.id, Graph(units_from_events(entry.events, builder))


def _dialogues(material: Material) -> list[Dialogue]:
    """Each graph once. Where there is none, each game, as one unit a message or run of moves."""
    if material.dialogues:
        different = dict.fromkeys(dialogue for _, dialogue in material.dialogues)
        _note_several(dialogue.id for dialogue in different)
        return distinct_ids(different)
    games = chain(material.logs.items(), material.transcripts.items())
    graphs = ((dialogue_id_of(name), Graph(units_from_events(events))) for name, events in games)
    return distinct_ids(starmap(Dialogue, chain(graphs, _described_games(material))))


def convert(
    paths: Sequence[Path],
    to: str,
    *,
    only: str | None = None,
    units: tuple[int, int] | None = None,
    strict: bool = False,
    progress: Progress = silent,
) -> tuple[Export, int]:
    """The converted files, and how many dialogues they hold.

    `only` is the id of one dialogue, and `units` a part of it.
    """
    files = chain.from_iterable(map(walk, paths))
    into = Material(strict=strict)
    material = gather(files, lambda done: progress("Reading files", done), into=into)
    if material.skipped:
        note(f"Skipped {counted(material.skipped, 'file')} of no known format.", "skipped")
    dialogues = [dialogue for dialogue in _dialogues(material) if only in (None, dialogue.id)]
    refused = [each for each in material.refused if only in (None, each.document.partition(" ")[2])]
    if refused and not dialogues:
        raise InputError(refused[0].file, refused[0].cause, refused[0].where)
    if not dialogues:
        cause = f"it holds no dialogue {only}." if only else "it holds no dialogue."
        raise InputError(", ".join(map(str, paths)), cause)
    multiple = multiple_choices(dialogue.graph for dialogue in dialogues)
    options = Options(relations=default_relations(), multiple=multiple)
    if len(dialogues) == 1:
        selection = select_one(dialogues[0], options, *units or ())
    elif units:
        cause = f"An excerpt is of one dialogue, and there are {len(dialogues):,}."
        raise UserError(f"{cause} Name it with --dialogue.")
    else:
        stem = paths[0].resolve().name.removesuffix(".gz").rsplit(".", 1)[0]
        selection = Selection({stem or "graphs": dialogues}, options)
    export = selection.export(to)
    left_out = material.left_out + export.left_out
    return replace(export, left_out=left_out, refused=refused), len(dialogues)
