"""Working out which rows an import adds to a project. Nothing here writes to the database."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, count

from django.db.models import Model

from annotator.accounts.models import Project
from annotator.corpus.games import build_version
from annotator.corpus.models import Corpus, Game, GameVersion, Target, WaitingVersion
from annotator.discourse.gold import is_named_held_out
from annotator.discourse.graphs import build_imported_graph, digest_of
from annotator.discourse.models import Repeat, StoredGraph
from annotator.discourse.standing import imported_in_order
from annotator.errors import InputError, UserError
from annotator.formats.corpora import MDC, Profile
from annotator.formats.game_names import MSDC_ID, dialogue_id_of
from annotator.formats.material import Material
from annotator.formats.refusals import Refusal
from annotator.formats.strays import count_outside, note_near_moves, note_outside
from annotator.library.report import ImportReport, Outcome
from annotator.library.sorting import Sorter, is_like_the_msdc, is_usual
from annotator.library.target_planning import (
    TargetPlan,
    Yielding,
    demo_refusal,
    fingerprint,
    qualified,
)
from annotator.progress import Progress
from annotator.sdrt.adopting import adopted, colour_fault
from annotator.sdrt.anchoring import anchor, squeeze
from annotator.sdrt.gaps import find_gaps, measure_fit
from annotator.sdrt.graph import Dialogue, Graph, Unit
from annotator.sdrt.segmentation import game_from_units
from annotator.world.blocks import Block, to_blocks
from annotator.world.game import Backdrop, Event, Message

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
    corpus: Corpus
    digest: str = ""  # of its version, if it was stored before
    start: int = fingerprint(())
    former: Events | None = None  # what its graphs are anchored to, while a new version waits
    graphs: dict[str, _KnownGraph] = field(default_factory=dict)  # imported ones, by digest
    counting: _KnownGraph | None = None
    chosen: bool = False  # by a manager


def _speech(events: Iterable[Event]) -> str:
    return "".join(squeeze(event.text) for event in events if isinstance(event, Message))


def _spoken(units: Iterable[Unit]) -> str:
    return "".join(squeeze(unit.text) for unit in units if not unit.is_action)


def _adopted(game: _KnownGame, events: Sequence[Event], graph: Graph) -> Graph:
    if game.source == Source.DIALOGUE:  # it knows no more than a graph
        return graph
    return adopted(graph, events, Backdrop(game.corpus.arena, game.corpus.roles))


def _has_its_text(game: _KnownGame, graph: Graph) -> bool:
    events = game.events()
    return _speech(events) == _spoken(_adopted(game, events, graph).units)


def _fit(game: _KnownGame, graph: Graph) -> tuple[_KnownGame, Sequence[Event], Graph]:
    events = game.events()
    return game, events, anchor(_adopted(game, events, graph), events)


def _stored_events(version: int) -> Sequence[Event]:
    return GameVersion.objects.only("data").get(pk=version).events


def _stored_graph(pk: int) -> Graph:
    return StoredGraph.objects.only("data").get(pk=pk).graph


def _with_roles(sorter: Sorter, events: Events) -> Sequence[Event]:
    return sorter.with_roles(events())


def _has_moves(events: Iterable[Event]) -> bool:
    return not all(isinstance(event, Message) for event in events)


class Plan:
    """`rows` come unsaved, each after those that it points to. Then `report` is whole."""

    def __init__(self, project: Project, material: Material) -> None:
        self._material = material
        self.report = ImportReport(refused=material.refused, skipped=material.skipped)
        # Of new graphs only, so that importing again undoes no edit of the set.
        self.relation_types = set(material.relation_types)
        self._sorter = Sorter(project, material)
        self._targets = TargetPlan(project, self.report)
        self._names: set[str] = set()
        self._games: dict[tuple[str, str], _KnownGame] = {}  # by corpus's key and own name
        self._given: dict[tuple[str, str], int] = {}  # each one's place among the material's games
        self._by_dialogue_id: defaultdict[str, list[_KnownGame]] = defaultdict(list)
        self._demo_names: set[str] = set()
        self._unfit: list[Refusal] = []
        self._outside: dict[str, int] = {}  # the stray moves of games that are made of graphs
        self._read_games(project)
        self._read_graphs(project)
        stored = dict(project.lexicons.values_list("name", "entries"))
        given = material.lexicons.items()
        self.lexicons = {name: entries for name, entries in given if stored.get(name) != entries}

    def _read_games(self, project: Project) -> None:
        versions = GameVersion.objects.filter(game__project=project)
        rows = versions.values_list("pk", "game", "source", "digest", named=True)
        stored = {version.pk: version for version in rows}
        self._digests = {(version.game, version.digest) for version in stored.values()}
        corpora = {corpus.pk: corpus for corpus in self._sorter.corpora.values()}
        for row in project.games.order_by("pk").iterator(500):
            version = stored.get(row.current_id or 0)
            if (
                version and row.corpus_id in corpora
            ):  # or another import has just overtaken this one
                events = partial(_stored_events, version.pk)
                start = fingerprint(vars(row).pop("start") or ())
                corpus = corpora[row.corpus_id]
                self._know(_KnownGame(row, version.source, events, corpus, version.digest, start))

    def _read_graphs(self, project: Project) -> None:
        games = {game.row.pk: game for game in chain(*self._by_dialogue_id.values())}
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
        self._names.add(game.row.name)
        if game.row.demo_id:
            self._demo_names.add(game.row.name)
        else:
            self._games.setdefault((game.corpus.key, game.row.own_name), game)
            self._by_dialogue_id[game.row.dialogue_id].append(game)

    def rows(self, progress: Progress) -> Rows:
        material = self._material
        for name in dict.fromkeys([*material.targets, *material.splits]):
            corpus = yield from self._corpus(self._sorter.home)
            yield from self._target(corpus, name)
        self.report.added["keyword list"] += len(self.lexicons)
        documents = chain(
            (partial(self._entry, index) for index in range(len(material.games))),
            (partial(self._game, name, Source.LOG) for name in material.logs),
            (partial(self._game, name, Source.TRANSCRIPT) for name in material.transcripts),
            (partial(self._dialogue, index) for index in range(len(material.dialogues))),
        )
        kinds = (material.games, material.logs, material.transcripts, material.dialogues)
        for done, document in enumerate(documents):
            progress("Anchoring and saving", done, sum(map(len, kinds)))
            yield from document()
        self._report_strays(sum(map(len, kinds)))
        self.report.notes += self._sorter.notes
        self.report.notes += [f"Left out of {line}." for line in material.left_out]

    def _corpus(self, profile: Profile) -> Yielding[Corpus]:
        yield from self._sorter.rows(profile)
        return self._sorter.corpora[profile.key]

    @cached_property
    def _with_blocks(self) -> dict[tuple[str, str], int]:
        """By corpus's key and target, the place of a game that gives the target's blocks."""
        return {
            (self._sorter.described(entry.corpus).key, entry.target or entry.id): index
            for index, entry in enumerate(self._material.games)
            if entry.blocks is not None
        }

    def _target(
        self, corpus: Corpus, name: str, blocks: list[Block] | None = None
    ) -> Yielding[Target]:
        """With all that this import says of it, so that one row holds every change."""
        material = self._material
        is_home = corpus.key == self._sorter.home.key
        if blocks is None and is_home and name in material.targets:
            blocks = to_blocks(material.targets[name])
        if blocks is None and (corpus.key, name) in self._with_blocks:
            blocks = material.games[self._with_blocks[corpus.key, name]].blocks
        split = material.splits.get(name) if is_home else None
        return self._targets.rows(corpus, name, blocks, split)

    def _named_target(self, corpus: Corpus, dialogue_id: str) -> Yielding[Target | None]:
        """The one that a name of the MDC's kind names, for a game from one of the MDC's formats."""
        msdc = MSDC_ID.fullmatch(dialogue_id)
        return (yield from self._targets.rows(corpus, msdc[1])) if msdc else None

    def _free_name(self, name: str, corpus: Corpus) -> str:
        if name in self._names and (corpus.key, name) not in self._games:
            name = qualified(name, corpus)
        numbered = (f"{name}#{n}" for n in count(2))
        return next(each for each in chain([name], numbered) if each not in self._names)

    def _new_game(self, row: Game, source: Source, events: Events) -> Yielding[_KnownGame]:
        row.name = self._free_name(row.name, row.corpus)
        game = _KnownGame(row, source, events, row.corpus)
        self._know(game)
        self.report.added["game"] += 1
        version = build_version(events(), source)
        version.game = row
        yield from (row, version)
        return game

    def _new_version(self, game: _KnownGame, name: str, source: Source, events: Events) -> Rows:
        version = build_version(events(), source)
        game.former = game.former or game.events
        game.source = source
        game.events = events
        self.report.added["new version"] += 1
        self._note_new_gaps(game, version.events)
        yield WaitingVersion(game=game.row, name=name, source=source, data=version.data)

    def _renamed(self, game: _KnownGame, name: str) -> str:
        """A game that was known only by its graph's id takes its log's name."""
        if game.row.own_name == name:
            return game.row.name
        free = self._free_name(name, game.corpus)
        self._names.add(free)
        self._games[game.corpus.key, name] = game
        return free

    def _bare_game(self, key: str, dialogue_id: str) -> _KnownGame | None:
        games = (each for each in self._by_dialogue_id[dialogue_id] if each.corpus.key == key)
        return next((each for each in games if each.source == Source.DIALOGUE), None)

    def _told_elsewhere(self, dialogue_id: str, events: Events) -> _KnownGame | None:
        """A game of another corpus with this id and this text, which may have come as a graph."""
        for game in [] if self._sorter.cast else self._by_dialogue_id[dialogue_id]:
            if game.corpus.key == MDC.key or game.source == Source.CORPUS:
                continue
            fits = game.corpus.arena == MDC.arena or not _has_moves(events())
            if fits and _speech(game.events()) == _speech(events()):
                return game
        return None

    def _game(self, name: str, source: Source) -> Rows:
        found = self._material.logs if source == Source.LOG else self._material.transcripts
        events = partial(found.__getitem__, name)
        if name in self._demo_names and not self._sorter.cast:
            raise demo_refusal("game", name)
        home = self._sorter.home
        dialogue_id = dialogue_id_of(name)
        game = self._games.get((home.key, name)) or self._bare_game(home.key, dialogue_id)
        if not (game := game or self._told_elsewhere(dialogue_id, events)):
            corpus = yield from self._corpus(home)
            target = yield from self._named_target(corpus, dialogue_id)
            row = Game(corpus=corpus, name=name, dialogue_id=dialogue_id, target=target)
            yield from self._new_game(row, source, events)
        elif game.source <= source and not self._has_had(game, events(), source):
            yield from self._new_version(game, self._renamed(game, name), source, events)

    def _has_had(self, game: _KnownGame, events: Sequence[Event], source: Source) -> bool:
        return (game.row.pk, build_version(events, source).digest) in self._digests

    def _entry_events(self, index: int) -> Sequence[Event]:
        return self._material.games[index].events

    def _entry(self, index: int) -> Rows:
        entry = self._material.games[index]
        corpus = yield from self._corpus(self._sorter.described(entry.corpus))
        about = f"The game {entry.id} of the corpus “{corpus.name}”"
        if (first := self._given.setdefault((corpus.key, entry.id), index)) != index:
            if self._material.games[first] != entry:
                raise UserError(f"{about} is in these files twice, and the two differ.")
            return
        target = None
        if entry.target or entry.blocks is not None:
            target = yield from self._target(corpus, entry.target or entry.id, entry.blocks)
        events = partial(self._entry_events, index)
        dialogue_id = dialogue_id_of(entry.id) if corpus.key == MDC.key else entry.id
        row = Game(corpus=corpus, name=entry.id, dialogue_id=dialogue_id, target=target)
        row.own_split = entry.split
        row.labels = entry.labels
        game = self._games.get((corpus.key, entry.id)) or self._bare_game(corpus.key, dialogue_id)
        if game is None:
            row.start = sorted(entry.start) or None
            yield from self._new_game(row, Source.CORPUS, events)
            return
        cure = "which cannot change. Give the game a new id, or the corpus another name."
        if game.start != fingerprint(entry.start):
            raise UserError(f"{about} was imported before with another starting world, {cure}")
        if target and game.row.target_id not in (None, target.pk):
            raise UserError(f"{about} was imported before with another target, {cure}")
        yield from self._amend(game.row, row)
        same = game.digest == build_version(entry.events, Source.CORPUS).digest
        if not same and game.events() != entry.events:
            yield from self._new_version(game, self._renamed(game, entry.id), Source.CORPUS, events)

    def _amend(self, old: Game, row: Game) -> Rows:
        """A row under a name that is taken holds what changes in that game. A blank is none."""
        moved = row.own_split not in ("", old.own_split or self._targets.split_of(old.target_id))
        relabelled = row.labels not in ({}, old.labels)
        aimed = row.target is not None and old.target_id is None
        self.report.added["split assignment"] += int(moved)
        self.report.added["label change"] += int(relabelled)
        self.report.added["target assignment"] += int(aimed)
        if moved or relabelled or aimed:
            row.name = old.name
            row.own_split = row.own_split or old.own_split
            row.labels = row.labels or old.labels
            if not aimed:
                row.target_id = old.target_id
            yield row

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

    def _candidates(self, file: str, dialogue: Dialogue) -> Iterator[_KnownGame]:
        """Ids recur, so the text must agree, unless the id names a game of the graph's own corpus.

        It does if it is the MSDC's, or if the game came from more than a graph.
        """
        sorter = self._sorter
        is_msdc = is_like_the_msdc(dialogue)
        for game in self._by_dialogue_id[dialogue.id]:
            is_home = game.corpus.key == sorter.home.key
            is_own = game.corpus.key == sorter.of_dialogue(file, dialogue).key
            if sorter.cast and not is_own:
                continue
            logged = game.source > Source.DIALOGUE and (is_own or (is_home and is_usual(dialogue)))
            if (is_msdc and is_home) or logged or _has_its_text(game, dialogue.graph):
                yield game

    def _read(self, index: int) -> Graph:
        return self._material.dialogues[index][1].graph

    def _own_events(self, index: int) -> Sequence[Event]:
        return self._sorter.with_roles(game_from_units(self._read(index))[0])

    def _game_of_graph(self, index: int, file: str, dialogue: Dialogue) -> Yielding[_KnownGame]:
        corpus = yield from self._corpus(self._sorter.of_dialogue(file, dialogue))
        row = Game(corpus=corpus, name=dialogue.id, dialogue_id=dialogue.id)
        if is_like_the_msdc(dialogue):
            row.target = yield from self._named_target(corpus, dialogue.id)
        return (yield from self._new_game(row, Source.DIALOGUE, partial(self._own_events, index)))

    def _recast(self, game: _KnownGame) -> Rows:
        """A game that is known only from a graph takes the roles that whoever imports gives."""
        if game.source == Source.DIALOGUE and game.digest and not game.former:
            events = game.events()
            if self._sorter.with_roles(events) != events:
                yield from self._corpus(self._sorter.recast(game.corpus.profile))
                later = partial(_with_roles, self._sorter, game.events)
                yield from self._new_version(game, game.row.name, Source.DIALOGUE, later)

    def _admits(self, file: str, dialogue: Dialogue, corpus: Profile) -> bool:
        """A graph is refused if its moves have a colour that its corpus lacks."""
        for number, unit in enumerate(dialogue.graph.units):
            if fault := colour_fault(unit, corpus.arena):
                cure = "If it is of another corpus, import that corpus’s games first."
                cause = f"it has {fault}. {cure}"
                self._unfit.append(
                    Refusal(file, f"dialogue {dialogue.id}", cause, f"unit {number}")
                )
                return False
        note_near_moves(dialogue, file, corpus.roles)
        return True

    def _report_strays(self, documents: int) -> None:
        if self._unfit and (self._material.strict or len(self._unfit) == documents):
            first = self._unfit[0]
            raise InputError(first.file, first.cause, first.where)
        self.report.refused = [*self.report.refused, *self._unfit]
        note_outside(self._outside, "dialogue")

    def _dialogue(self, index: int) -> Rows:
        file, dialogue = self._material.dialogues[index]
        file = file[:255]
        games = list(self._candidates(file, dialogue))
        for each in games if self._sorter.gives_roles else ():
            yield from self._recast(each)
        digest = digest_of(dialogue.graph)
        if len(games) == 1 and (known := games[0].graphs.get(digest)):  # it needs no anchoring
            yield from self._repeat(known, file)
            return
        if games:
            fits = (_fit(each, dialogue.graph) for each in games)
            best = max(fits, key=lambda fit: sum(len(unit.events) for unit in fit[2].units))
            game, events, graph = best
            if not self._admits(file, Dialogue(dialogue.id, graph), game.corpus.profile):
                return
        else:
            if not self._admits(file, dialogue, self._sorter.of_dialogue(file, dialogue)):
                return
            game = yield from self._game_of_graph(index, file, dialogue)
            events, graph = game_from_units(dialogue.graph)
            if arena := game.corpus.arena:
                self._outside[dialogue.id] = count_outside(events, arena)
        if known := game.graphs.get(digest_of(graph)):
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
