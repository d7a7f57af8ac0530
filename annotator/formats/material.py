"""What corpus files hold, gathered before anything is stored. Each reader adds to it."""

from collections.abc import Iterable, Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from annotator.errors import InputError
from annotator.formats.corpora import Casting, GameEntry, Profile, TargetEntry
from annotator.formats.decoding import check_name
from annotator.formats.files import File
from annotator.formats.graphs import refuse_cycle, refuse_size
from annotator.formats.pairs import Halves
from annotator.formats.refusals import Sieve
from annotator.formats.spool import SpooledDict, SpooledList
from annotator.formats.strays import (
    count_outside,
    moves_of,
    note_near_moves,
    note_outside,
    note_unknown_colours,
)
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.sdrt.graph import Dialogue
from annotator.sdrt.relations import RelationNames
from annotator.text import find_fault
from annotator.world.blocks import World
from annotator.world.game import Event
from annotator.world.roles import MDC_ROLES

T = TypeVar("T")
Filed = tuple[str, Dialogue]  # a dialogue with its file's name
Chat = tuple[str, GameEntry]  # of no corpus yet, with its file's path
Wanted = Literal["gold", "predictions", "units"]  # which links, where a file has several sets


@dataclass
class Material(Sieve):
    logs: MutableMapping[str, list[Event]] = field(default_factory=dict)
    transcripts: MutableMapping[str, list[Event]] = field(default_factory=dict)  # with no log here
    targets: MutableMapping[str, World] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)
    lexicons: dict[str, list[str] | dict[str, list[str]]] = field(default_factory=dict)
    dialogues: list[Filed] | SpooledList[Filed] = field(default_factory=list)
    relation_types: list[str] = field(default_factory=list)  # declared by a GLOZZ model
    left_out: list[str] = field(default_factory=list)  # what files hold and a graph cannot
    skipped: int = 0
    rivals: dict[str, str] = field(default_factory=dict)  # by game, a transcript that disagrees
    halves: Halves = field(default_factory=Halves, compare=False, repr=False)
    relation_names: RelationNames = field(default_factory=RelationNames, compare=False, repr=False)
    allows_cycles: bool = False  # which another parser's predictions may have
    awaits_corpus: bool = False  # which will then judge its graphs' moves, in the MDC's place
    wanted: Wanted = "gold"
    unnamed: set[str] = field(default_factory=set)  # the ids made up for dialogues that had none
    corpora: dict[str, Profile] = field(default_factory=dict)  # by key
    games: list[GameEntry] | SpooledList[GameEntry] = field(default_factory=list)  # of those
    corpus_targets: MutableMapping[str, TargetEntry] = field(default_factory=dict)  # of those too
    chats: list[Chat] | SpooledList[Chat] = field(default_factory=list)  # which then join `games`
    uncast: set[str] = field(default_factory=set)  # the keys of corpora whose files give no roles
    acts: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # text and label, by game
    acts_file: str = ""
    homes: dict[int, int] = field(default_factory=dict)  # of dialogues given within `games`
    casting: Casting = field(default_factory=Casting)
    _repeats: int = field(default=0, compare=False, repr=False)

    @classmethod
    def on_disk(cls, relation_names: RelationNames, *, strict: bool = False) -> "Material":
        """For an import: empty, and keeping all that grows with a corpus in temporary files."""
        games = list[Event]
        return cls(
            SpooledDict(games),
            SpooledDict(games),
            SpooledDict(World),
            dialogues=SpooledList(Filed),
            games=SpooledList(GameEntry),
            corpus_targets=SpooledDict(TargetEntry),
            chats=SpooledList(Chat),
            relation_names=relation_names,
            awaits_corpus=True,
            strict=strict,
        )

    @property
    def size(self) -> int:
        """The number of its games and graphs."""
        return sum(map(len, (self.games, self.logs, self.transcripts, self.dialogues)))

    @property
    def is_empty(self) -> bool:
        others = (self.targets, self.splits, self.lexicons, self.relation_types, self.left_out)
        return not (self.size or self.corpus_targets or self.acts or any(others))

    def add_corpus(self, file: File, profile: Profile) -> None:
        put(self.corpora, profile.key, profile, file)

    def add_game(self, file: File, entry: GameEntry) -> None:
        """For a reader that is within `document` already, and has added the game's corpus."""
        check_entry(entry.id, entry, file)
        self.games.append(entry)

    def add_graph_of_game(self, file: File, dialogue: Dialogue) -> None:
        """It is anchored to the game that was added last."""
        self.add_graph(file, dialogue)
        self.homes[len(self.dialogues) - 1] = len(self.games) - 1

    def add_graphs(
        self,
        file: File,
        dialogues: Iterable[Dialogue],
        left_out: Mapping[str, int] | None = None,
    ) -> None:
        """`left_out` counts, under a phrase, what the file holds and its graphs cannot."""
        for dialogue in dialogues:
            with self.document(file, "dialogue", dialogue.id):
                self.add_graph(file, dialogue)
        self.leave_out(file, left_out or {})

    def add_graph(self, file: File, dialogue: Dialogue, part: str = "") -> None:
        """For a reader that is within `document` already. A file's `part` is such as "dev"."""
        path = str(file.path)
        graph = dialogue.graph
        refuse_size(len(graph.units), len(graph.links), path, dialogue.id)
        check_entry(dialogue.id, graph.units, file)
        check_entry(dialogue.id, graph.labels, file)
        for name in {link.type for link in graph.links}:
            check_name(name, MAX_LABEL, path)
        if not self.allows_cycles:
            refuse_cycle(dialogue, path)
        spelt = self.relation_names.respell(dialogue)
        self.dialogues.append((f"{file.path.name} ({part})" if part else file.path.name, spelt))
        self._repeats += len(graph.links) - len(spelt.graph.links)
        if not self.awaits_corpus:
            note_near_moves(dialogue, path, MDC_ROLES)
            note_unknown_colours(dialogue, path)

    def leave_out(self, file: File, left_out: Mapping[str, int]) -> None:
        """After a file's last graph."""
        repeats = {"relations that repeat another": self._repeats}
        self._repeats = 0
        for what, count in {**left_out, **repeats}.items():
            if count:
                self.left_out.append(f"{file.path.name}: {what} ({count:,})")

    def finish(self) -> None:
        """After the last file."""
        self.halves = Halves()
        self.check_refusals()
        self.relation_names.note_renamings()
        if not self.awaits_corpus:
            outside = {each.id: count_outside(moves_of(each.graph)) for _, each in self.dialogues}
            note_outside(outside, "dialogue")

    def add_half(self, file: File, data: bytes) -> None:
        self.halves.add(file, data)


def check_entry(name: str, content: object, file: File) -> None:
    check_name(name, MAX_NAME, str(file.path))
    if found := find_fault(content):
        raise InputError(str(file.path), f"a text of {name} {found[1]}.")


def put(found: MutableMapping[str, T], key: str, value: T, file: File) -> None:
    """Files may repeat each other, but not disagree."""
    check_entry(key, value, file)
    if found.setdefault(key, value) != value:
        cause = f"it disagrees about {key} with another file of this import."
        raise InputError(str(file.path), cause)
