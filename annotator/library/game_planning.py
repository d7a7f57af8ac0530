"""The rows for an import's logs, transcripts and corpus files."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain

from annotator.corpus.games import build_version
from annotator.corpus.models import Corpus, Game, Target
from annotator.errors import UserError
from annotator.formats.corpora import MDC, GameEntry, Profile
from annotator.formats.game_names import dialogue_id_of
from annotator.formats.material import Material
from annotator.library.casting import Uncast, is_uncast
from annotator.library.known_games import (
    SOURCES,
    Events,
    KnownGame,
    KnownGames,
    Rows,
    Source,
    speech_of,
)
from annotator.library.report import ImportReport
from annotator.library.sorting import Sorter, has_moves
from annotator.library.target_planning import Yielding, demo_refusal, fingerprint
from annotator.wording import counted
from annotator.world.blocks import Block, to_blocks
from annotator.world.game import Event, Message


def _turns(messages: Sequence[Message]) -> list[int]:
    """Who speaks when, whatever they are called."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(message.speaker, len(numbers)) for message in messages]


def _is_another(stored: Sequence[Event], given: Sequence[Event], *, moved: bool) -> bool:
    """A text that was garbled or translated changes whole, but keeps its turns and its split."""
    old, new = ([each for each in all_ if isinstance(each, Message)] for all_ in (stored, given))
    before, after = ({message.text for message in messages} for messages in (old, new))
    is_mostly_new = 2 * len(before & after) < min(len(before), len(after))
    return is_mostly_new and (moved or _turns(old) != _turns(new))


class GamePlan:
    def __init__(
        self, material: Material, sorter: Sorter, known: KnownGames, report: ImportReport
    ) -> None:
        self._material = material
        self._sorter = sorter
        self._known = known
        self._report = report
        self._given: dict[tuple[str, str], int] = {}  # each one's place among the material's games
        self._reworded: list[str] = []

    def uncast(self) -> Iterator[Uncast]:
        material = self._material
        for entry in material.games if material.uncast else ():
            if entry.corpus in material.uncast:
                yield self._sorter.described(entry.corpus), entry.id, entry.events, entry.split
        for name, events in chain(material.logs.items(), material.transcripts.items()):
            speakers = {event.speaker for event in events if isinstance(event, Message)}
            if is_uncast(speakers, material.casting):
                yield self._home_of(name, events), name, events, ""

    def _home_of(self, name: str, events: Sequence[Event]) -> Profile:
        profile = self._sorter.of_events(events)
        if not self._known.find(profile.key, name, name) and (
            game := self._told_elsewhere(name, lambda: events)
        ):
            return game.corpus.profile
        return profile

    @cached_property
    def _with_blocks(self) -> dict[tuple[str, str], int]:
        """By corpus's key and target, the place of a game that gives the target's blocks."""
        return {
            (self._sorter.described(entry.corpus).key, entry.target or entry.id): index
            for index, entry in enumerate(self._material.games)
            if entry.blocks is not None
        }

    @cached_property
    def _described_targets(self) -> dict[tuple[str, str], str]:
        """By corpus's key and name, the place of a target that a file gives apart from games."""
        return {
            (self._sorter.described(target.corpus).key, target.name): place
            for place, target in self._material.corpus_targets.items()
        }

    def target(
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
        if place := self._described_targets.get((corpus.key, name)):
            described = material.corpus_targets[place]
            blocks = described.blocks if blocks is None else blocks
            split = split or described.split or None
        return self._known.targets.rows(corpus, name, blocks, split)

    def _told_elsewhere(self, dialogue_id: str, events: Events) -> KnownGame | None:
        """A game with this id and this text, which may have come as another corpus's graph."""
        for game in [] if self._sorter.cast else self._known.by_dialogue_id[dialogue_id]:
            if game.source == Source.CORPUS or game.row.own_name != dialogue_id:
                continue
            fits = game.corpus.arena == MDC.arena or not has_moves(events())
            if fits and speech_of(game.events()) == speech_of(events()):
                return game
        return None

    def game(self, name: str, source: Source) -> Rows:
        found = self._material.logs if source == Source.LOG else self._material.transcripts
        if name in self._known.demo_names and not self._sorter.cast:
            raise demo_refusal("game", name)
        events: Events = partial(found.__getitem__, name)
        profile = self._sorter.of_events(found[name])
        is_home = profile.key == self._sorter.home.key
        dialogue_id = dialogue_id_of(name) if is_home else name
        game = self._known.find(profile.key, name, dialogue_id)
        game = game or self._told_elsewhere(name, events)
        events = self._sorter.in_roles(game.corpus.key if game else profile.key, events)
        if not game:
            corpus = yield from self._known.corpus(profile)
            row = Game(corpus=corpus, name=name, dialogue_id=dialogue_id)
            if is_home:
                row.target = yield from self._known.named_target(corpus, dialogue_id)
            yield from self._known.new_game(row, source, events)
        elif game.source <= source and not self._known.has_had(game, events(), source):
            yield from self._known.corpus(game.corpus.profile)  # whose roles may change
            yield from self._known.new_version(game, name, source, events)

    def _entry_events(self, index: int) -> Sequence[Event]:
        return self._material.games[index].events

    def _game_of_entry(self, entry: GameEntry, key: str, dialogue_id: str) -> KnownGame | None:
        """The ids of graphs recur, so their text must agree, unless they are the MSDC's."""
        if entry.origin != "graph":
            return self._known.find(key, entry.id, dialogue_id)
        games = [each for each in self._known.by_dialogue_id[dialogue_id] if each.corpus.key == key]
        alike = (each for each in games if speech_of(each.events()) == speech_of(entry.events))
        return next(chain(alike, games if key == MDC.key else ()), None)

    def entry(self, index: int) -> Rows:
        entry = self._material.games[index]
        corpus = yield from self._known.corpus(self._sorter.described(entry.corpus))
        about = f"The game {entry.id} of the corpus “{corpus.name}”"
        source = SOURCES[entry.origin]
        first = self._given.setdefault((corpus.key, entry.id), index)
        if first != index and source != Source.DIALOGUE:
            if self._material.games[first] != entry:
                raise UserError(f"{about} is in these files twice, and the two differ.")
            self._known.of_entry[index] = self._known.of_entry[first]
            return
        target = None
        if entry.target or entry.blocks is not None:
            target = yield from self.target(corpus, entry.target or entry.id, entry.blocks)
        events: Events = partial(self._entry_events, index)
        if entry.corpus in self._material.uncast:
            events = self._sorter.in_roles(corpus.key, events)
        dialogue_id = dialogue_id_of(entry.id) if corpus.key == MDC.key else entry.id
        row = Game(corpus=corpus, name=entry.id, dialogue_id=dialogue_id, target=target)
        row.own_split = entry.split
        row.labels = entry.labels
        game = self._game_of_entry(entry, corpus.key, dialogue_id)
        if game is None:
            row.start = sorted(entry.start) or None
            self._known.of_entry[index] = yield from self._known.new_game(row, source, events)
            return
        self._known.of_entry[index] = game
        cure = "which cannot change. Give the game a new id, or the corpus another name."
        if game.start != fingerprint(entry.start):
            raise UserError(f"{about} was imported before with another starting world, {cure}")
        if target and game.row.target_id not in (None, target.pk):
            raise UserError(f"{about} was imported before with another target, {cure}")
        yield from self._amend(game.row, row)
        yield from self._revise(game, entry, events)

    def _revise(self, game: KnownGame, entry: GameEntry, events: Events) -> Rows:
        source = SOURCES[entry.origin]
        given = events()
        if game.source > source or game.digest == build_version(given, source).digest:
            return
        if (stored := game.events()) != given:
            if entry.corpus in self._material.uncast and speech_of(stored) != speech_of(given):
                moved = len({game.row.own_split, entry.split} - {""}) > 1
                if _is_another(stored, given, moved=moved):
                    raise UserError(
                        f"The corpus “{game.corpus}” has another dialogue with the id {entry.id}. "
                        "Give these dialogues other ids, or another corpus. Or delete that corpus, "
                        "and import all its files at once, which tells repeated ids apart."
                    )
                self._reworded.append(entry.id)
            yield from self._known.new_version(game, entry.id, source, events)

    def report_rewording(self) -> None:
        """Tables number their dialogues from 1, so two files may mean different ones by an id."""
        if self._reworded:
            self._report.notes.append(
                f"The text of {counted(len(self._reworded), 'dialogue')} has changed, as in "
                f"{self._reworded[0]}. If these are other dialogues with the same ids, import the "
                "earlier file again, and give them other ids or another corpus."
            )

    def _amend(self, old: Game, row: Game) -> Rows:
        """A row under a name that is taken holds what changes in that game. A blank is none."""
        split = old.own_split or self._known.targets.split_of(old.target_id)
        moved = row.own_split not in ("", split)
        relabelled = row.labels not in ({}, old.labels)
        aimed = row.target is not None and old.target_id is None
        self._report.added["split assignment"] += int(moved)
        self._report.added["label change"] += int(relabelled)
        self._report.added["target assignment"] += int(aimed)
        if moved or relabelled or aimed:
            row.name = old.name
            row.own_split = row.own_split or old.own_split
            row.labels = row.labels or old.labels
            if not aimed:
                row.target_id = old.target_id
            yield row
