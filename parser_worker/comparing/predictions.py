"""Uploading another parser's predictions."""

import hashlib
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.accounts.models import Membership, Project
from annotator.accounts.projects import lock_project
from annotator.corpus.models import Game
from annotator.discourse.gold import find_sets
from annotator.discourse.models import Prediction, StoredGraph, UploadedParser
from annotator.discourse.parsing import relation_types
from annotator.discourse.standing import imported_in_order
from annotator.errors import ConflictError, InputError, UserError
from annotator.formats.files import File, walk
from annotator.formats.gathering import gather
from annotator.formats.material import Material
from annotator.notes import note
from annotator.predictors import MODELS
from annotator.sdrt.aligning import same_text
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.pairing import note_unknown_types, speech_of
from annotator.sdrt.relations import RelationNames
from annotator.sdrt.segmentation import units_from_events
from annotator.wording import counted
from evaluation.stats.parser_scores import mismatch

LONGEST_NAME = 60
_MOST_LINKS_A_UNIT = 10
_REASONS_SHOWN = 3


class PredictionsReport(msgspec.Struct):
    name: str
    dialogues: int
    links: int
    left_out: list[str]  # a reason for each dialogue

    def __str__(self) -> str:
        text = f"{self.name} has {self.links:,} links in {counted(self.dialogues, 'dialogue')}."
        if not self.left_out:
            return text
        return f"{text} Left out {len(self.left_out):,}. {' '.join(self.left_out[:_REASONS_SHOWN])}"


def _check_name(name: str) -> None:
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise UserError(f"Give the parser a name of 1 to {LONGEST_NAME} printable characters.")
    if {name, re.sub(r"-\d+$", "", name)} & {model.name for model in MODELS.of_kind("parser")}:
        raise UserError(f"The name {name} is kept for Blocktalk's own models. Choose another.")


def _read(project: Project, uploads: Sequence["UploadedFile[bytes]"]) -> Material:
    """Types are spelled as the project's."""

    def files(folder: str) -> Iterator[File]:
        for number, upload in enumerate(uploads):
            path = Path(folder, str(number))
            with path.open("wb") as copy:
                shutil.copyfileobj(upload, copy)
            yield from walk(path, upload.name or "upload")

    names = RelationNames(sorted(relation_types(project)))
    material = Material(allows_cycles=True, wanted="predictions", relation_names=names)
    with TemporaryDirectory() as folder:
        return gather(files(folder), into=material)


def _stem(dialogue_id: str) -> str:
    """A repeated id is numbered by its place in a file, and files may hold different repeats."""
    return re.sub(r"#\d+$", "", dialogue_id)


def _known_graphs(game: Game) -> Iterator[Graph]:
    imported = imported_in_order(game.graphs.all())
    yield from (stored.graph for stored in imported)
    yield Graph(units_from_events(game.version.events, game.corpus.builder))


def _find_game(games: Sequence[Game], dialogue: Dialogue) -> Game:
    if not games:
        raise UserError(f"This project has no dialogue {dialogue.id}.")
    games = sorted(games, key=lambda game: game.dialogue_id != dialogue.id)
    for fits in (same_text, lambda *graphs: not mismatch(*graphs)):
        for game in games:
            if any(fits(graph, dialogue.graph) for graph in _known_graphs(game)):
                return game
    cause = mismatch(next(_known_graphs(games[0])), dialogue.graph)
    raise UserError(f"Dialogue {dialogue.id}: {cause}")


def _ids_by_text(project: Project) -> dict[str, str]:
    note("Dialogues with no id were matched to imported graphs by their text.", "pairing")
    imported = StoredGraph.objects.filter(game__project=project, source=StoredGraph.Source.IMPORT)
    graphs = imported.select_related("game").order_by("-pk").iterator(chunk_size=100)
    return {speech_of(stored.graph): stored.game.dialogue_id for stored in graphs}


def _match(project: Project, material: Material) -> tuple[dict[int, Graph], list[str]]:
    ids = _ids_by_text(project) if material.unnamed else {}
    games = defaultdict(list)
    for game in project.games.order_by("pk"):
        games[_stem(game.dialogue_id)].append(game)
    graphs: dict[int, Graph] = {}
    left_out = []
    for file, given in material.dialogues:
        graph = given.graph
        name = ids.get(speech_of(graph), given.id) if given.id in material.unnamed else given.id
        dialogue = Dialogue(name, graph)
        place = f"dialogue {dialogue.id}"
        if len(graph.links) > _MOST_LINKS_A_UNIT * len(graph.units):
            advice = "Upload the chosen links, not every candidate."
            cause = f"it has over {_MOST_LINKS_A_UNIT} links a unit. {advice}"
            raise InputError(file, cause, place)
        try:
            game = _find_game(games[_stem(dialogue.id)], dialogue)
        except UserError as error:
            left_out.append(str(error))
            continue
        if graphs.setdefault(game.pk, graph) != graph:
            raise InputError(file, "this upload has two different predictions for it.", place)
    return graphs, left_out


def upload_predictions(
    *,
    member: Membership,
    name: str,
    files: Sequence["UploadedFile[bytes]"],
    trained_on: Collection[str] = (),
) -> PredictionsReport:
    """`trained_on` holds keys of `gold_sets`. The same upload again changes nothing."""
    project = member.project
    name = name.strip()
    _check_name(name)
    if not files:
        raise UserError("Choose at least one file.")
    sets = find_sets(project, trained_on)
    names = ", ".join(file.name or "upload" for file in files)
    material = _read(project, files)
    graphs, left_out = _match(project, material)
    left_out += map(str, material.refused)
    if not graphs:
        cause = f"no dialogue here is one of this project's. {' '.join(left_out[:1])}"
        raise InputError(names, cause.strip())
    links = sum(len(graph.links) for graph in graphs.values())
    if not links:
        raise InputError(names, "its dialogues have no links.")
    note_unknown_types(graphs.values(), relation_types(project), "this project")
    seen = {game for each in sets for game in each.games}
    labels = [each.label for each in sets]
    digest = hashlib.sha256(msgspec.json.encode((sorted(graphs.items()), labels))).hexdigest()
    with transaction.atomic():
        lock_project(project)
        about = {"digest": digest, "trained_on": labels, "author": member.user}
        parser, is_new = UploadedParser.objects.get_or_create(
            project=project, name=name, defaults=about
        )
        if parser.digest != digest:
            advice = "Choose another name, or delete those first."
            raise ConflictError(f"Other predictions are called {name}. {advice}")
        if is_new:
            Prediction.objects.bulk_create(
                Prediction(
                    parser=parser,
                    game_id=pk,
                    trained_on=pk in seen,
                    data=msgspec.json.encode(graph).decode(),
                )
                for pk, graph in graphs.items()
            )
    return PredictionsReport(name, len(graphs), links, left_out)
