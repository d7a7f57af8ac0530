"""The rows for an import's graphs, and for the games that only a graph tells of."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from annotator.corpus.models import Game
from annotator.discourse.gold import is_named_held_out
from annotator.discourse.graphs import build_imported_graph, digest_of
from annotator.discourse.models import Repeat, StoredGraph
from annotator.errors import InputError
from annotator.formats.corpora import Profile
from annotator.formats.game_names import dialogue_id_of
from annotator.formats.material import Material
from annotator.formats.refusals import Refusal
from annotator.formats.releases import is_released
from annotator.formats.strays import count_outside, note_near_moves, note_outside
from annotator.library.casting import Uncast, is_uncast
from annotator.library.known_games import KnownGame, KnownGames, KnownGraph, Rows, Source, speech_of
from annotator.library.report import ImportReport, Outcome
from annotator.library.sorting import Sorter, is_like_the_msdc, is_usual
from annotator.library.target_planning import Yielding
from annotator.sdrt.adopting import adopted, colour_fault
from annotator.sdrt.anchoring import anchor, squeeze
from annotator.sdrt.gaps import measure_fit
from annotator.sdrt.graph import Dialogue, Graph, Unit
from annotator.sdrt.segmentation import game_from_units
from annotator.world.game import Backdrop, Event


def _spoken(units: Iterable[Unit]) -> str:
    return "".join(squeeze(unit.text) for unit in units if not unit.is_action)


def _adopted(game: KnownGame, events: Sequence[Event], graph: Graph) -> Graph:
    if game.source == Source.DIALOGUE:  # it knows no more than a graph
        return graph
    return adopted(graph, events, Backdrop(game.corpus.arena, game.corpus.roles))


def _has_its_text(game: KnownGame, graph: Graph) -> bool:
    events = game.events()
    return speech_of(events) == _spoken(_adopted(game, events, graph).units)


def _fit(
    game: KnownGame, graph: Graph, given: Sequence[Event] | None
) -> tuple[KnownGame, Sequence[Event], Graph]:
    """A graph that came with its game's events is anchored to those `given` ones already."""
    events = game.events()
    if given is None:
        graph = _adopted(game, events, graph)
    return game, events, graph if events == given else anchor(graph, events)


def _twin(game: KnownGame, graph: Graph, file: str) -> KnownGraph | None:
    """The stored graph that this one repeats."""
    digest = digest_of(graph)
    if known := game.graphs.get(digest):
        return known
    if graph.labels:  # a stored digest is of the file's graph, before that took its game's acts
        return next(
            (each for each in game.graphs.values() if digest_of(each.read()) == digest), None
        )
    if game.counting is None or is_released(file):
        return None
    earlier = game.counting.read()  # whose labels the same graph without them must not displace
    is_same = earlier.labels and digest_of(replace(earlier, labels=())) == digest
    return game.counting if is_same else None


class GraphPlan:
    def __init__(
        self, material: Material, sorter: Sorter, known: KnownGames, report: ImportReport
    ) -> None:
        self._material = material
        self._sorter = sorter
        self._known = known
        self._report = report
        # Of new graphs only, so that importing again undoes no edit of the set.
        self.relation_types = set(material.relation_types)
        self._unfit: list[Refusal] = []
        self._outside: dict[str, int] = {}  # the stray moves of games that are made of graphs

    def _candidates(self, file: str, dialogue: Dialogue) -> Iterator[KnownGame]:
        """Ids recur, so the text must agree, unless the id names a game of the graph's own corpus.

        It does if it is the MSDC's, or if the game came from more than a graph.
        """
        sorter = self._sorter
        is_msdc = is_like_the_msdc(dialogue)
        for game in self._known.by_dialogue_id[dialogue.id]:
            is_home = game.corpus.key == sorter.home.key
            is_own = game.corpus.key == sorter.of_dialogue(file, dialogue).key
            if sorter.cast and not is_own:
                continue
            logged = game.source > Source.DIALOGUE and (
                is_own or (is_home and is_usual(dialogue.graph.units))
            )
            if (is_msdc and is_home) or logged or _has_its_text(game, dialogue.graph):
                yield game

    def uncast(self) -> Iterator[Uncast]:
        """The dialogues that are all that is known of their games."""
        material = self._material
        if not material.dialogues:
            return
        told = {*material.logs, *material.transcripts, *(entry.id for entry in material.games)}
        told |= set(map(dialogue_id_of, told))
        for file, dialogue in material.dialogues:
            speakers = {unit.speaker for unit in dialogue.graph.units}
            if dialogue.id in told or not is_uncast(speakers, material.casting):
                continue
            games = list(self._candidates(file, dialogue))
            if all(game.source == Source.DIALOGUE for game in games):
                home = (
                    games[0].corpus.profile if games else self._sorter.of_dialogue(file, dialogue)
                )
                yield home, dialogue.id, game_from_units(dialogue.graph)[0], ""

    def _read(self, index: int) -> Graph:
        return self._material.dialogues[index][1].graph

    def _own_events(self, index: int) -> Sequence[Event]:
        return game_from_units(self._read(index))[0]

    def _game_of_graph(self, index: int, file: str, dialogue: Dialogue) -> Yielding[KnownGame]:
        corpus = yield from self._known.corpus(self._sorter.of_dialogue(file, dialogue))
        row = Game(corpus=corpus, name=dialogue.id, dialogue_id=dialogue.id)
        if is_like_the_msdc(dialogue):
            row.target = yield from self._known.named_target(corpus, dialogue.id)
        events = self._sorter.in_roles(corpus.key, partial(self._own_events, index))
        return (yield from self._known.new_game(row, Source.DIALOGUE, events))

    def _recast(self, game: KnownGame) -> Rows:
        """A game that is known only from a graph takes the roles that whoever imports gives."""
        if game.source == Source.DIALOGUE and game.digest and not game.former:
            later = self._sorter.in_roles(game.corpus.key, game.events)
            if later() != game.events():
                yield from self._known.corpus(game.corpus.profile)
                yield from self._known.new_version(game, game.row.own_name, Source.DIALOGUE, later)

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

    def report_strays(self, documents: int) -> None:
        if self._unfit and (self._material.strict or len(self._unfit) == documents):
            first = self._unfit[0]
            raise InputError(first.file, first.cause, first.where)
        self._report.refused = [*self._report.refused, *self._unfit]
        note_outside(self._outside, "dialogue")

    def dialogue(self, index: int) -> Rows:
        file, dialogue = self._material.dialogues[index]
        file = file[:255]
        home = self._material.homes.get(index)
        games = (
            list(self._candidates(file, dialogue)) if home is None else [self._known.of_entry[home]]
        )
        for each in games if self._sorter.troupes else ():
            yield from self._recast(each)
        digest = digest_of(dialogue.graph)
        if len(games) == 1 and (known := games[0].graphs.get(digest)):  # it needs no anchoring
            yield from self._repeat(known, file)
            return
        if games:
            given = None if home is None else self._material.games[home].events
            fits = (_fit(each, dialogue.graph, given) for each in games)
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
        if known := _twin(game, graph, file):
            yield from self._repeat(known, file)
            return
        self._report.added["graph"] += 1
        self.relation_types |= {link.type for link in graph.links}
        self._known.note_gaps(game, graph, events)
        outcome = self._weigh(game, graph, events)
        row = build_imported_graph(graph, events, file)
        if game.former:  # it is re-anchored with the game's other graphs
            row.graph = anchor(row.graph, game.former())
        row.game = game.row
        known = KnownGraph(row, partial(self._read, index), is_named_held_out(file))
        game.graphs[row.digest] = known
        if outcome == "later":
            game.counting = known
        else:
            row.precedence = StoredGraph.Precedence.PASSED_OVER
        yield row

    def _weigh(self, game: KnownGame, graph: Graph, events: Sequence[Event]) -> Outcome:
        """Whether a new graph is to count in place of the one that does."""
        if game.counting is None:
            return "later"
        earlier = measure_fit(anchor(game.counting.read(), events), events)
        outcome: Outcome = measure_fit(graph, events).shortfall(earlier) or "later"
        outcome = "chosen" if game.chosen else outcome
        key = game.row.dialogue_id, game.row.name
        if self._report.choices.get(key) != "later":  # or this import has displaced one already
            self._report.choices[key] = outcome
        return outcome

    def _repeat(self, known: KnownGraph, file: str) -> Rows:
        """Such a name holds the game out of training, whichever file brought the graph first."""
        if is_named_held_out(file) and not known.held_out:
            known.held_out = True
            self._report.added["dev or test mark"] += 1
            if isinstance(known.row, int):
                yield Repeat(graph_id=known.row, label=file)
            else:
                yield Repeat(graph=known.row, label=file)
