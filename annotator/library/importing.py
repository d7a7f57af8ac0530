"""Importing corpus files: all is read, then stored in one transaction, or nothing changes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count
from pathlib import Path

from django.db import transaction
from django.db.models import Model
from django.template.defaultfilters import pluralize

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.corpus.games import add_version
from annotator.corpus.models import Game, GameVersion, Target
from annotator.discourse.graphs import add_imported_graph, reanchor_graphs
from annotator.discourse.models import RelationSet, StoredGraph
from annotator.errors import InputError, UserError
from annotator.formats.files import walk
from annotator.formats.game_names import MSDC_ID, dialogue_id_of
from annotator.formats.gathering import EXPECTED, gather
from annotator.formats.material import Material
from annotator.formats.refusals import refusal_lines
from annotator.library.relation_types import add_relation_types
from annotator.progress import Progress, silent
from annotator.sdrt.anchoring import anchor, squeeze
from annotator.sdrt.gaps import find_gaps
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.relations import RelationNames
from annotator.sdrt.segmentation import game_from_units
from annotator.wording import counted
from annotator.world.blocks import to_blocks
from annotator.world.game import Event, Message

_CONTENT = ("data", "chat", "events")  # of a game's version


@dataclass
class ImportReport:
    added: Counter[str] = field(default_factory=Counter)
    gaps: list[str] = field(default_factory=list)  # text and moves of units that their game lacks
    notes: list[str] = field(default_factory=list)
    skipped: int = 0
    superseded: set[str] = field(default_factory=set)  # the games that had another imported graph

    def __str__(self) -> str:
        added = ", ".join(f"{n:,} {noun}{pluralize(n)}" for noun, n in self.added.items() if n)
        lines = [f"Imported {added}." if added else "Nothing new: all of this was imported before."]
        if self.skipped:
            lines[0] += f" Skipped {self.skipped:,} other file{pluralize(self.skipped)}."
        if self.superseded:
            lines.append(
                f"{counted(len(self.superseded), 'game')}, such as {min(self.superseded)}, "
                "already had another imported graph. "
                "Both are kept, and campaigns and parsers now start from the later one."
            )
        lines += self.notes
        if self.gaps:
            lines += ["Kept, though not found in their games:", *self.gaps]
        return "\n".join(lines)


def _speech(events: Iterable[Event]) -> str:
    return "".join(squeeze(event.text) for event in events if isinstance(event, Message))


def _unload(row: Model, *names: str) -> None:
    """Let go of a row's content, since the importer holds every row. Django rereads it if asked."""
    for name in names:
        vars(row).pop(name, None)


class _Importer:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.report = ImportReport()
        # Of new graphs only, so that importing again undoes no edit of the set.
        self.relation_types: set[str] = set()
        self.targets = {target.name: target for target in project.targets.defer("blocks")}
        games = project.games.select_related("current").defer("current__data", "current__chat")
        self.games = {game.name: game for game in games.order_by("pk")}
        with_graph = games.filter(graphs__source=StoredGraph.Source.IMPORT).order_by("pk")
        self.with_graph = set(with_graph.values_list("pk", flat=True))
        self.by_dialogue_id = defaultdict(list)
        for game in self.games.values():
            if game.demo_id is None:
                self.by_dialogue_id[game.dialogue_id].append(game)

    def target(self, name: str) -> Target:
        if name not in self.targets:
            self.targets[name] = self.project.targets.create(name=name)
        if self.targets[name].demo_id:
            raise UserError(
                f"The target {name} belongs to the demo. Remove the demo, or rename the target."
            )
        return self.targets[name]

    def add_targets(self, material: Material) -> None:
        for name, world in material.targets.items():
            target = self.target(name)
            if target.blocks is None:
                target.blocks = to_blocks(world)
                target.save()
                self.report.added["target"] += 1
            elif target.world != world:
                raise UserError(
                    f"The target {name} was imported before with other blocks. "
                    "Give this one a new name."
                )
            _unload(target, "blocks", "world")
        for name, split in material.splits.items():
            target = self.target(name)
            if target.split != split:
                target.split = split
                target.save()
                self.report.added["split assignment"] += 1

    def add_lexicons(self, material: Material) -> None:
        for name, entries in material.lexicons.items():
            stored = self.project.lexicons.filter(name=name).first()
            if stored is None or stored.entries != entries:
                self.project.lexicons.update_or_create(name=name, defaults={"entries": entries})
                self.report.added["keyword list"] += 1

    def _new_game(self, name: str, dialogue_id: str) -> Game:
        numbered = (f"{name}#{n}" for n in count(2))
        free = next(each for each in chain([name], numbered) if each not in self.games)
        msdc = MSDC_ID.fullmatch(dialogue_id)
        target = self.target(msdc[1]) if msdc else None
        game = self.project.games.create(name=free, dialogue_id=dialogue_id, target=target)
        self.games[free] = game
        self.by_dialogue_id[dialogue_id].append(game)
        self.report.added["game"] += 1
        return game

    def add_game(self, name: str, events: Sequence[Event], source: GameVersion.Source) -> None:
        dialogue_id = dialogue_id_of(name)
        namesakes = self.by_dialogue_id[dialogue_id]
        waiting = (each for each in namesakes if each.version.source == GameVersion.Source.DIALOGUE)
        game = self.games.get(name) or next(waiting, None) or self._new_game(name, dialogue_id)
        if game.demo_id:
            raise UserError(
                f"The game {name} belongs to the demo. Remove the demo, or rename the game."
            )
        known = game.current is not None
        game.name = name
        self.games[name] = game
        if add_version(game, events, source) and known:
            self.report.added["new version"] += 1
            for graph in reanchor_graphs(game):
                self._note_gaps(game, graph)
        _unload(game.version, *_CONTENT)

    def _game_of(self, dialogue: Dialogue) -> tuple[Game, Graph]:
        """An MSDC id, or a logged game's, names its game. Others recur, so the text must agree."""
        own_events, own_graph = game_from_units(dialogue.graph)
        fits = [
            (game, anchor(dialogue.graph, game.version.events))
            for game in self.by_dialogue_id[dialogue.id]
            if MSDC_ID.fullmatch(dialogue.id)
            or game.version.source > GameVersion.Source.DIALOGUE
            or _speech(game.version.events) == _speech(own_events)
        ]
        if fits:
            return max(fits, key=lambda fit: sum(len(unit.events) for unit in fit[1].units))
        game = self._new_game(dialogue.id, dialogue.id)
        add_version(game, own_events, GameVersion.Source.DIALOGUE)
        return game, own_graph

    def add_dialogue(self, file: str, dialogue: Dialogue) -> None:
        game, graph = self._game_of(dialogue)
        if add_imported_graph(game, graph, file):
            self.report.added["graph"] += 1
            if game.pk in self.with_graph:
                self.report.superseded.add(game.dialogue_id)
            self.with_graph.add(game.pk)
            self.relation_types |= {link.type for link in graph.links}
            self._note_gaps(game, graph)
        for each in self.by_dialogue_id[dialogue.id]:
            _unload(each.version, *_CONTENT)

    def add_relation_types(self, declared: Iterable[str]) -> None:
        added, refused = add_relation_types(self.project, self.relation_types.union(declared))
        self.report.added["relation type"] += len(added)
        if added:
            self.report.notes.append(f"New relation types: {', '.join(added)}.")
        if refused:
            self.report.notes.append(
                f"Links keep these types, which do not fit the relation set: {', '.join(refused)}."
            )

    def _note_gaps(self, game: Game, graph: Graph) -> None:
        for gap in find_gaps(graph, game.version.events):
            if gap.is_missing:
                self.report.gaps.append(f"{game.dialogue_id}, unit {gap.unit}: {gap.description}")


@transaction.atomic
def store_material(*, project: Project, material: Material) -> ImportReport:
    lock_project(project)
    importer = _Importer(project)
    importer.add_targets(material)
    importer.add_lexicons(material)
    for name, events in material.logs.items():
        importer.add_game(name, events, GameVersion.Source.LOG)
    for name, events in material.transcripts.items():
        importer.add_game(name, events, GameVersion.Source.TRANSCRIPT)
    for file, dialogue in material.dialogues:
        importer.add_dialogue(file, dialogue)
    importer.add_relation_types(material.relation_types)
    importer.report.notes += [f"Left out of {line}." for line in material.left_out]
    importer.report.notes += refusal_lines(material.refused)
    importer.report.skipped = material.skipped
    return importer.report


def import_files(
    *, project: Project, files: Sequence[tuple[Path, str]], progress: Progress = silent
) -> ImportReport:
    """Import files, folders and archives, each given with the name that messages should use."""
    walked = chain.from_iterable(walk(path, name) for path, name in files)
    names = RelationNames(relation.name for relation in RelationSet.of(project))
    material = gather(walked, partial(progress, "Reading files"), into=Material.on_disk(names))
    if material.is_empty:
        raise InputError(", ".join(name for _, name in files), f"nothing here is {EXPECTED}.")
    progress("Anchoring and saving")
    with transaction.atomic():
        report = store_material(project=project, material=material)
        progress("Finishing")  # the last moment at which cancelling undoes it all
    return report
