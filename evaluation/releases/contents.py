"""Reading the approved graphs once, so that every file of a release has the same ones."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from annotator.corpus.models import Corpus
from annotator.discourse.models import Campaign
from annotator.discourse.reading import chunks
from annotator.discourse.standing import final_graphs
from annotator.errors import UserError
from annotator.formats.corpora import GameEntry, Profile, TargetEntry
from annotator.formats.spool import SpooledList
from annotator.formats.writing import unsigned
from annotator.library.exporting import game_entry, target_entry
from annotator.progress import Progress
from annotator.sdrt.graph import Graph

NO_SPLIT = "none"
# The demo's own corpus cannot be imported, and its games must not pass for people's.
_DEMO = {
    "key": "released demo",
    "name": "Demo (model-written)",
    "credit": "Blocktalk’s demo: model-written games, which no people played.",
}


class Released(Struct):
    corpus: str  # its key
    name: str  # as files of graphs name the dialogue
    split: str
    campaign: int
    game: GameEntry
    target: TargetEntry | None
    graph: Graph


@dataclass
class Contents:
    campaigns: list[Campaign]
    dialogues: SpooledList[Released] = field(default_factory=lambda: SpooledList(Released))
    corpora: dict[str, Profile] = field(default_factory=dict)  # by key
    sources: dict[str, Corpus] = field(default_factory=dict)  # their rows, by the same key
    taken: Counter[int] = field(default_factory=Counter)  # dialogues, by campaign
    # Dialogues, by the campaign whose graph gave way and the later one whose graph was taken.
    superseded: Counter[tuple[int, int]] = field(default_factory=Counter)

    @property
    def demo(self) -> bool:
        return self.campaigns[0].demo_id is not None

    def of_corpus(self, key: str) -> Iterator[Released]:
        return (each for each in self.dialogues if each.corpus == key)


def _choose(contents: Contents) -> dict[int, list[int]]:
    """By campaign, its graphs' ids. A dialogue's graph is that of the latest campaign with one."""
    chosen: dict[int, list[int]] = {}
    takers: dict[int, int] = {}
    for campaign in reversed(contents.campaigns):
        chosen[campaign.pk] = []
        graphs = final_graphs(campaign).order_by("game__name", "pk")
        for pk, game in graphs.values_list("pk", "game"):
            if game in takers:
                contents.superseded[campaign.pk, takers[game]] += 1
            else:
                takers[game] = campaign.pk
                chosen[campaign.pk].append(pk)
    return chosen


def _read(contents: Contents, campaign: Campaign, ids: list[int]) -> None:
    """A graph and its game's events come in one query, so its anchors are into those events."""
    graphs = final_graphs(campaign).filter(pk__in=ids).order_by("game__name")
    found = list(graphs.select_related("game__current", "game__target", "game__corpus"))
    if len(found) < len(ids):
        cause = f"A graph of “{campaign}” was returned while the release was being made."
        raise UserError(f"{cause} Try again.")
    for stored in found:
        game = stored.game
        profile = replace(game.corpus.profile, **_DEMO) if game.demo_id else game.corpus.profile
        contents.corpora.setdefault(profile.key, profile)
        contents.sources.setdefault(profile.key, game.corpus)
        contents.taken[campaign.pk] += 1
        released = Released(
            corpus=profile.key,
            name=game.dialogue_id,
            split=game.split or NO_SPLIT,
            campaign=campaign.pk,
            game=game_entry(game),
            target=target_entry(game.target) if game.target else None,
            graph=unsigned(stored.graph),
        )
        contents.dialogues.append(released)


def read_contents(campaigns: list[Campaign], progress: Progress) -> Contents:
    contents = Contents(campaigns)
    chosen = _choose(contents)
    total = sum(map(len, chosen.values()))
    for campaign in campaigns:
        for ids in chunks(chosen[campaign.pk]):
            progress("Reading the approved graphs", len(contents.dialogues), total)
            _read(contents, campaign, list(ids))
    return contents
