"""What differs from the last release, whose graphs are read from its own zip."""

import zipfile
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from django.core.files.storage import default_storage
from msgspec import Struct

from annotator.formats.releases import is_released
from annotator.formats.spool import SpooledDict
from annotator.formats.tables import write_csv
from annotator.formats.writing import units_of
from annotator.sdrt.graph import Graph
from annotator.site.markdown import plain
from annotator.wording import counted
from evaluation.releases.contents import NO_SPLIT, Contents
from evaluation.releases.models import Release
from evaluation.releases.prose import table

_THINGS = ("dialogue", "unit", "complex unit", "link", "label", "span")


class _Earlier(Struct):
    corpus: str
    game: str
    split: str
    graph: Graph


class _Line(Struct):
    """What is needed of any line in a file of games."""

    corpus: str = ""
    key: str = ""
    game: str = ""
    target: object = None
    split: str = ""
    graph: Graph | None = None


class Change(NamedTuple):
    corpus: str
    game: str
    change: str  # "added", "removed" or "moved"
    thing: str
    detail: str = ""


def _earlier(release: Release) -> SpooledDict[_Earlier]:
    found = SpooledDict[_Earlier](_Earlier)
    with default_storage.open(release.file) as file, zipfile.ZipFile(file) as archive:
        for name in filter(is_released, archive.namelist()):
            lines = (msgspec.json.decode(line, type=_Line) for line in archive.open(name))
            header = next(lines)
            splits = {}
            for line in lines:
                if line.graph is None:
                    splits[line.target] = line.split
                    continue
                split = line.split or splits.get(line.target) or NO_SPLIT
                game = _Earlier(header.corpus, line.game, split, line.graph)
                found[_place(header.key, line.game)] = game
    return found


def _place(corpus: str, game: str) -> str:
    return f"{corpus}\n{game}"


def _things(graph: Graph) -> dict[tuple[str, Hashable], str]:
    """Each with words for it. A unit is known by its text, since a split shifts the numbers."""
    seen: Counter[tuple[str, str]] = Counter()
    units = []
    for unit in graph.units:
        seen[unit.speaker, unit.text] += 1
        units.append((unit.speaker, unit.text, seen[unit.speaker, unit.text]))
    places = units_of(graph)
    groups = {group.id for group in graph.groups}
    known = {name: (name in groups, *(units[at] for at in each)) for name, each in places.items()}
    said = {name: "+".join(map(str, each)) for name, each in places.items()}
    things: dict[tuple[str, Hashable], str] = {}
    for unit in graph.units:
        things["unit", known[unit.id]] = f"{said[unit.id]}: {unit.text}"
    for group in graph.groups:
        things["complex unit", known[group.id]] = said[group.id]
    for link in graph.links:
        words = f"{link.type} from {said[link.source]} to {said[link.target]}"
        things["link", (known[link.source], known[link.target], link.type)] = words
    for label in graph.labels:
        words = f"{label.criterion} of {said[label.unit]}: {label.value}"
        if label.words:
            words += f", from {label.words[0]} to {label.words[1]}"
        if label.blocks:
            words += f", pointing at {' '.join(map(str, label.blocks))}"
        things["span" if label.words else "label", (known[label.unit], label.key[1:])] = words
    return things


def _differences(before: Graph, after: Graph) -> Iterator[tuple[str, str, str]]:
    old, new = _things(before), _things(after)
    yield from (("removed", key[0], words) for key, words in old.items() if key not in new)
    yield from (("added", key[0], words) for key, words in new.items() if key not in old)


def _rows(earlier: Mapping[str, _Earlier], contents: Contents) -> Iterator[Change]:
    gone = set(earlier)
    for each in contents.dialogues:
        named = contents.corpora[each.corpus].name, each.game.id
        # A game is renamed when its log comes.
        places = (_place(each.corpus, name) for name in (each.game.id, each.name))
        if (place := next((place for place in places if place in gone), None)) is None:
            yield Change(*named, "added", "dialogue")
            continue
        gone.remove(place)
        before = earlier[place]
        if before.split != each.split:
            yield Change(*named, "moved", "dialogue", f"from {before.split} to {each.split}")
        yield from (Change(*named, *found) for found in _differences(before.graph, each.graph))
    for before in map(earlier.__getitem__, sorted(gone)):
        yield Change(before.corpus, before.game, "removed", "dialogue")


@dataclass
class Changes:
    previous: Release | None
    dialogues: int  # in the new release
    rows: list[Change] = field(default_factory=list)

    @property
    def csv(self) -> bytes:
        return write_csv(Change._fields, self.rows)

    @property
    def markdown(self) -> str:
        if self.previous is None:
            return "# Changes\n\nThis is the first release.\n"
        title = f"# Changes since {plain(self.previous.name)}"
        if not self.rows:
            return f"{title}\n\nIts graphs and their splits are the same.\n"
        counts = Counter((row.thing, row.change) for row in self.rows)
        changed = len({(row.corpus, row.game) for row in self.rows if row.thing != "dialogue"})
        kept = self.dialogues - counts["dialogue", "added"]
        said = f"Both releases have {counted(kept, 'dialogue')}, of which {changed:,} changed."
        if moved := counts["dialogue", "moved"]:
            said += f" The split of {counted(moved, 'dialogue')} changed."
        rows = [
            (f"{thing.capitalize()}s", counts[thing, "added"], counts[thing, "removed"])
            for thing in _THINGS
            if counts[thing, "added"] or counts[thing, "removed"]
        ]
        how = (
            "All but the dialogues are counted in the dialogues that both releases have. "
            "What was changed counts as removed and added. `changes.csv` lists each change, "
            "with units numbered from 0 in the graph that has them."
        )
        parts = [title, said, table(["", "Added", "Removed"], rows) if rows else "", how]
        return "\n\n".join(filter(None, parts)) + "\n"


def changes_since(previous: Release | None, contents: Contents) -> Changes:
    rows = list(_rows(_earlier(previous), contents)) if previous else []
    return Changes(previous, len(contents.dialogues), rows)
