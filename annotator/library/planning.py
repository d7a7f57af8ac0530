"""Working out which rows an import adds to a project. Nothing here writes to the database."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count

from django.db.models import Model

from annotator.accounts.models import Project
from annotator.corpus.games import build_version
from annotator.corpus.models import Game, GameVersion, Target, WaitingVersion
from annotator.discourse.gold import is_named_held_out
from annotator.discourse.graphs import build_imported_graph, digest_of
from annotator.discourse.models import Repeat, StoredGraph
from annotator.discourse.standing import imported_in_order
from annotator.errors import UserError
from annotator.formats.game_names import MSDC_ID, dialogue_id_of
from annotator.formats.material import Material
from annotator.library.report import ImportReport, Outcome
from annotator.progress import Progress
from annotator.sdrt.anchoring import anchor, squeeze
from annotator.sdrt.gaps import find_gaps, measure_fit
from annotator.sdrt.graph import Dialogue, Graph, Unit
from annotator.sdrt.segmentation import game_from_units
from annotator.world.blocks import to_blocks
from annotator.world.game import Event, Message

Source = GameVersion.Source
Events = Callable[[], Sequence[Event]]
Rows = Iterator[Model]


@dataclass(slots=True)
class _KnownGraph:
    row: StoredGraph | int  # one that is planned, or the id of one that existed
    read: Callable[[], Graph]
    held_out: bool  # a file named dev or test is known to hold it


@dataclass(slots=True)
class _KnownGame:
    """A game as the import leaves it. Its content is read when needed, so memory stays flat."""

    row: Game
    source: int
    events: Events
    former: Events | None = None  # what its graphs are anchored to, while a new version waits
    graphs: dict[str, _KnownGraph] = field(default_factory=dict)  # imported ones, by digest
    counting: _KnownGraph | None = None
    chosen: bool = False  # by a manager


def _speech(events: Iterable[Event]) -> str:
    return "".join(squeeze(event.text) for event in events if isinstance(event, Message))


def _spoken(units: Iterable[Unit]) -> str:
    return "".join(squeeze(unit.text) for unit in units if not unit.is_action)


def _fit(game: _KnownGame, graph: Graph) -> tuple[_KnownGame, Sequence[Event], Graph]:
    events = game.events()
    return game, events, anchor(graph, events)


def _stored_events(version: int) -> Sequence[Event]:
    return GameVersion.objects.only("data").get(pk=version).events


def _stored_graph(pk: int) -> Graph:
    return StoredGraph.objects.only("data").get(pk=pk).graph


def _refuse_demo(kind: str, row: Game | Target) -> None:
    if row.demo_id:
        raise UserError(
            f"The {kind} {row.name} belongs to the demo. Remove the demo, or rename the {kind}."
        )


class Plan:
    """`rows` come unsaved, each after those that it points to. Then `report` is whole."""

    def __init__(self, project: Project, material: Material) -> None:
        self._material = material
        self.report = ImportReport(refused=material.refused, skipped=material.skipped)
        # Of new graphs only, so that importing again undoes no edit of the set.
        self.relation_types = set(material.relation_types)
        self._targets = {target.name: target for target in project.targets.defer("blocks")}
        self._games: dict[str, _KnownGame] = {}
        self._by_dialogue_id: defaultdict[str, list[_KnownGame]] = defaultdict(list)
        self._read_games(project)
        self._read_graphs(project)
        stored = dict(project.lexicons.values_list("name", "entries"))
        given = material.lexicons.items()
        self.lexicons = {name: entries for name, entries in given if stored.get(name) != entries}

    def _read_games(self, project: Project) -> None:
        versions = GameVersion.objects.filter(game__project=project)
        sources = dict(versions.values_list("pk", "source"))
        self._digests = set(versions.values_list("game", "digest"))
        for row in project.games.order_by("pk"):
            if row.current_id in sources:  # or another import has just overtaken this one
                events = partial(_stored_events, row.current_id)
                self._know(_KnownGame(row, sources[row.current_id], events))

    def _read_graphs(self, project: Project) -> None:
        games = {game.row.pk: game for game in self._games.values()}
        graphs = imported_in_order(StoredGraph.objects.filter(game__project=project))
        repeated = set(Repeat.objects.filter(graph__in=graphs).values_list("graph", flat=True))
        for row in graphs.values_list("pk", "game", "digest", "label", "precedence", named=True):
            if game := games.get(row.game):
                held_out = is_named_held_out(row.label) or row.pk in repeated
                known = _KnownGraph(row.pk, partial(_stored_graph, row.pk), held_out)
                game.graphs[row.digest] = known
                game.counting = game.counting or known
                game.chosen |= row.precedence == StoredGraph.Precedence.CHOSEN

    def _know(self, game: _KnownGame) -> None:
        self._games[game.row.name] = game
        if game.row.demo_id is None:
            self._by_dialogue_id[game.row.dialogue_id].append(game)

    def rows(self, progress: Progress) -> Rows:
        material = self._material
        for name in dict.fromkeys([*material.targets, *material.splits]):
            yield from self._target(name)
        self.report.added["keyword list"] += len(self.lexicons)
        logs = (partial(self._game, name, Source.LOG) for name in material.logs)
        others = (partial(self._game, name, Source.TRANSCRIPT) for name in material.transcripts)
        dialogues = (partial(self._dialogue, index) for index in range(len(material.dialogues)))
        total = len(material.logs) + len(material.transcripts) + len(material.dialogues)
        for done, document in enumerate(chain(logs, others, dialogues)):
            progress("Anchoring and saving", done, total)
            yield from document()
        self.report.notes += [f"Left out of {line}." for line in material.left_out]

    def _target(self, name: str) -> Rows:
        """A row under a name that is taken holds what changes in that target."""
        old = self._targets.get(name)
        row = Target(name=name, split=old.split if old else "")
        if old:
            _refuse_demo("target", old)
        if (world := self._material.targets.get(name)) is not None:
            stored = Target.objects.get(pk=old.pk) if old else row
            if stored.blocks is None:
                row.blocks = to_blocks(world)
                self.report.added["target"] += 1
            elif stored.world != world:
                raise UserError(
                    f"The target {name} was imported before with other blocks. "
                    "Give this one a new name."
                )
        split = self._material.splits.get(name, row.split)
        moved = split != row.split
        row.split = split
        self.report.added["split assignment"] += int(moved)
        self._targets.setdefault(name, row)
        if not old or moved or row.blocks is not None:
            yield row

    def _new_game(self, name: str, dialogue_id: str, source: Source, events: Events) -> Rows:
        numbered = (f"{name}#{n}" for n in count(2))
        free = next(each for each in chain([name], numbered) if each not in self._games)
        row = Game(name=free, dialogue_id=dialogue_id)
        if msdc := MSDC_ID.fullmatch(dialogue_id):
            if msdc[1] not in self._targets:
                yield from self._target(msdc[1])
            _refuse_demo("target", self._targets[msdc[1]])
            row.target = self._targets[msdc[1]]
        self._know(_KnownGame(row, source, events))
        self.report.added["game"] += 1
        version = build_version(events(), source)
        version.game = row
        yield from (row, version)

    def _game(self, name: str, source: Source) -> Rows:
        found = self._material.logs if source == Source.LOG else self._material.transcripts
        events = partial(found.__getitem__, name)
        dialogue_id = dialogue_id_of(name)
        bare = (
            each for each in self._by_dialogue_id[dialogue_id] if each.source == Source.DIALOGUE
        )
        if not (game := self._games.get(name) or next(bare, None)):
            yield from self._new_game(name, dialogue_id, source, events)
            return
        _refuse_demo("game", game.row)
        if game.source > source:
            return
        version = build_version(events(), source)
        if (game.row.pk, version.digest) in self._digests:
            return
        self._games[name] = game
        game.former = game.former or game.events
        game.source = source
        game.events = events
        self.report.added["new version"] += 1
        self._note_new_gaps(game, version.events)
        yield WaitingVersion(game=game.row, name=name, source=source, data=version.data)

    def _note_new_gaps(self, game: _KnownGame, events: Sequence[Event]) -> None:
        """Once for each segmentation, which many people's graphs share."""
        graphs = (stored.graph for stored in game.row.graphs.only("game", "data").order_by("pk"))
        distinct = {tuple(unit.text for unit in graph.units): graph for graph in graphs}
        for graph in distinct.values():
            self._note_gaps(game, anchor(graph, events), events)

    def _note_gaps(self, game: _KnownGame, graph: Graph, events: Sequence[Event]) -> None:
        for gap in find_gaps(graph, events):
            if gap.is_missing:
                line = f"{game.row.dialogue_id}, unit {gap.unit}: {gap.description}"
                self.report.gaps.append(line)

    def _candidates(self, dialogue: Dialogue) -> Iterator[_KnownGame]:
        """An MSDC id, or a logged game's, names its game. Others recur, so the text must agree."""
        units = dialogue.graph.units
        for game in self._by_dialogue_id[dialogue.id]:
            named = MSDC_ID.fullmatch(dialogue.id) or game.source > Source.DIALOGUE
            if named or _speech(game.events()) == _spoken(units):
                yield game

    def _read(self, index: int) -> Graph:
        return self._material.dialogues[index][1].graph

    def _own_events(self, index: int) -> Sequence[Event]:
        return game_from_units(self._read(index))[0]

    def _dialogue(self, index: int) -> Rows:
        file, dialogue = self._material.dialogues[index]
        file = file[:255]
        games = list(self._candidates(dialogue))
        digest = digest_of(dialogue.graph)
        if len(games) == 1 and (known := games[0].graphs.get(digest)):  # it needs no anchoring
            yield from self._repeat(known, file)
            return
        if games:
            fits = (_fit(each, dialogue.graph) for each in games)
            best = max(fits, key=lambda fit: sum(len(unit.events) for unit in fit[2].units))
            game, events, graph = best
        else:
            own_events = partial(self._own_events, index)
            yield from self._new_game(dialogue.id, dialogue.id, Source.DIALOGUE, own_events)
            game = self._by_dialogue_id[dialogue.id][-1]
            events, graph = game_from_units(dialogue.graph)
        if known := game.graphs.get(digest):
            yield from self._repeat(known, file)
            return
        self.report.added["graph"] += 1
        self.relation_types |= {link.type for link in graph.links}
        self._note_gaps(game, graph, events)
        outcome = self._weigh(game, graph, events)
        row = build_imported_graph(graph, events, file)
        if game.former:  # it is re-anchored with the game's other graphs
            row.graph = anchor(row.graph, game.former())
        row.game = game.row
        known = _KnownGraph(row, partial(self._read, index), is_named_held_out(file))
        game.graphs[row.digest] = known
        if outcome == "later":
            game.counting = known
        else:
            row.precedence = StoredGraph.Precedence.PASSED_OVER
        yield row

    def _weigh(self, game: _KnownGame, graph: Graph, events: Sequence[Event]) -> Outcome:
        """Whether a new graph is to count in place of the one that does."""
        if game.counting is None:
            return "later"
        earlier = measure_fit(anchor(game.counting.read(), events), events)
        outcome: Outcome = measure_fit(graph, events).shortfall(earlier) or "later"
        outcome = "chosen" if game.chosen else outcome
        key = game.row.dialogue_id, game.row.name
        if self.report.choices.get(key) != "later":  # or this import has displaced one already
            self.report.choices[key] = outcome
        return outcome

    def _repeat(self, known: _KnownGraph, file: str) -> Rows:
        """Such a name holds the game out of training, whichever file brought the graph first."""
        if is_named_held_out(file) and not known.held_out:
            known.held_out = True
            self.report.added["dev or test mark"] += 1
            if isinstance(known.row, int):
                yield Repeat(graph_id=known.row, label=file)
            else:
                yield Repeat(graph=known.row, label=file)
