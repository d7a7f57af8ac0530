"""A campaign's figures on labels, against independent implementations on seeded tables with missing answers."""

from collections import Counter
from itertools import combinations
from random import Random

import krippendorff
import numpy as np
import pytest
from msgspec.structs import replace
from nltk.metrics import masi_distance
from nltk.metrics.agreement import AnnotationTask
from scipy.stats import bootstrap
from sklearn.metrics import cohen_kappa_score, confusion_matrix, f1_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotator.rubrics.rubric import Condition, Criterion, Option
from annotator.rubrics.scheme import Focus, Scheme
from annotator.sdrt.graph import Graph, Label, Link, Unit
from evaluation.reports.files.campaign_prose import campaign_methods
from evaluation.stats.campaign_record import (
    BundledDialogue,
    BundledRecord,
    BundledSubmission,
    Design,
    Offer,
    Scope,
    Work,
)
from evaluation.stats.campaign_report import campaign_results
from evaluation.stats.campaign_submissions import Submissions
from evaluation.stats.resampling import tail


def criterion(name, kind, options, **more):
    return Criterion(name, name.title(), kind, options=tuple(map(Option, options)), **more)


ACT = criterion("act", "single", "ABCD")
TAGS = criterion("tags", "multiple", "XYZ")
SURE = criterion("sure", "scale", "2345")
CLEAR = Criterion("clear", "Clear", "single", "", (Option("N/A", outside_order=True), *map(Option, "LMH")), True)
MENTION = criterion("mention", "spans", ["Shape", "Place"])
PEOPLE = ("P1", "P2", "P3")
DIALOGUES, UNITS, TEXT = 24, 6, "the red arch there"


def units(*texts):
    return tuple(Unit(f"u{n}", n, "Builder", text) for n, text in enumerate(texts))


def report(criteria, graphs, scope=None, *, blank=(), offers=None, scheme=None, **design):
    """`graphs` are by dialogue and annotator. Every two dialogues share a target."""
    scheme = scheme or Scheme(links=False, criteria=tuple(criteria))
    people = sorted({name for _, name in graphs})
    planned = Design("Acts", 1, 1, len(people), "blank", "", 0, 1, scheme=scheme)
    dialogues = {
        n: BundledDialogue(f"d{n}", f"target {n // 2:02}", False, None, (offers or {}).get(n)) for n, _ in graphs
    }
    submissions = [
        BundledSubmission(pk, *key, not offers or key in blank, 1, 60.0, graph)
        for pk, (key, graph) in enumerate(graphs.items())
    ]
    work = dict.fromkeys(people, Work())
    record = BundledRecord(replace(planned, **design), False, {}, dialogues, submissions, work, {})
    return campaign_results(Submissions(record, scope or Scope()))


def row(results, key, *labels):
    [table] = (each for each in results.tables if each.key == key)
    [found] = (each for each in table.rows if each.labels == list(labels))
    return {column.key: cell for column, cell in zip(table.columns, found.cells, strict=True) if cell}


def values(results, key, *labels):
    return {name: cell.value for name, cell in row(results, key, *labels).items()}


def seeded_table(asked, seed):
    """A row for each unit, with each person's answer or None. One dialogue lacks a graph."""
    random = Random(seed)

    def answer():
        return frozenset(random.sample(asked.labels, random.randint(1, 3) if asked.kind == "multiple" else 1))

    table = []
    for unit in range(DIALOGUES * UNITS):
        usual = answer()
        given = [usual if random.random() < 0.6 else answer() for _ in PEOPLE]
        table.append([None if random.random() < 0.2 or (unit < UNITS and n == 1) else a for n, a in enumerate(given)])
    return table


def graphs_from(asked, table):
    graphs = {}
    for dialogue in range(DIALOGUES):
        for seat, name in enumerate(PEOPLE):
            own = [each[seat] or () for each in table[dialogue * UNITS :][:UNITS]]
            labels = [Label(f"u{n}", asked.name, value, "drawn") for n, chosen in enumerate(own) for value in chosen]
            graphs[dialogue, name] = Graph(units(*[TEXT] * UNITS), labels=tuple(labels))
    del graphs[0, "P2"]
    return graphs


def coded(table, code):
    return np.array([[np.nan if answer is None else code(answer) for answer in each] for each in table], dtype=float)


def expected_nominal(codes, possible):
    rated = [each[~np.isnan(each)] for each in codes if not np.isnan(each).all()]
    raw = np.mean([np.mean([a == b for a, b in combinations(each, 2)]) for each in rated if len(each) > 1])
    shares = [np.mean([np.mean(each == label) for each in rated]) for label in np.unique(np.concatenate(rated))]
    chance = sum(share * (1 - share) for share in shares) / (possible - 1)
    complete = codes[~np.isnan(codes).any(1)]
    return {
        "units": sum(len(each) > 1 for each in rated),
        "alpha": krippendorff.alpha(codes.T, level_of_measurement="nominal"),
        "fleiss": fleiss_kappa(aggregate_raters(complete)[0]),
        "ac1": (raw - chance) / (1 - chance),
        "raw": raw,
    }


def both_answered(codes, one, other):
    return codes[~np.isnan(codes[:, [one, other]]).any(1)][:, [one, other]].T


@pytest.mark.parametrize(("seed", "asked"), list(enumerate([ACT, TAGS, SURE, CLEAR])), ids=lambda each: str(each)[:24])
def test_every_coefficient_equals_an_independent_one(seed, asked):
    table = seeded_table(asked, seed)
    results = report([asked], graphs_from(asked, table))
    sets = sorted({answer for each in table for answer in each if answer}, key=sorted)
    codes = coded(table, sets.index)
    expected = expected_nominal(codes, 7 if asked is TAGS else 4)
    if asked is TAGS:
        data = [(seat, unit, a) for unit, each in enumerate(table) for seat, a in enumerate(each) if a]
        expected["masi_alpha"] = AnnotationTask(data, masi_distance).alpha()
    if asked in (SURE, CLEAR):
        points = coded(table, lambda a: np.nan if "N/A" in a else asked.labels.index(*a) + 2)
        expected["ordinal_alpha"] = krippendorff.alpha(points.T, level_of_measurement="ordinal")
    if asked is SURE:
        expected["interval_alpha"] = krippendorff.alpha(points.T, level_of_measurement="interval")
    once = int((np.isnan(codes).sum(1) == 2).sum())
    expected |= {"clusters": DIALOGUES // 2, "unmatched": 0, "answered_once": once}
    assert values(results, "label-agreement", asked.label) == pytest.approx(expected)

    pairs = {f"{PEOPLE[a]} and {PEOPLE[b]}": (a, b) for a, b in combinations(range(3), 2)}
    kappas = {pair: cohen_kappa_score(*both_answered(codes, *seats)) for pair, seats in pairs.items()}
    kappas["all pairs"] = np.mean(list(kappas.values()))
    assert {pair: values(results, "label-pairs", pair, asked.label)["kappa"] for pair in kappas} == pytest.approx(
        kappas
    )
    for label in asked.labels:
        binary = coded(table, lambda answer, label=label: label in answer)
        found = values(results, "label-by-label", asked.label, label)
        assert found.pop("uses") == np.nansum(binary[np.isnan(binary).sum(1) < 2])
        assert found == pytest.approx(expected_nominal(binary, 2))
        kappa = values(results, "label-pairs-by-label", "P1 and P3", asked.label, label)["kappa"]
        assert kappa == pytest.approx(cohen_kappa_score(*both_answered(binary, 0, 2)))
        use = {"uses": np.nansum(binary), "percent": 100 * np.nanmean(binary)}
        assert values(results, "label-use", asked.label, label) == pytest.approx(use)


def test_the_matrix_and_the_interval_equal_scikit_learns_and_scipys():
    table = seeded_table(ACT, 9)
    results = report([ACT], graphs_from(ACT, table))
    codes = coded(table, lambda answer: ACT.labels.index(*answer))
    matrix = confusion_matrix(*both_answered(codes, 0, 1))
    [confusion] = (each.part("P1 and P2").part("Act") for each in results.tables if each.key == "label-confusion")
    expected = {(a, b): matrix[i, j] for i, a in enumerate("ABCD") for j, b in enumerate("ABCD") if matrix[i, j]}
    assert {tuple(each.labels): each.cells[0].value for each in confusion.rows} == expected

    targets = codes.reshape(DIALOGUES // 2, -1, 3)

    def alpha(drawn):
        return krippendorff.alpha(np.concatenate(targets[drawn.astype(int)]).T, level_of_measurement="nominal")

    level = 1 - 2 * tail(len(targets))
    options = {"confidence_level": level, "n_resamples": 1500, "method": "percentile", "rng": 0, "vectorized": False}
    theirs = bootstrap([np.arange(len(targets))], alpha, **options).confidence_interval
    ours = row(results, "label-agreement", "Act")["alpha"]
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.015)
    assert not {"agreement", "by-type", "confusion", "prefilling"} & {each.key for each in results.tables}


def test_span_and_block_f1_equal_scikit_learns():
    random = Random(3)
    words = [(0, 3), (4, 7), (4, 12), (13, 18)]
    places = [(d, u, at) for d in range(6) for u in range(3) for at in words]
    marks = [{}, {}]
    for own in marks:
        for place in random.sample(places, 40):
            own[place] = random.choice(MENTION.labels), tuple((x, 1, 0) for x in range(3) if random.random() < 0.5)

    def graph(dialogue, own):
        made = [Label(f"u{u}", "mention", v, "drawn", at, b) for (d, u, at), (v, b) in own.items() if d == dialogue]
        return Graph(units(TEXT, TEXT, TEXT), labels=tuple(made))

    graphs = {(d, name): graph(d, own) for d in range(6) for name, own in zip(PEOPLE, marks, strict=False)}
    results = report([], graphs, scheme=Scheme(links=False, criteria=(MENTION,), pointing=("mention",)))

    def f1(things):
        sides = [{thing for place, given in own.items() for thing in things(place, *given)} for own in marks]
        either = sorted(sides[0] | sides[1])
        return f1_score(*([thing in side for thing in either] for side in sides))

    def letters(place):
        return [(*place[:2], at) for at in range(*place[2])]

    assert values(results, "span-agreement", "Mention") == pytest.approx(
        {
            "marked": 80,
            "characters": f1(lambda place, *_: letters(place)),
            "labelled_characters": f1(lambda place, label, _: [(at, label) for at in letters(place)]),
            "spans": f1(lambda place, *_: [place]),
            "labelled_spans": f1(lambda place, label, _: [(place, label)]),
            "unmatched": 0,
        }
    )
    of_place = f1(lambda place, label, _: [place] * (label == "Place"))
    assert values(results, "span-by-label", "Mention", "Place")["labelled_spans"] == pytest.approx(of_place)
    matched = {place: [own[place][1] for own in marks] for place in marks[0].keys() & marks[1].keys()}
    both = {place: blocks for place, blocks in matched.items() if all(blocks)}
    assert values(results, "span-blocks", "Mention") == pytest.approx(
        {
            "matched": len(matched),
            "one": sum(map(any, matched.values())) - len(both),
            "both": len(both),
            "same_blocks": np.mean([a == b for a, b in both.values()]),
            "block_f1": f1(lambda place, _, blocks: [(place, each) for each in blocks if place in both]),
        }
    )
    cells = Counter(tuple(own.get(at, ["(not marked)"])[0] for own in marks) for at in marks[0] | marks[1])
    assert {each: values(results, "label-confusion", "P1 and P2", "Mention", *each)["count"] for each in cells} == cells


def acts(texts, given, *more, origin="drawn"):
    labels = [Label(f"u{n}", "act", value, origin) for n, value in enumerate(given) if value != "-"]
    return Graph(units(*texts), labels=(*labels, *more))


def span(unit, words, label="Shape"):
    return Label(unit, "mention", label, "drawn", words)


def test_units_match_by_their_spans_and_the_rest_are_counted():
    asked = [ACT, replace(MENTION, when=Condition("act", "A"))]
    disputed = Label("u4", "act", "B", "disputed")
    hers = acts(
        ["ok so", "a  red arch", "yes", "no"], "AAAC", span("u0", (0, 2)), span("u1", (3, 6)), span("u2", (0, 3))
    )
    his = acts(["ok", "so", " a red arch", "yes", "no"], "ABAB-", span("u2", (3, 6)), disputed)
    results = report(asked, {(0, "P1"): hers, (0, "P2"): his})
    found = values(results, "label-agreement", "Act")
    assert [found[key] for key in ("units", "raw", "unmatched", "answered_once")] == [2, 0.5, 3, 1]
    assert values(results, "label-pairs", "P1 and P2", "Act")["unmatched"] == 3
    found = values(results, "span-agreement", "Mention")  # he was not asked to mark “yes”
    assert [found[key] for key in ("marked", "labelled_spans", "unmatched")] == [2, 1, 2]
    assert "leaves out 3 labelled units that could not be matched" in campaign_methods(results)


def test_starts_and_the_taggers_own_dialogues_are_kept_apart():
    texts = ["a", "b", "c", "d e"]
    offers = {n: Offer(acts(texts, "AABB", origin="suggested"), trained_on=n == 2) for n in range(3)}
    worked = [("u0", "A", "accepted"), ("u1", "A", "suggested"), ("u2", "C", "changed")]
    labels = tuple(Label(unit, "act", value, origin) for unit, value, origin in worked)
    in_bulk = tuple(replace(each, origin="accepted", bulk=True) for each in offers[0].graph.labels)
    graphs = {
        (0, "P1"): Graph(units("a", "b", "c", "d", "e"), labels=labels),
        (0, "P2"): Graph(units(*texts), labels=in_bulk),
        (1, "P1"): acts(texts, "ABCD"),
        (1, "P2"): acts(texts, "ABBA"),
        (2, "P1"): offers[2].graph,
        (2, "P2"): acts(texts, "AABD"),
    }
    given = {"blank": [(1, "P1"), (1, "P2"), (2, "P2")], "offers": offers, "tagger": "tagger 1"}
    results = report([ACT, TAGS], graphs, **given)
    [table] = (each for each in results.tables if each.key == "label-prefilling")
    figures = {tuple(each.labels[1:]): values(results, table.key, *each.labels) for each in table.rows}
    assert {key: (each.get("raw"), each.get("closeness"), each.get("minutes")) for key, each in figures.items()} == {
        ("new to the tagger", "pre-filled"): (pytest.approx(2 / 3), pytest.approx(6 / 7), 2),
        ("new to the tagger", "blank"): (0.5, 3 / 8, 2),
        ("trained on", "pre-filled"): (None, 1, 1),
        ("trained on", "blank"): (None, 0.75, 1),
        ("trained on", "one of each"): (0.75, None, None),
    }
    fates = {"suggested": 8, "accepted": 5, "bulk": 4, "left": 1, "changed": 1, "resegmented": 1, "added": 1}
    assert values(results, "label-suggestions", "Act", "new to the tagger", "(all labels)") == fates
    assert values(results, "label-suggestions", "Act", "trained on", "B")["left"] == 2
    assert values(results, "label-use", "Act", "D")["blank_percent"] == pytest.approx(100 * 2 / 12)
    assert "The tagger was trained on 1 of these dialogues." in results.notes
    assert "3 started with labels from the tagger “tagger 1”, and 3 without" in campaign_methods(results)
    for scope, raw in {Scope("blank"): 0.5, Scope("mixed"): 0.75, Scope("", False): 4 / 7}.items():
        assert values(report([ACT], graphs, scope, **given), "label-agreement", "Act")["raw"] == pytest.approx(raw)


def test_what_a_second_pass_locks_does_not_count():
    def graph(source):
        links = (Link("u0", "u1", "Result", "drawn"), Link(source, "u2", "Narration", "drawn"))
        return replace(acts("abc", "ABC"), links=links)

    graphs = {(0, "P1"): graph("u0"), (0, "P2"): graph("u1")}
    whole = Scheme(criteria=(ACT,))
    assert values(report([], graphs, scheme=whole), "agreement", "P1 and P2")["typed_f1"] == 0.5
    results = report([], graphs, scheme=replace(whole, focus=Focus(("Narration",))), start="campaign")
    assert values(results, "agreement", "P1 and P2")["typed_f1"] == 0
    assert not [each.key for each in results.tables if each.key.startswith("label")]
    assert results.notes[0].startswith("Annotators could change only Narration links")
    results = report([], graphs, scheme=replace(whole, focus=Focus(criteria=("act",))), start="campaign")
    assert "agreement" not in [each.key for each in results.tables]
    assert values(results, "annotators", "P1").keys() >= {"labels", "edits"}
    assert "links" not in values(results, "annotators", "P1")
