"""Parsers side by side on the same gold graphs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from annotator.errors import UserError
from annotator.sdrt.graph import Graph
from annotator.sdrt.matching import same_content
from annotator.wording import counted
from evaluation.reports.discourse.tables import Cell, GraphColumn, GraphTable, Undefined, defined, make_table
from evaluation.stats.parser_scores import Outcome, difference, micro_f1, mismatch, outcomes, reliability, score
from evaluation.stats.resampling import FEW_CLUSTERS, Statistic, bootstrap

Provenance = Literal["shipped", "retrained", "uploaded"]
Row = dict[str, Cell]
CONVENTIONS = ("ours", "llamipa")

_SEED = 1
_FAR = 10
_DISTANCES = ("Backwards", *map(str, range(1, _FAR + 1)), f"Over {_FAR}")
_NO_LINKS = "there are no such links"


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


class ParserReport(Struct):
    dialogues: list[str]  # the ids of those that were scored
    parsers: list[str]
    cutoff: int  # of Llamipa's convention
    warnings: list[str]
    tables: list[GraphTable]


def _f1_columns(key: str, label: str) -> list[GraphColumn]:
    return [GraphColumn(key, label, 3), GraphColumn(f"{key}_low", "from", 3), GraphColumn(f"{key}_high", "to", 3)]


_WHO = [GraphColumn("convention", "Convention", None), GraphColumn("parser", "Parser", None)]
_COUNTS = [GraphColumn("gold", "Gold links"), GraphColumn("predicted", "Predicted")]
_RATES = [GraphColumn("precision", "Precision", 3), GraphColumn("recall", "Recall", 3)]
_BOTH = [*_f1_columns("link_f1", "Link F1"), *_f1_columns("typed_f1", "Typed F1")]
_SCORES = [*_WHO, GraphColumn("weights", "Weights", None), GraphColumn("seen", "Trained on"), *_COUNTS, *_BOTH]


class _Scored:
    def __init__(self, gold: Sequence[GoldDialogue], entrants: Sequence[Entrant], cutoff: int) -> None:
        self.games, self.entrants = {each.game for each in gold}, entrants
        self.clusters = np.unique([each.cluster for each in gold], return_inverse=True)[1]
        ours = [outcomes((each.graph, entrant.graphs[each.game]) for each in gold) for entrant in entrants]
        self.found = dict(zip(CONVENTIONS, (ours, [each.as_llamipa(cutoff) for each in ours]), strict=True))

    def figure(self, key: str, figure: Statistic) -> Row:
        if figure.value is None:
            return {key: Undefined(_NO_LINKS)}
        interval = bootstrap(figure, self.clusters, _SEED)
        low, high = (defined(end, interval.reason) for end in (interval.low, interval.high))
        return {key: figure.value, f"{key}_low": low, f"{key}_high": high}

    def scores(self) -> Iterator[Row]:
        for convention, results in self.found.items():
            for entrant, found in zip(self.entrants, results, strict=True):
                counts, seen = score(found.typed), len(self.games.intersection(entrant.seen))
                row: Row = {"convention": convention, "parser": entrant.name, "weights": entrant.provenance}
                row |= {"seen": seen, "gold": counts.gold, "predicted": counts.predicted}
                yield row | self.figure("link_f1", found.link_f1) | self.figure("typed_f1", found.typed_f1)

    def differences(self) -> Iterator[Row]:
        for convention, (first, *others) in self.found.items():
            for entrant, found in zip(self.entrants[1:], others, strict=True):
                row: Row = {"convention": convention, "parser": entrant.name}
                row |= self.figure("link_f1", difference(found.link_f1, first.link_f1))
                yield row | self.figure("typed_f1", difference(found.typed_f1, first.typed_f1))

    def by_type(self, labels: Mapping[str, str]) -> Iterator[Row]:
        for convention, results in self.found.items():
            support = Counter(link.type for link in results[0].typed if link.gold)
            types = {link.type for found in results for link in found.typed}
            for name in sorted(types, key=lambda name: (-support[name], name)):
                for entrant, found in zip(self.entrants, results, strict=True):
                    links = [link for link in found.typed if link.type == name]
                    counts = score(links)
                    row: Row = {"convention": convention, "parser": entrant.name, "type": labels[name]}
                    row |= {"gold": counts.gold, "predicted": counts.predicted}
                    row |= {"precision": defined(counts.precision, "none was predicted")}
                    row |= {"recall": defined(counts.recall, "the gold has none")}
                    yield row | self.figure("typed_f1", micro_f1(links))

    def by_distance(self) -> Iterator[Row]:
        for convention, results in self.found.items():
            banded = [(_by_band(found.pairs), _by_band(found.typed)) for found in results]
            for band in (band for band in _DISTANCES if any(pairs[band] for pairs, _ in banded)):
                for entrant, found, (pairs, typed) in zip(self.entrants, results, banded, strict=True):
                    part, counts = found._replace(pairs=pairs[band], typed=typed[band]), score(typed[band])
                    row: Row = {"convention": convention, "parser": entrant.name, "distance": band}
                    row |= {"gold": counts.gold, "predicted": counts.predicted}
                    yield row | self.figure("link_f1", part.link_f1) | self.figure("typed_f1", part.typed_f1)

    def reliability(self) -> Iterator[Row]:
        for convention, results in self.found.items():
            for entrant, found in zip(self.entrants, results, strict=True):
                for each in reliability(found.typed):
                    yield {"convention": convention, "parser": entrant.name, **each._asdict()}


def _by_band(links: Sequence[Outcome]) -> defaultdict[str, list[Outcome]]:
    bands = defaultdict(list)
    for link in links:
        bands[_DISTANCES[max(0, min(link.distance, _FAR + 1))]].append(link)
    return bands


def _tables(scored: _Scored, labels: Mapping[str, str]) -> Iterator[GraphTable]:
    about = (
        "Link F1 is over directed pairs of units, and typed F1 over links with their types. “Trained on” counts the "
        "dialogues here that the parser saw, which for an uploaded one is what its owner ticked. The 95% intervals "
        "resample targets, or else dialogues, with overlapping ones together."
    )
    yield make_table("scores", "Scores", about, _SCORES, scored.scores())
    if len(scored.entrants) > 1:
        about = "Each parser’s F1 less the first’s, with a paired 95% interval. One that spans 0 settles nothing."
        title = f"Difference from {scored.entrants[0].name}"
        yield make_table("differences", title, about, [*_WHO, *_BOTH], scored.differences())
    columns = [*_WHO, GraphColumn("type", "Type", None), *_COUNTS, *_RATES, *_f1_columns("typed_f1", "F1")]
    about = "A link is right if its source, target and type are. The file also has precision, recall and intervals."
    yield make_table("by-type", "By type", about, columns, scored.by_type(labels))
    columns = [*_WHO, GraphColumn("distance", "Distance", None), *_COUNTS, *_BOTH]
    about = "How many units a link spans: in the gold graph, or in the parser’s if the gold does not link that pair."
    yield make_table("by-distance", "By distance", about, columns, scored.by_distance())
    columns = [*_WHO, GraphColumn("lowest", "Confidence from", 1), GraphColumn("highest", "to", 1)]
    columns += [GraphColumn("links", "Links"), GraphColumn("confidence", "Mean", 3), GraphColumn("right", "Right", 3)]
    about = "Predicted links by tenths of confidence, and the share of each that the gold has with the same type."
    yield make_table("reliability", "Reliability", about, columns, scored.reliability())


def _warnings(gold: Sequence[GoldDialogue], entrants: Sequence[Entrant]) -> Iterator[str]:
    for entrant in entrants:
        if seen := sum(each.game in entrant.seen for each in gold):
            yield f"{entrant.name} was trained on {seen:,} of these {len(gold):,} dialogues, so it scores too well."
        if differing := sum(not same_content(each.graph, entrant.graphs[each.game]) for each in gold):
            yield (
                f"{entrant.name}’s text or moves differ a little from the gold’s in "
                f"{counted(differing, 'dialogue')}. Units are matched on what both have."
            )
    suggested = Counter(link.model for each in gold for link in each.graph.links if link.model)
    for model, count in sorted(suggested.items()):
        yield f"{counted(count, 'gold link')} began as a suggestion of {model}, which favours that parser."
    if (clusters := len({each.cluster for each in gold})) < FEW_CLUSTERS:
        yield f"The intervals rest on only {counted(clusters, 'target')} or dialogue{'s' * (clusters != 1)}."


def _predicted(gold: Sequence[GoldDialogue], entrant: Entrant) -> set[int]:
    """The games for which it has a graph with the gold's text and moves."""
    graphs = entrant.graphs
    return {each.game for each in gold if each.game in graphs and not mismatch(each.graph, graphs[each.game])}


def _completed(entrant: Entrant, predicted: Collection[int], gold: Sequence[GoldDialogue]) -> Entrant:
    """With no links where it has no prediction."""
    graphs = {d.game: entrant.graphs[d.game] if d.game in predicted else Graph(d.graph.units) for d in gold}
    return entrant._replace(graphs=graphs)


def parser_report(
    gold: Sequence[GoldDialogue], entrants: Sequence[Entrant], *, labels: Mapping[str, str], cutoff: int
) -> ParserReport:
    """All are scored on every gold dialogue. Where one has no prediction it misses every link, as in `score_graphs`."""
    warnings = []
    predicted = [_predicted(gold, entrant) for entrant in entrants]
    for entrant, games in zip(entrants, predicted, strict=True):
        lacks = f"{entrant.name} has no prediction with the gold’s text and moves"
        if not games:
            raise UserError(f"{lacks} for any of these {len(gold):,} dialogues. Choose other graphs or parsers.")
        if lost := len(gold) - len(games):
            warnings.append(f"{lacks} for {counted(lost, 'dialogue')} of {len(gold):,}. Those links count as missed.")
    entrants = [_completed(entrant, games, gold) for entrant, games in zip(entrants, predicted, strict=True)]
    scores, *others = _tables(_Scored(gold, entrants, cutoff), labels)
    unseen = [each for each in gold if not any(each.game in entrant.seen for entrant in entrants)]
    shared = [each for each in gold if all(each.game in games for games in predicted)]
    parts = (
        ("unseen", unseen, "no parser saw", "These leave out the dialogues on which a parser scores too well."),
        (
            "predicted",
            shared,
            "every parser predicted",
            "These leave out the dialogues for which a prediction is missing.",
        ),
    )
    tables = [scores]
    for name, part, which, about in parts:
        if 0 < len(part) < len(gold):
            title = f"On the {counted(len(part), 'dialogue')} that {which}"
            tables.append(make_table(name, title, about, _SCORES, _Scored(part, entrants, cutoff).scores()))
    warnings += _warnings(gold, entrants)
    names = [each.name for each in entrants]
    return ParserReport([each.id for each in gold], names, cutoff, warnings, [*tables, *others])
