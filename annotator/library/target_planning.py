"""Working out which targets an import adds or changes. Nothing here writes to the database."""

import re
from collections.abc import Callable, Container, Generator, Iterable, Sequence
from itertools import chain, count
from typing import TypeVar

from django.db.models import Model

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus, Target
from annotator.errors import UserError
from annotator.formats.corpora import MDC
from annotator.library.report import ImportReport
from annotator.world.blocks import Block

T = TypeVar("T")
Yielding = Generator[Model, None, T]  # yields rows to write, and then returns a value

_OF_THE_MDC = re.compile(r"C\d+")  # kept for it, since its samples follow from its targets' names


def fingerprint(blocks: Iterable[Sequence[object]]) -> int:
    """Stands for a world within this process, so that no world is kept in memory."""
    return hash(frozenset(map(repr, map(tuple, blocks))))


def qualified(name: str, corpus: Corpus) -> str:
    """For a game or a target whose own name another corpus has. It leaves room for a number."""
    return f"{name} ({corpus.name[: max(1, 190 - len(name))]})"


def numbered_if_taken(name: str, is_taken: Callable[[str], bool]) -> str:
    numbered = (f"{name}#{n}" for n in count(2))
    return next(each for each in chain([name], numbered) if not is_taken(each))


def free_target_name(name: str, corpus: Corpus, taken: Container[str]) -> str:
    """What a target with this name of its own is called in its project."""
    if name in taken or (corpus.key != MDC.key and _OF_THE_MDC.fullmatch(name)):
        name = qualified(name, corpus)
    return numbered_if_taken(name, lambda each: each in taken)


def demo_refusal(kind: str, name: str) -> UserError:
    cure = f"Remove the demo, or rename the {kind}."
    return UserError(f"The {kind} {name} belongs to the demo. {cure}")


class TargetPlan:
    def __init__(self, project: Project, report: ImportReport) -> None:
        self._report = report
        self._known: dict[tuple[str, str], Target] = {}  # by corpus's key and own name
        self._worlds: dict[str, int | None] = {}  # by name
        self._splits: dict[int | None, str] = {}  # by id
        self._of_the_demo: set[str] = set()
        keys = dict(project.corpora.values_list("pk", "key"))
        for row in project.targets.iterator(500):
            blocks = vars(row).pop("blocks")
            self._known[keys.get(row.corpus_id, ""), row.own_name] = row
            self._worlds[row.name] = None if blocks is None else fingerprint(blocks)
            self._splits[row.pk] = row.split
            if row.demo_id:
                self._of_the_demo.add(row.name)

    def split_of(self, target: int | None) -> str:
        """As it was before this import."""
        return self._splits.get(target, "")

    def _free_name(self, name: str, corpus: Corpus) -> str:
        if corpus.key == MDC.key and name in self._of_the_demo:
            raise demo_refusal("target", name)
        return free_target_name(name, corpus, self._worlds)

    def rows(
        self, corpus: Corpus, name: str, blocks: list[Block] | None = None, split: str | None = None
    ) -> Yielding[Target]:
        """A row under a name that is taken holds what changes in that target."""
        old = self._known.get((corpus.key, name))
        row = Target(corpus=corpus, own_name=name, split=old.split if old else "")
        row.name = old.name if old else self._free_name(name, corpus)
        stored = self._worlds.setdefault(row.name, None)
        if blocks is not None and stored is None:
            row.blocks = sorted(blocks)
            self._worlds[row.name] = fingerprint(blocks)
            self._report.added["target"] += 1
        elif blocks is not None and stored != fingerprint(blocks):
            raise UserError(
                f"The target {name} was imported before with other blocks. "
                "Give this one a new name."
            )
        moved = split not in (None, row.split)
        row.split = row.split if split is None else split
        self._report.added["split assignment"] += int(moved)
        if not old or moved or row.blocks is not None:
            yield row
        known = self._known.setdefault((corpus.key, name), row)
        known.split = row.split
        return known
