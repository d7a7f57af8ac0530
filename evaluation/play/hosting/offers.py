"""What a new room can be made of: each corpus's targets, and the systems that know its world."""

from dataclasses import dataclass
from typing import Any

from annotator.accounts.models import Project
from annotator.corpus.choices import corpora_of
from annotator.corpus.models import Corpus
from annotator.predictors import MODELS
from annotator.wording import counted
from evaluation.play.models import Room
from evaluation.play.rooms import targets_of
from evaluation.play.systems.entrants import obstacle_to
from evaluation.protocol.rooms import ROLES, RoomDesign
from evaluation.studies.knowing import players_of

_SPLITS: dict[Any, str] = {
    "test": "test",
    "val": "val",
    "train": "train",
    "none": "in no split",
    "all": "all",
}


@dataclass(frozen=True)
class Offer:
    corpus: Corpus
    split: Any
    label: str
    systems: list[str]

    @property
    def key(self) -> str:
        return f"{self.corpus.pk}-{self.split}"


def _systems(project: Project, corpus: Corpus) -> list[str]:
    has_start = corpus.games.filter(start__0__isnull=False).exists()
    models = (MODELS.entries[name] for role in ROLES for name in players_of(role))
    return [
        model.name
        for model in models
        if not model.unavailable
        and not obstacle_to(model, corpus, has_start=has_start)
        and not MODELS.in_use(project.pk, model.name).problem
    ]


def _splits(corpus: Corpus) -> dict[str, tuple[str, int]]:
    """A corpus with one split is offered only as a whole."""
    sizes = {split: targets_of(corpus, RoomDesign(split=split)).count() for split in _SPLITS}
    parts = {split: size for split, size in sizes.items() if 0 < size < sizes["all"]}
    offered = parts | ({"all": sizes["all"]} if sizes["all"] else {})
    return {split: (_SPLITS[split] if parts else "", size) for split, size in offered.items()}


def offers_in(project: Project) -> list[Offer]:
    """The corpus that most systems know comes first. A room's own only has copies of targets."""
    collections = set(Room.objects.filter(project=project).values_list("collection", flat=True))
    found = []
    for corpus in corpora_of(project):
        if corpus.arena is None or corpus.pk in collections:
            continue
        systems = _systems(project, corpus)
        for split, (part, size) in _splits(corpus).items():
            label = f"{corpus}{part and ', '}{part} ({counted(size, 'target')})"
            found.append(Offer(corpus, "demo" if corpus.demo_id else split, label, systems))
    return sorted(found, key=lambda each: (bool(each.corpus.demo_id), -len(each.systems)))
