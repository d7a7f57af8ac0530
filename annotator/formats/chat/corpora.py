"""Sorting the chat of all an import's files into corpora, once the last has been read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from msgspec.structs import replace

from annotator.formats.corpora import GameEntry, named_profile
from annotator.formats.material import Material
from annotator.formats.split_names import SPLIT_NAMES
from annotator.notes import note
from annotator.spelling import caseless
from annotator.wording import counted
from annotator.world.game import Event, Message

_SPLIT = re.compile(rf"(?:^|[ ._-])({'|'.join(SPLIT_NAMES)})(?=$|[ ._-])", re.IGNORECASE)


def _places(paths: Iterable[str], given: str) -> dict[str, tuple[str, str]]:
    """Each file's corpus and split. A name gives a split only beside one that gives another."""
    places = {}
    siblings: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        file = PurePosixPath(path)
        places[path] = given or file.stem, ""
        if found := _SPLIT.search(file.stem):
            rest = _SPLIT.sub("", file.stem, count=1).strip(" ._-")
            folder = file.parent.name.partition(".")[0]
            siblings[given or rest or folder or "Chat"][path] = SPLIT_NAMES[caseless(found[1])]
    for name, splits in siblings.items():
        if len(set(splits.values())) > 1:
            places |= {path: (name, split) for path, split in splits.items()}
    return places


class _Corpus:
    def __init__(self, material: Material, name: str) -> None:
        self._material = material
        self._profile = named_profile(name)
        self._speakers: dict[str, str] = {}  # the first spelling of each
        self._firsts: dict[str, tuple[str, int]] = {}  # by id, its file and its place in the games
        self._repeats: Counter[str] = Counter()
        material.corpora.setdefault(self._profile.key, self._profile)
        material.uncast.add(self._profile.key)

    def _respelt(self, event: Event) -> Event:
        assert isinstance(event, Message)
        first = self._speakers.setdefault(caseless(event.speaker), event.speaker)
        if first == event.speaker:
            return event
        note(f"The speaker “{event.speaker}” was taken to be “{first}”.", "speakers")
        return replace(event, speaker=first)

    def add(self, path: str, entry: GameEntry) -> None:
        """Another file may repeat a dialogue. Any other use of its id is told apart by position."""
        games = self._material.games
        events = list(map(self._respelt, entry.events))
        entry = replace(entry, corpus=self._profile.key, events=events)
        name = entry.id
        while first := self._firsts.get(entry.id):
            if first[0] != path and games[first[1]] == entry:
                return
            self._repeats[name] += 1
            entry = replace(entry, id=f"{name}#{self._repeats[name] + 1}")
        self._firsts[entry.id] = path, len(games)
        games.append(entry)

    def note_repeats(self) -> None:
        if self._repeats:
            which = f"{counted(len(self._repeats), 'id')} came more than once"
            how = f"The later dialogues were numbered, as in {next(iter(self._repeats))}#2."
            note(f"In “{self._profile.name}”, {which}. {how}", "ids")


def sort_chats(material: Material) -> None:
    paths = dict.fromkeys(path for path, _ in material.chats)
    places = _places(paths, material.casting.corpus)
    corpora: dict[str, _Corpus] = {}
    for path, entry in material.chats:
        name, split = places[path]
        if split and not entry.split:
            note(f"{path}: its dialogues were put in {split}, after the file’s name.", "splits")
        if (key := named_profile(name).key) not in corpora:
            corpora[key] = _Corpus(material, name)
        corpora[key].add(path, replace(entry, split=entry.split or split))
    for corpus in corpora.values():
        corpus.note_repeats()
