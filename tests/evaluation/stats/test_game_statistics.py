"""A room's statistics, against independent implementations and values worked out by hand."""

from random import Random

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from annotator.world.alignment import align
from annotator.world.arena import MDC_ARENA
from annotator.world.game import Message, Pick, Place, replay
from benchmarks.room_intervals import simulated_room
from evaluation.stats.games.distance import marks_up_to
from evaluation.stats.games.record import Point, course_of
from evaluation.stats.games.report import build_room_report

SHARES = {"a": 0.9, "b": 0.5, "c": 0.3}


def tables_of(record):
    return {table.key: table for table in build_room_report(record).tables}


def test_a_course_counts_turns_and_the_distance_where_the_target_fits_best():
    target = {(0, 1, 0): "red", (1, 1, 0): "blue"}
    events = [
        Message("Architect", "red"),
        Message("Architect", "anywhere"),
        Place("green", (4, 1, 4), time=3),
        Message("Builder", "oops"),
        Pick("green", (4, 1, 4), time=5),
        Place("red", (4, 1, 4), time=6),
        Message("Architect", "blue"),
        Place("blue", (4, 1, 3), time=9),
    ]
    course = course_of(events, {}, target, MDC_ARENA)
    assert (course.turns, course.messages, course.moves, course.start, course.end) == (4, 4, 4, 2, 0)
    assert course.points == [Point(3, 2, 3), Point(5, 2, 2), Point(6, 2, 1), Point(9, 4, 0)]


def test_the_distance_after_each_move_is_that_of_aligning_afresh():
    rng, start = Random(1), {(0, 1, 0): "red"}
    cells = [(x, 1, z) for x in range(3) for z in range(3)]
    target = {cell: rng.choice(["red", "blue"]) for cell in cells[:6]}
    events = []
    for cell in rng.choices(cells, k=40):
        there = replay(events, start).get(cell)
        events.append(Pick(there, cell) if there else Place(rng.choice(["red", "blue"]), cell))
    afresh = [align(replay(events[:n], start), target).distance for n in range(41)]
    course = course_of(events, start, target, MDC_ARENA)
    assert [course.start, *(point.distance for point in course.points)] == afresh


@pytest.mark.parametrize(("longest", "power", "step", "last"), [(0, 0, 1, 1), (17, 0, 2, 18), (0.07, -2, 0.01, 0.07)])
def test_the_marks_reach_the_end_of_the_longest_game(longest, power, step, last):
    marks = marks_up_to(longest, power)
    assert (marks[0], marks[-1]) == (step, last)


def test_the_tests_agree_with_scipy_and_statsmodels_when_games_are_missing():
    record = simulated_room(3, SHARES, targets=11, repeats=2)
    record = replace(record, games=Random(0).sample(record.games, 50))
    rows = tables_of(record)["differences-time-all"].rows

    def means(system):
        own = [game for game in record.games if game.architect.player == system]
        return {game.target: np.mean([g.seconds for g in own if g.target == game.target]) for game in own}

    ps = []
    for row in rows:
        one, other = map(means, row.labels)
        gaps = [one[target] - other[target] for target in one.keys() & other.keys()]
        ps.append(stats.permutation_test([gaps], np.mean, permutation_type="samples", n_resamples=np.inf).pvalue)
        assert [row.cells[n].value for n in (2, 3, 5)] == pytest.approx([np.mean(gaps), ps[-1], len(gaps)])
    assert min(row.cells[5].value for row in rows) < 11
    assert [row.cells[4].value for row in rows] == pytest.approx(multipletests(ps, method="holm")[1])


def test_an_interval_agrees_with_scipys_bootstrap_of_whole_targets():
    record = simulated_room(4, {"a": 0.5}, targets=120, repeats=4)
    cell = tables_of(record)["lengths-all"].column("time-all")[0]
    by_target = np.reshape([game.seconds for game in record.games], (120, 4))
    whole, single = (
        stats.bootstrap([each], np.mean, method="percentile", random_state=0).confidence_interval
        for each in (by_target.mean(axis=1), by_target.ravel())
    )
    assert (cell.n, cell.clusters, cell.value) == (480, 120, pytest.approx(by_target.mean()))
    assert (cell.low, cell.high) == pytest.approx(whole, abs=0.06 * (whole.high - whole.low))
    assert cell.high - cell.low > 1.5 * (single.high - single.low)


def test_all_or_none_finished_has_the_exact_interval_of_its_targets():
    record = simulated_room(1, {"all": 1 - 1e-12, "none": 1e-12}, targets=39, repeats=2)
    report = build_room_report(record)
    for cell, successes in zip(report.tables[0].column("finished"), (39, 0), strict=True):
        assert (cell.low / 100, cell.high / 100) == pytest.approx(proportion_confint(successes, 39, method="beta"))
    assert report.tables[0].column("turns")[1].reason == "none finished"
    assert "“all” finished 78 of 78 games (100.0%, 95% interval 91.0 to 100.0)." in report.sentences[0]
    assert report.sentences[1] == "On the same targets, “all” finished more often than “none” (Holm's p < 0.05)."


def test_systems_that_share_no_target_are_not_compared():
    record = simulated_room(1, {"a": 0.5, "b": 0.5}, targets=8)
    games = [game for game in record.games if (game.architect.player == "a") == (game.target < "T4")]
    report = build_room_report(replace(record, games=games))
    (row,) = next(table for table in report.tables if table.key == "differences-finished").rows
    assert [(cell.value, cell.reason) for cell in row.cells] == [*[(None, "no target in common")] * 5, (0, None)]
    assert "none can be compared" in report.sentences[1]
    assert any("not all played the same targets" in note for note in report.notes)


def test_the_summary_says_when_a_finding_rests_on_an_exclusion():
    record = simulated_room(1, {"a": 1 - 1e-12, "b": 1e-12}, targets=6)
    report = build_room_report(replace(record, exclusions={"P1": "asleep"}))
    assert "cannot tell the systems apart by the share finished" in report.sentences[1]
    assert report.sentences[-1] == "With the excluded players, these tests' findings are different."
