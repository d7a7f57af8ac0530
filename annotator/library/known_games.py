"""A project's games as an import leaves them. Nothing here writes to the database."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from django.db.models import Model

from annotator.accounts.models import Project
from annotator.corpus.games import build_version
from annotator.corpus.models import Corpus, Game, GameVersion, Target, WaitingVersion
from annotator.discourse.gold import is_named_held_out
from annotator.discourse.labels_only import DIGEST
from annotator.discourse.models import Repeat, StoredGraph
from annotator.discourse.standing import imported_in_order
from annotator.formats.casting import with_parts
from annotator.formats.corpora import Origin, Profile
from annotator.formats.game_names import MSDC_ID
from annotator.library.report import ImportReport
from annotator.library.sorting import Sorter
from annotator.library.target_planning import (
    TargetPlan,
    Yielding,
    fingerprint,
    numbered_if_taken,
    qualified,
)
from annotator.sdrt.anchoring import anchor, squeeze
from annotator.sdrt.gaps import find_gaps
from annotator.sdrt.graph import Graph
from annotator.world.game import Event, Message

Source = GameVersion.Source
Events = Callable[[], Sequence[Event]]
Rows = Iterator[Model]

SOURCES: dict[Origin, Source] = {
    "graph": Source.DIALOGUE,
    "transcript": Source.TRANSCRIPT,
    "log": Source.LOG,
    "corpus": Source.CORPUS,
}


@dataclass(slots=True)
class KnownGraph:
    row: StoredGraph | int  # one that is planned, or the id of one that existed
    read: Callable[[], Graph]
    held_out: bool  # a file named dev or test is known to hold it


@dataclass(slots=True)
class KnownGame:
    """A game as the import leaves it. Its content is read when needed, so memory stays flat."""

    row: Game
    source: int
    events: Events
    corpus: Corpus
    digest: str = ""  # of its version, if it was stored before
    start: int = fingerprint(())
    former: Events | None = None  # what its graphs are anchored to, while a new version waits
    graphs: dict[str, KnownGraph] = field(default_factory=dict)  # imported ones, by digest
    counting: KnownGraph | None = None
    chosen: bool = False  # by a manager


def speech_of(events: Iterable[Event]) -> str:
    return "".join(squeeze(event.text) for event in events if isinstance(event, Message))


def _stored_events(version: int) -> Sequence[Event]:
    return GameVersion.objects.only("data").get(pk=version).events


def _stored_graph(pk: int) -> Graph:
    return StoredGraph.objects.only("data").get(pk=pk).graph


class KnownGames:
    def __init__(self, project: Project, sorter: Sorter, report: ImportReport) -> None:
        self._report = report
        self._sorter = sorter
        self.targets = TargetPlan(project, report)
        self._games: dict[tuple[str, str], KnownGame] = {}  # by corpus's key and own name
        self.by_dialogue_id: defaultdict[str, list[KnownGame]] = defaultdict(list)
        self.of_entry: dict[int, KnownGame] = {}  # by its place among the material's games
        self.demo_names: set[str] = set()
        self._names: set[str] = set()
        self._read_games(project)
        self._read_graphs(project)

    def _read_games(self, project: Project) -> None:
        versions = GameVersion.objects.filter(game__project=project)
        rows = versions.values_list("pk", "game", "source", "digest", named=True)
        stored = {version.pk: version for version in rows}
        self._digests = {(version.game, version.digest) for version in stored.values()}
        corpora = {corpus.pk: corpus for corpus in self._sorter.corpora.values()}
        for row in project.games.order_by("pk").iterator(500):
            version = stored.get(row.current_id or 0)
            # It lacks one if another import has just overtaken this one.
            if version and row.corpus_id in corpora:
                events = partial(_stored_events, version.pk)
                start = fingerprint(vars(row).pop("start") or ())
                corpus = corpora[row.corpus_id]
                self._know(KnownGame(row, version.source, events, corpus, version.digest, start))

    def _read_graphs(self, project: Project) -> None:
        games = {game.row.pk: game for game in chain(*self.by_dialogue_id.values())}
        graphs = imported_in_order(StoredGraph.objects.filter(game__project=project))
        repeated = set(Repeat.objects.filter(graph__in=graphs).values_list("graph", flat=True))
        for row in graphs.values_list("pk", "game", "digest", "label", "precedence", named=True):
            if game := games.get(row.game):
                held_out = is_named_held_out(row.label) or row.pk in repeated
                known = KnownGraph(row.pk, partial(_stored_graph, row.pk), held_out)
                game.graphs[row.digest] = known
                if row.digest != DIGEST:  # which gives way to any file's graph
                    game.counting = game.counting or known
                game.chosen |= row.precedence == StoredGraph.Precedence.CHOSEN

    def _know(self, game: KnownGame) -> None:
        self._names.add(game.row.name)
        if game.row.demo_id:
            self.demo_names.add(game.row.name)
        else:
            self._games.setdefault((game.corpus.key, game.row.own_name), game)
            self.by_dialogue_id[game.row.dialogue_id].append(game)

    def corpus(self, profile: Profile) -> Yielding[Corpus]:
        yield from self._sorter.rows(profile)
        return self._sorter.corpora[profile.key]

    def named_target(self, corpus: Corpus, dialogue_id: str) -> Yielding[Target | None]:
        """The one that a name of the MDC's kind names, for a game from one of the MDC's formats."""
        msdc = MSDC_ID.fullmatch(dialogue_id)
        return (yield from self.targets.rows(corpus, msdc[1])) if msdc and corpus.arena else None

    def find(self, key: str, name: str, dialogue_id: str) -> KnownGame | None:
        """In a corpus: the game of that name, or else one that only a graph has told of."""
        games = (each for each in self.by_dialogue_id[dialogue_id] if each.corpus.key == key)
        bare = (each for each in games if each.source == Source.DIALOGUE)
        return self._games.get((key, name)) or next(bare, None)

    def has_had(self, game: KnownGame, events: Sequence[Event], source: Source) -> bool:
        """Roles can be changed back, so a game that is given some is compared as it is now."""
        troupe = self._sorter.troupes.get(game.corpus.key)
        had = (game.row.pk, build_version(events, source).digest) in self._digests
        if had and troupe and troupe.basis == "given":
            return with_parts(game.events(), troupe.parts) == game.events()
        return had

    def _free_name(self, name: str, corpus: Corpus) -> str:
        if name in self._names and (corpus.key, name) not in self._games:
            name = qualified(name, corpus)
        return numbered_if_taken(name, lambda each: each in self._names)

    def _renamed(self, game: KnownGame, name: str) -> str:
        """A game that was known only by its graph's id takes its log's name."""
        if game.row.own_name == name:
            return game.row.name
        free = self._free_name(name, game.corpus)
        self._names.add(free)
        self._games[game.corpus.key, name] = game
        return free

    def new_game(self, row: Game, source: Source, events: Events) -> Yielding[KnownGame]:
        row.name = self._free_name(row.name, row.corpus)
        game = KnownGame(row, source, events, row.corpus)
        self._know(game)
        self._report.added["game"] += 1
        version = build_version(events(), source)
        version.game = row
        yield from (row, version)
        return game

    def new_version(self, game: KnownGame, name: str, source: Source, events: Events) -> Rows:
        version = build_version(events(), source)
        game.former = game.former or game.events
        game.source = source
        game.events = events
        self._report.added["new version"] += 1
        self._note_new_gaps(game, version.events)
        name = self._renamed(game, name)
        yield WaitingVersion(game=game.row, name=name, source=source, data=version.data)

    def _note_new_gaps(self, game: KnownGame, events: Sequence[Event]) -> None:
        """Once for each segmentation, which many people's graphs share."""
        graphs = (stored.graph for stored in game.row.graphs.only("game", "data").order_by("pk"))
        distinct = {tuple(unit.text for unit in graph.units): graph for graph in graphs}
        for graph in distinct.values():
            self.note_gaps(game, anchor(graph, events), events)

    def note_gaps(self, game: KnownGame, graph: Graph, events: Sequence[Event]) -> None:
        for gap in find_gaps(graph, events):
            if gap.is_missing:
                line = f"{game.row.dialogue_id}, unit {gap.unit}: {gap.description}"
                self._report.gaps.append(line)
