"""A whole simulated study, with every kind of criterion and missing judgments, against other implementations."""

from collections import Counter, defaultdict
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from benchmarks.simulation import SKILLS, simulated_record
from evaluation.stats.analysis import Inputs
from evaluation.stats.coded import Coded
from evaluation.stats.selection import Selection, select_items
from evaluation.stats.study_agreement import pooled_alphas
from tests.report_factories import ACTS, CORRECTNESS, EVERY_KIND, cells, report_of, values

RECORD = simulated_record(3, scenarios=60, targets=25, evaluators=5, rubric=EVERY_KIND, missing=0.15)
SYSTEM_OF = {item.id: next(iter(item.originals)) for item in RECORD.items}


@pytest.fixture(scope="module")
def report():
    return report_of(RECORD)


def answers_to(criterion, system=None):
    """By item, then by evaluator."""
    found = defaultdict(dict)
    for sheet in RECORD.judgments:
        for item, answers in zip(sheet.order, sheet.answers, strict=True):
            if criterion in answers and system in (None, SYSTEM_OF[item]):
                found[item][sheet.evaluator] = answers[criterion]
    return list(found.values())


def their_alpha(items, code, level="nominal"):
    table = [[code(item[e.name]) if e.name in item else np.nan for item in items] for e in RECORD.evaluators]
    return pytest.approx(krippendorff.alpha(np.array(table, dtype=float), level_of_measurement=level))


@pytest.mark.parametrize("system", [None, *SKILLS])
def test_alphas_pooled_and_by_system(report, system):
    def ours(label):
        return values(report, "agreement-by-system", label, system) if system else values(report, "agreement", label)

    for act in ACTS.labels:
        expected = their_alpha(answers_to("acts", system), lambda acts, act=act: act in acts)
        assert ours(f"Dialogue acts: {act}")["Alpha"] == expected
    for criterion in (each for each in EVERY_KIND.criteria if each.kind in ("single", "scale", "ranking")):
        items, codes = answers_to(criterion.name, system), criterion.labels or ["1", "2", "3"]
        nominal = {label: n for n, label in enumerate(codes)}
        ordinal = nominal | {"N/A": np.nan}
        assert ours(criterion.label)["Alpha"] == their_alpha(items, lambda v, c=nominal: c[str(v)])
        assert ours(criterion.label)["Ordinal alpha"] == their_alpha(items, lambda v, c=ordinal: c[str(v)], "ordinal")
        interval = their_alpha(items, int, "interval") if criterion.kind == "scale" else None
        assert ours(criterion.label).get("Interval alpha") == interval


@pytest.mark.parametrize("system", SKILLS)
def test_tables_3_and_4(report, system):
    for criterion in (ACTS, CORRECTNESS):
        items, won = answers_to(criterion.name, system), Counter()
        for item in items:
            votes = Counter(np.hstack(list(item.values())).tolist())
            won.update(label for label, count in votes.items() if count > len(item) / 2)
        found = values(report, f"majority-{criterion.name}", system)
        assert [found[label] for label in criterion.labels] == pytest.approx(
            [100 * won[label] / len(items) for label in criterion.labels]
        )


def test_evaluator_pairs_and_confusions(report):
    items, every = answers_to("correctness"), []
    for one, other in combinations([each.name for each in RECORD.evaluators], 2):
        pairs = [(item[one], item[other]) for item in items if one in item and other in item]
        ours = cells(report, "evaluator-pairs", one, other)["Correctness"]
        assert (ours.value, ours.n) == (pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True))), len(pairs))
        every += pairs
    theirs = confusion_matrix(*zip(*every, strict=True), labels=CORRECTNESS.labels)
    ours = [list(values(report, "confusion-correctness", label).values()) for label in CORRECTNESS.labels]
    assert ours == (theirs + theirs.T - np.diag(theirs.diagonal())).tolist()


def test_win_rates(report):
    wins = defaultdict(list)
    for sheet in RECORD.judgments:
        ranks = {SYSTEM_OF[item]: answers["best"] for item, answers in zip(sheet.order, sheet.answers, strict=True)}
        wins[sheet.scenario].append(ranks["human"] < ranks["planner"])
    expected = 100 * np.mean([np.mean(each) for each in wins.values()])
    assert values(report, "wins-best", "human", "planner")["Win rate"] == pytest.approx(expected)


def test_the_dashboards_alphas_are_the_reports(report):
    alphas = pooled_alphas(RECORD)
    assert len(alphas) == 12
    for label, figure in alphas:
        cell = cells(report, "agreement", label)["Alpha"]
        assert (cell.value, cell.n, cell.raw) == (figure.value, figure.n, figure.raw)


def test_every_number_selects_the_items_that_it_counts(report):
    coded, checked = Coded(Inputs(RECORD)), 0
    for table in report.tables:
        for row in table.rows[:4]:
            for column, cell in zip(table.columns, row.cells, strict=True):
                found = len(select_items(coded, Selection(**table.items | row.items | column.items)))
                if table.key.startswith("confusion"):
                    assert bool(found) == bool(cell.value)
                    assert found <= cell.value
                elif cell and cell.count is not None:
                    assert found == cell.count
                elif cell and column.unit == "coefficient":
                    assert found == cell.n
                elif column.label == "Items":
                    assert found == cell.value
                else:
                    continue
                checked += 1
    assert checked > 400


def test_the_most_disputed_items_come_first():
    disputes = [dispute for _, dispute in select_items(Coded(Inputs(RECORD)), Selection("correctness", answers=3))]
    spread = Counter(len(set(item.values())) for item in answers_to("correctness") if len(item) == 3)
    assert disputes == pytest.approx([1] * spread[3] + [2 / 3] * spread[2] + [0] * spread[1])
