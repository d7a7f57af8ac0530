"""Parsers side by side on the same gold graphs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from annotator.errors import UserError
from annotator.sdrt.aligning import same_text
from annotator.sdrt.graph import Graph
from annotator.wording import counted
from evaluation.stats.parser_scores import (
    Outcome,
    Outcomes,
    difference,
    micro_f1,
    mismatch,
    outcomes,
    reliability,
    score,
)
from evaluation.stats.resampling import FEW_CLUSTERS, Statistic
from evaluation.stats.tables import (
    Cell,
    Cells,
    Column,
    Row,
    Table,
    columns_of,
    interval_cell,
    keyed_table,
    value_cell,
)

Provenance = Literal["shipped", "retrained", "uploaded"]
CONVENTIONS = ("ours", "llamipa")

_SEED = 1
_FAR = 10
_DISTANCES = ("Backwards", *map(str, range(1, _FAR + 1)), f"Over {_FAR}")
_NO_LINKS = "there are no such links"
_SCORES = (
    "Link F1 is over directed pairs of units, and typed F1 over links with their types. “Trained "
    "on” counts the dialogues here that the parser saw, which for an uploaded one is what its "
    "owner ticked. The 95% intervals resample targets, or else dialogues, with overlapping ones "
    "together."
)
_PARTS = {
    "unseen": ("no parser saw", "on which a parser scores too well"),
    "predicted": ("every parser predicted", "for which a prediction is missing"),
}


class GoldDialogue(NamedTuple):
    game: int
    id: str
    cluster: str  # what the intervals resample
    graph: Graph


class Entrant(NamedTuple):
    name: str
    provenance: Provenance
    graphs: Mapping[int, Graph]  # by game
    seen: Collection[int]  # the games that it was trained on
    caution: str = ""  # that it was not trained on their corpus


class ParserScore(Struct, frozen=True):
    """On all the gold dialogues, under our convention."""

    parser: str
    seen: int  # how many of them it was trained on
    link_f1: Cell
    typed_f1: Cell


class ParserResults(Struct, frozen=True):
    dialogues: list[str]  # the ids of those that were scored
    cutoff: int  # of Llamipa's convention
    warnings: list[str]
    scores: list[ParserScore]
    tables: list[Table]  # a row's first label is its convention

    @property
    def second_is_worse(self) -> bool:
        """In typed F1, where two parsers were compared."""
        typed = [each.typed_f1.value or 0 for each in self.scores]
        return len(typed) == 2 and typed[1] < typed[0]


_WHO = {"convention": "Convention", "parser": "Parser"}
_COUNTS = columns_of("count", gold="Gold links", predicted="Predicted")
_LINK_F1 = Column("Link F1", "coefficient", key="link_f1", bounds="link_f1")
_TYPED_F1 = Column("Typed F1", "coefficient", key="typed_f1", bounds="typed_f1")


def _counts(links: Sequence[Outcome]) -> Cells:
    counts = score(links)
    return [Cell(counts.gold), Cell(counts.predicted)]


def _by_band(links: Sequence[Outcome]) -> defaultdict[str, list[Outcome]]:
    bands = defaultdict(list)
    for link in links:
        bands[_DISTANCES[max(0, min(link.distance, _FAR + 1))]].append(link)
    return bands


class _Scored:
    def __init__(
        self, gold: Sequence[GoldDialogue], entrants: Sequence[Entrant], cutoff: int
    ) -> None:
        self.games = {each.game for each in gold}
        self.entrants = entrants
        self.clusters = np.unique([each.cluster for each in gold], return_inverse=True)[1]
        ours = [outcomes((d.graph, each.graphs[d.game]) for d in gold) for each in entrants]
        self.found = {"ours": ours, "llamipa": [each.as_llamipa(cutoff) for each in ours]}

    def _each(self, convention: str) -> Iterator[tuple[Entrant, Outcomes]]:
        return zip(self.entrants, self.found[convention], strict=True)

    def _f1(self, figure: Statistic) -> Cell:
        return interval_cell(value_cell(figure.value, _NO_LINKS), figure, self.clusters, _SEED)

    def _score(self, entrant: Entrant, found: Outcomes) -> ParserScore:
        seen = len(self.games.intersection(entrant.seen))
        return ParserScore(entrant.name, seen, self._f1(found.link_f1), self._f1(found.typed_f1))

    def scores(self) -> list[ParserScore]:
        return [self._score(entrant, found) for entrant, found in self._each("ours")]

    def score_table(self, key: str, title: str, about: str) -> Table:
        rows = []
        for convention in CONVENTIONS:
            for entrant, found in self._each(convention):
                own = self._score(entrant, found)
                cells = [Cell(own.seen), *_counts(found.typed), own.link_f1, own.typed_f1]
                rows.append(Row([convention, entrant.name, entrant.provenance], cells))
        columns = [*columns_of("count", seen="Trained on"), *_COUNTS, _LINK_F1, _TYPED_F1]
        return keyed_table(key, title, about, _WHO | {"weights": "Weights"}, columns, rows)

    def differences(self) -> Table:
        title = f"Difference from {self.entrants[0].name}"
        about = (
            "Each parser’s F1 less the first’s, with a paired 95% interval. One that spans 0 "
            "settles nothing."
        )
        rows = []
        for convention in CONVENTIONS:
            (_, first), *others = self._each(convention)
            for entrant, found in others:
                link = self._f1(difference(found.link_f1, first.link_f1))
                typed = self._f1(difference(found.typed_f1, first.typed_f1))
                rows.append(Row([convention, entrant.name], [link, typed]))
        return keyed_table("differences", title, about, _WHO, [_LINK_F1, _TYPED_F1], rows)

    def _type_cells(self, links: Sequence[Outcome]) -> Cells:
        counts = score(links)
        precision = value_cell(counts.precision, "none was predicted")
        recall = value_cell(counts.recall, "the gold has none")
        return [*_counts(links), precision, recall, self._f1(micro_f1(links))]

    def by_type(self, labels: Mapping[str, str]) -> Table:
        about = "A link is right if its source, target and type are."
        rows = []
        for convention, results in self.found.items():
            support = Counter(link.type for link in results[0].typed if link.gold)
            types = {link.type for found in results for link in found.typed}
            for name in sorted(types, key=lambda name: (-support[name], name)):
                for entrant, found in self._each(convention):
                    cells = self._type_cells([link for link in found.typed if link.type == name])
                    rows.append(Row([convention, entrant.name, labels[name]], cells))
        rates = columns_of("coefficient", precision="Precision", recall="Recall")
        columns = [*_COUNTS, *rates, replace(_TYPED_F1, label="F1")]
        return keyed_table("by-type", "By type", about, _WHO | {"type": "Type"}, columns, rows)

    def by_distance(self) -> Table:
        about = (
            "How many units a link spans: in the gold graph, or in the parser’s if the gold does "
            "not link that pair."
        )
        rows = []
        for convention, results in self.found.items():
            banded = [(_by_band(found.pairs), _by_band(found.typed)) for found in results]
            for band in (band for band in _DISTANCES if any(pairs[band] for pairs, _ in banded)):
                both = zip(self._each(convention), banded, strict=True)
                for (entrant, found), (pairs, typed) in both:
                    part = found._replace(pairs=pairs[band], typed=typed[band])
                    cells = [*_counts(part.typed), self._f1(part.link_f1), self._f1(part.typed_f1)]
                    rows.append(Row([convention, entrant.name, band], cells))
        heads = _WHO | {"distance": "Distance"}
        columns = [*_COUNTS, _LINK_F1, _TYPED_F1]
        return keyed_table("by-distance", "By distance", about, heads, columns, rows)

    def reliability(self) -> Table:
        about = (
            "Predicted links by tenths of confidence, and the share of each that the gold has with "
            "the same type."
        )
        columns = [
            *columns_of("amount", lowest="Confidence from", highest="to"),
            *columns_of("count", links="Links"),
            *columns_of("coefficient", confidence="Mean", right="Right"),
        ]
        rows = [
            Row([convention, entrant.name], [Cell(getattr(each, c.key)) for c in columns])
            for convention in CONVENTIONS
            for entrant, found in self._each(convention)
            for each in reliability(found.typed)
        ]
        return keyed_table("reliability", "Reliability", about, _WHO, columns, rows)


def _warnings(gold: Sequence[GoldDialogue], entrants: Sequence[Entrant]) -> Iterator[str]:
    for entrant in entrants:
        if seen := sum(each.game in entrant.seen for each in gold):
            yield (
                f"{entrant.name} was trained on {seen:,} of these {len(gold):,} dialogues, "
                "so it scores too well."
            )
        if entrant.caution:
            yield entrant.caution
        differing = sum(not same_text(each.graph, entrant.graphs[each.game]) for each in gold)
        if differing:
            yield (
                f"{entrant.name}’s text or moves differ a little from the gold’s in "
                f"{counted(differing, 'dialogue')}. Units are matched on what both have."
            )
    suggested = Counter(link.model for each in gold for link in each.graph.links if link.model)
    for model, count in sorted(suggested.items()):
        links = counted(count, "gold link")
        yield f"{links} began as a suggestion of {model}, which favours that parser."
    if (clusters := len({each.cluster for each in gold})) < FEW_CLUSTERS:
        dialogues = "dialogue" if clusters == 1 else "dialogues"
        yield f"The intervals rest on only {counted(clusters, 'target')} or {dialogues}."


def _predicted(gold: Sequence[GoldDialogue], entrant: Entrant) -> set[int]:
    """The games for which it has a graph with the gold's text and moves."""
    present = (each for each in gold if each.game in entrant.graphs)
    return {each.game for each in present if not mismatch(each.graph, entrant.graphs[each.game])}


def _completed(
    entrant: Entrant, predicted: Collection[int], gold: Sequence[GoldDialogue]
) -> Entrant:
    """With no links where it has no prediction."""
    graphs = {
        each.game: entrant.graphs[each.game] if each.game in predicted else Graph(each.graph.units)
        for each in gold
    }
    return entrant._replace(graphs=graphs)


def parser_report(
    gold: Sequence[GoldDialogue],
    entrants: Sequence[Entrant],
    *,
    labels: Mapping[str, str],
    cutoff: int,
) -> ParserResults:
    """Where a parser has no prediction it misses every link, as in `score_graphs`."""
    warnings = []
    predicted = [_predicted(gold, entrant) for entrant in entrants]
    for entrant, games in zip(entrants, predicted, strict=True):
        lacks = f"{entrant.name} has no prediction with the gold’s text and moves"
        if not games:
            advice = "Choose other graphs or parsers."
            raise UserError(f"{lacks} for any of these {len(gold):,} dialogues. {advice}")
        if lost := len(gold) - len(games):
            share = f"{counted(lost, 'dialogue')} of {len(gold):,}"
            warnings.append(f"{lacks} for {share}. Those links count as missed.")
    both = zip(entrants, predicted, strict=True)
    entrants = [_completed(entrant, games, gold) for entrant, games in both]
    scored = _Scored(gold, entrants, cutoff)
    tables = [scored.score_table("scores", "Scores", _SCORES)]
    parts = {
        "unseen": [d for d in gold if not any(d.game in entrant.seen for entrant in entrants)],
        "predicted": [d for d in gold if all(d.game in games for games in predicted)],
    }
    for key, part in parts.items():
        if 0 < len(part) < len(gold):
            which, left_out = _PARTS[key]
            title = f"On the {counted(len(part), 'dialogue')} that {which}"
            about = f"These leave out the dialogues {left_out}."
            tables.append(_Scored(part, entrants, cutoff).score_table(key, title, about))
    if len(entrants) > 1:
        tables.append(scored.differences())
    tables += [scored.by_type(labels), scored.by_distance(), scored.reliability()]
    warnings += _warnings(gold, entrants)
    return ParserResults([each.id for each in gold], cutoff, warnings, scored.scores(), tables)
