"""Studies that show some of their systems at a time, or leave some scenarios to model judges."""

import random
from collections import Counter, defaultdict
from datetime import timedelta
from itertools import combinations

import pytest
from django.utils import timezone
from msgspec.structs import replace

from annotator.assignments.models import Assignment
from annotator.rubrics.rubric import Criterion, Rubric, default_rubric
from evaluation.protocol.parts import why_not_random
from evaluation.stats.analysis import Inputs
from evaluation.stats.study_report import build_report
from evaluation.studies import drafts, opening
from evaluation.studies.models import Sheet
from evaluation.studies.records import export_candidates, load_record, study_file
from tests.factories import client_for, make_member
from tests.study_factories import GOOD, judge, judge_all, make_study, take

PREFERENCE = Criterion("preference", "Preference", "ranking", ties=True)
PAIRS = Rubric((PREFERENCE,))
FIVE = {name: lambda turn, name=name: f"{name} says this" for name in ("ant", "bee", "cat", "doe", "eel")}
SIX = sorted([*FIVE, "human"])


def equal(shown):
    return {"preference": 1}


def screens(record):
    """Each counted sheet's evaluator, and its systems in the order shown."""
    systems = {item.id: sorted(item.originals) for item in record.items}
    counted = (each for each in record.judgments if each.counted)
    return [(each.evaluator, [name for item in each.order for name in systems[item]]) for each in counted]


def spread(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


def crowd_that_comes_and_goes(study, rng):
    """Up to four work at once. Each stays for 3 to 24 screens, skips some, and may leave one unanswered."""
    working = []
    while study.items.filter(full=False).exists():
        if len(working) < 4:
            working.append([make_member(study.project, "evaluator"), rng.randint(3, 24)])
        worker = rng.choice(working)
        sheet = take(study, worker[0])
        worker[1] -= 1
        if not isinstance(sheet, Sheet):
            working.remove(worker)
        elif not worker[1]:
            working.remove(worker)
            Assignment.objects.filter(pk=sheet.pk).update(expires=timezone.now() - timedelta(minutes=1))
            take(study, (working or [[make_member(study.project, "evaluator")]])[0][0])
        else:
            judge(sheet, worker[0], equal, **({"skip": "unclear"} if rng.random() < 0.05 else {}))
    for sheet in Sheet.objects.filter(assignment__state="open"):
        judge(sheet, study.project.members.get(user=sheet.participant.user), equal)


def test_pairs_and_sides_are_balanced_over_systems_and_over_a_crowd_that_comes_and_goes(project):
    study = make_study(project, count=60, games=60, outputs=FIVE, rubric=PAIRS, shown=2)
    crowd_that_comes_and_goes(study, random.Random(1))
    record = load_record(study)
    seen = screens(record)
    assert any(each.skipped for each in record.judgments)
    assert Assignment.objects.filter(state="expired").exists()
    assert Counter(tuple(sorted(pair)) for _, pair in seen) == dict.fromkeys(combinations(SIX, 2), 12)
    firsts = Counter(pair[0] for _, pair in seen)
    assert all(abs(firsts[system] - 30) <= 1 for system in SIX)

    people = defaultdict(list)
    for person, pair in seen:
        people[person].append(pair)
    systems, sides, pairs = [], [], []
    for own in people.values():
        systems.append(spread(Counter(system for pair in own for system in pair), SIX))
        pairs.append(spread(Counter(tuple(sorted(pair)) for pair in own), list(combinations(SIX, 2))))
        first, second = (Counter(pair[side] for pair in own) for side in (0, 1))
        sides.append(max(abs(first[system] - second[system]) for system in SIX))
    print(f"For each of {len(people)} people, the gap between systems {systems}, sides {sides}, pairs {pairs}")
    assert max(*systems, *sides, *pairs) <= 2


def test_a_pair_with_one_text_is_a_tie_that_nobody_is_asked_about(project):
    outputs = {"ant": lambda turn: "The same.", "bee": lambda turn: "the same"}
    study = make_study(project, count=12, games=12, evaluators=2, outputs=outputs, rubric=PAIRS, shown=2)

    def wins():
        report = build_report(Inputs(load_record(study)))
        [table] = [table for table in report.tables if table.key == "wins-preference"]
        return report, {tuple(row.labels): (row.cells[0].value, row.cells[0].n) for row in table.rows}

    assert wins()[1]["ant", "bee"] == (None, 0)  # ties count as fast as the judging goes, and no faster

    def human_first(shown):
        return {"preference": 1 if shown.candidates.filter(system="human") else 2}

    for _ in range(2):
        sheets = judge_all(study, member := make_member(project, "evaluator"), human_first)
        assert [len(sheet.order) for sheet in sheets] == [2] * 8
    assert take(study, member) == "finished"
    report, found = wins()
    assert found == {("human", "ant"): (100, 4), ("human", "bee"): (100, 4), ("ant", "bee"): (50, 4)}
    [ranks] = [table for table in report.tables if table.key == "mean-preference"]
    assert [row.cells[0].value for row in ranks.rows] == [1, 1.75, 1.75]
    assert not [note for note in report.notes if "Unfinished" in note]


def test_one_text_is_still_judged_if_the_rubric_asks_more_than_a_rank(project):
    outputs = {"ant": lambda turn: "the same", "bee": lambda turn: "the same"}
    study = make_study(project, count=6, games=6, evaluators=1, outputs=outputs, shown=2)
    sheets = judge_all(study, make_member(project, "evaluator"))
    assert sorted(len(sheet.order) for sheet in sheets) == [1, 1, 2, 2, 2, 2]


def test_a_control_takes_a_systems_place_and_no_output_is_lost(project):
    rubric = Rubric((*default_rubric().criteria, PREFERENCE))
    study = make_study(project, count=20, games=20, evaluators=1, outputs=FIVE, rubric=rubric, shown=3, controls=20)
    sheets = judge_all(study, make_member(project, "evaluator"), lambda shown: GOOD | equal(shown))
    assert [len(sheet.order) for sheet in sheets] == [3] * 20
    record = load_record(study)
    assert sum(item.is_control for item in record.items) >= 2
    [ranks] = [table for table in build_report(Inputs(record)).tables if table.key == "mean-preference"]
    assert {row.cells[0].value for row in ranks.rows} == {2}  # and not 1.5, as beside a control
    assert all(entry.outputs.keys() == FIVE.keys() for entry in study_file(study).scenarios)
    assert len(list(export_candidates(study))) == 20 * 6


def test_people_are_served_only_their_random_part_and_finish_the_study_with_it(manager):
    project = manager.project
    study = make_study(project, count=12, games=12, evaluators=1, for_people=5, controls=40, opened=False)
    assert opening.workload(study).judgments == 5
    opening.open_study(study=study)
    member = make_member(project, "evaluator")
    judged = {sheet.assignment.item_id for sheet in judge_all(study, member)}
    assert take(study, member) == "finished"
    record = load_record(study)
    assert judged == {each.id for each in record.scenarios if each.for_people}
    assert (len(judged), len(record.scenarios), why_not_random(record)) == (5, 12, "")
    assert {item.scenario for item in record.items if not item.is_control} == {s.id for s in record.scenarios}
    assert {item.scenario for item in record.items if item.is_control} <= judged
    assert not [note for note in build_report(Inputs(record)).notes if "Unfinished" in note]
    browser = client_for(manager)
    assert browser.get(f"/api/v1/projects/main/studies/{study.pk}/").json()["scenarios"] == 5
    board = browser.get(f"/p/main/studies/{study.pk}/").context["board"]
    assert (board.judged, board.wanted, board.stranded) == (5, 5, 0)

    chosen = [replace(each, for_people=place < 5) for place, each in enumerate(record.scenarios)]
    assert "not those that the study's seed draws" in why_not_random(replace(record, scenarios=chosen))


@pytest.mark.parametrize(
    ("design", "words"),
    [({"shown": 3}, "to show 3 systems, and it has 2"), ({"for_people": 7}, "judge 7 scenarios, and it has 6")],
)
def test_a_study_cannot_open_with_less_than_it_is_to_show(project, design, words):
    study = make_study(project, opened=False)
    drafts.change_design(study=study, **design)
    assert words in " ".join(opening.problems(study))
