"""A campaign's tables on how often each label was used, and on what pre-filling did to labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from annotator.rubrics.rubric import Criterion
from evaluation.stats import agreement
from evaluation.stats.campaign_record import STARTS, Design, Scope, training_words
from evaluation.stats.campaign_submissions import Submissions
from evaluation.stats.campaign_work import TIME, time_cells
from evaluation.stats.label_answers import bits_of, options_of, titles_of
from evaluation.stats.label_counts import (
    OFFERED,
    Fate,
    Labelled,
    Team,
    couples_in,
    is_prefilled,
    teams_in,
)
from evaluation.stats.label_figures import (
    CRITERION,
    LABEL,
    Answers,
    clusters_of,
    ratio_cell,
    with_intervals,
)
from evaluation.stats.tables import Cell, Cells, Row, Table, columns_of, keyed_table

ALL_LABELS = "(all labels)"
_TRAINING = training_words("the tagger")
_APART = " Dialogues that the tagger was trained on are kept apart."


def _graphs(dialogues: Sequence[Labelled], start: str = "") -> list[Team]:
    """Each by itself."""
    graphs = (Team(each, (seat,)) for each in dialogues for seat in range(len(each.made)))
    return [each for each in graphs if start in ("", each.start)]


def _use_cells(graphs: Sequence[Team], criterion: Criterion, seed: int) -> list[tuple[Cell, Cell]]:
    """For each option, its count and its percentage."""
    uses: list[Counter[int]] = [Counter() for _ in graphs]
    sizes = [0] * len(graphs)
    for place, graph in enumerate(graphs):
        for (code,), count in graph.answers(criterion):
            bits = bits_of(code)
            sizes[place] += count * (len(bits) if criterion.kind == "spans" else bool(bits))
            for bit in bits:
                uses[place][bit] += count
    clusters = clusters_of(graphs)
    return [
        (
            Cell(sum(each[bit] for each in uses)),
            ratio_cell((100 * each[bit] for each in uses), sizes, clusters, seed, "no answers"),
        )
        for bit in range(len(options_of(criterion)))
    ]


def _use(dialogues: Sequence[Labelled], design: Design, prefilled: Sequence[Criterion]) -> Table:
    definition = (
        "Counted in every graph as it was first submitted. A percentage is of the criterion’s "
        "answers, or of its spans. Those of a multiple choice can add up to more than 100."
    )
    titles = titles_of(design.asks.asked)
    everyone = _graphs(dialogues)
    started = [_graphs(dialogues, start) for start in ("prefilled", "blank")]
    rows = []
    for criterion in design.asks.asked if dialogues else ():
        is_compared = criterion in prefilled and all(started)
        apart = [_use_cells(each, criterion, design.seed) for each in started if is_compared]
        for bit, (count, share) in enumerate(_use_cells(everyone, criterion, design.seed)):
            cells: Cells = [count, None, None, None]
            if criterion.kind != "text":
                cells[1] = share
                cells[2 : 2 + len(apart)] = [each[bit][1] for each in apart]
            rows.append(Row([titles[criterion.name], options_of(criterion)[bit]], cells))
    shown = {"percent": "%", "prefilled_percent": "%, pre-filled", "blank_percent": "%, blank"}
    columns = [*columns_of("count", uses="Uses"), *with_intervals("percent", **shown)]
    title = "How often each label was used"
    table = keyed_table("label-use", title, definition, CRITERION | LABEL, columns, rows)
    return table.without_empty_columns() if rows else table


def _likeness(couples: Sequence[Team], criterion: Criterion, seed: int, if_none: str) -> Cell:
    """The share of units that two answered alike, or F1 over whole spans with their labels."""
    alike = [0] * len(couples)
    sizes = [0] * len(couples)
    for place, couple in enumerate(couples):
        for (one, other), count in couple.answers(criterion):
            if criterion.kind == "spans" and min(one, other) >= 0:
                alike[place] += count * 2 * (one & other).bit_count()
                sizes[place] += count * (one.bit_count() + other.bit_count())
            elif min(one, other) > 0:
                alike[place] += count * (one == other)
                sizes[place] += count
    return ratio_cell(alike, sizes, clusters_of(couples), seed, if_none)


def _effect_cells(submissions: Submissions, criterion: Criterion, scope: Scope) -> Cells:
    seed = submissions.record.design.seed
    dialogues = [each for each in submissions.labelled if each.trained_on == scope.trained_on]
    own = _graphs(dialogues, scope.start)
    couples = couples_in(dialogues, scope)
    if not (own or couples):
        return []
    figures: Cells = [None, None, None]
    if criterion.kind == "spans":
        figures[2] = _likeness(couples, criterion, seed, "no spans to compare")
    else:
        answers = Answers.of(teams_in(dialogues, scope), criterion, seed)
        whole = answers.whole()
        figures[0] = answers.cell(agreement.nominal_alpha(whole))
        figures[1] = answers.cell(agreement.raw_agreement(whole))
    if not own:
        return [None, Cell(len(couples)), *figures, None, None, None]
    timed = [submissions.of(each.made[seat]) for each, (seat,) in own]
    against = [Team(each, (seat, OFFERED)) for each, (seat,) in own]
    closeness = _likeness(against, criterion, seed, "nothing to compare")
    return [Cell(len(own)), Cell(len(couples)), *figures, *time_cells(timed), closeness]


def _heads(design: Design) -> dict[str, str]:
    return CRITERION | ({"dialogues": "Dialogues"} if design.tagger else {})


def _place(design: Design, criterion: Criterion, trained_on: bool) -> list[str]:
    title = titles_of(design.asks.asked)[criterion.name]
    return [title, _TRAINING[trained_on]] if design.tagger else [title]


def _effect(submissions: Submissions, criteria: Sequence[Criterion]) -> Table:
    design = submissions.record.design
    origin = design.label_source
    definition = (
        "Agreement is among the graphs of a dialogue that started the same way, and alpha is "
        "nominal. Time is active editing time up to the first submission, for all that was asked, "
        f"and is divided by all the dialogue’s units. Closeness to {origin} is the share of units "
        "with the same answer, among those that both answered, or F1 over whole spans with their "
        "labels. Blank starts never saw those labels."
    ) + _APART * bool(design.tagger)
    columns = [
        *columns_of("count", graphs="Graphs", pairs="Pairs"),
        *with_intervals("coefficient", alpha="Alpha", raw="Raw agreement", span_f1="Span F1"),
        *TIME,
        *with_intervals("coefficient", closeness=f"Closeness to {origin}"),
    ]
    rows = [
        Row([*_place(design, criterion, trained_on), STARTS[start]], cells)
        for criterion, trained_on, start in product(criteria, _TRAINING, STARTS)
        if (cells := _effect_cells(submissions, criterion, Scope(start, trained_on)))
    ]
    heads = _heads(design) | {"start": "Start"}
    title = "Effect of pre-filling on labels"
    table = keyed_table("label-prefilling", title, definition, heads, columns, rows)
    return table.without_empty_columns()


def _fate_cells(fates: Counter[Fate]) -> Cells:
    accepted = fates["accepted"] + fates["bulk"]
    counts = (accepted, fates["bulk"], fates["left"], fates["changed"], fates["resegmented"])
    return list(map(Cell, (fates.total() - fates["added"], *counts, fates["added"])))


def _suggestions(
    dialogues: Sequence[Labelled], design: Design, criteria: Sequence[Criterion]
) -> Table:
    definition = (
        "What became of the labels that pre-filled graphs started with, by their first "
        "submission. Changed includes removed. In bulk is part of Accepted. Split or merged "
        "counts those whose unit is gone. Added counts the labels that were given in place of a "
        "suggestion, or where there was none."
    ) + _APART * bool(design.tagger)
    fates: dict[bool, Counter[tuple[str, int, Fate]]] = {each: Counter() for each in _TRAINING}
    for each in dialogues:
        fates[each.trained_on].update(each.fates)
    rows = []
    for criterion, trained_on in product(criteria, _TRAINING):
        options: list[Counter[Fate]] = [Counter() for _ in options_of(criterion)]
        for (name, number, fate), count in fates[trained_on].items():
            if name == criterion.name:
                options[number][fate] += count
        named = [(ALL_LABELS, sum(options, Counter[Fate]()))]
        named += zip(options_of(criterion), options, strict=True)
        place = _place(design, criterion, trained_on)
        rows += [Row([*place, label], _fate_cells(each)) for label, each in named if each]
    columns = [
        *columns_of("count", suggested="Suggested", accepted="Accepted", bulk="In bulk"),
        *columns_of("count", left="Left as they were", changed="Changed"),
        *columns_of("count", resegmented="Split or merged", added="Added"),
    ]
    title = "What became of suggested labels"
    heads = _heads(design) | LABEL
    return keyed_table("label-suggestions", title, definition, heads, columns, rows)


def label_use_tables(submissions: Submissions) -> Iterator[Table]:
    design = submissions.record.design
    dialogues = submissions.labelled
    if not design.asks.asked:
        return
    prefilled = [each for each in design.asks.asked if is_prefilled(dialogues, each)]
    yield _use(dialogues, design, prefilled)
    if compared := [each for each in prefilled if each.kind != "text"]:
        yield _effect(submissions, compared)
    if prefilled:
        yield _suggestions(dialogues, design, prefilled)
