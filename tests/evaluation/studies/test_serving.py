from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import pytest
from django.db import connection
from django.utils import timezone

from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import set_state
from annotator.assignments.slots import count_free, eligible_items, free_slot
from annotator.errors import ConflictError
from evaluation.studies.judging import Draft, save_draft
from evaluation.studies.models import Judgment, Shown
from evaluation.studies.participants import exclude, participant_of, reinstate
from evaluation.studies.records import load_record
from evaluation.studies.serving import is_locked
from tests.factories import client_for, make_member, make_project
from tests.study_factories import GOOD, judge, judge_all, make_study, take


def evaluators(project, number):
    return [make_member(project, "evaluator") for _ in range(number)]


def where(sheet):
    return sheet.assignment.item.game_id, sheet.assignment.item.moment


def let_claims_expire():
    Assignment.objects.filter(state="open").update(expires=timezone.now() - timedelta(seconds=1))


def test_games_are_interleaved_and_each_is_served_in_game_order(project):
    study = make_study(project, count=9, games=3)
    served = [where(sheet) for sheet in judge_all(study, *evaluators(project, 1))]
    assert len(served) == 9
    assert all(first[0] != second[0] for first, second in pairwise(served))
    for game in {game for game, _ in served}:
        moments = [moment for each, moment in served if each == game]
        assert moments == sorted(moments)


def test_the_count_of_what_is_left_leaves_out_what_was_had_and_what_it_gave_away(project):
    study, (ada,) = make_study(project, count=9, games=3), evaluators(project, 1)
    assert count_free(study.pk, ada.user_id) == 9
    last = study.items.order_by("moment").last()
    Assignment.objects.create(item=last, user=ada.user, state="skipped")
    left = 9 - study.items.filter(game=last.game).count()
    assert count_free(study.pk, ada.user_id) == eligible_items(study.pk, ada.user_id).count() == left < 8


def test_asking_again_gives_the_same_sheet_and_the_same_prefetch(project):
    study, (ada,) = make_study(project), evaluators(project, 1)
    first, ahead = take(study, ada), take(study, ada, on_screen=1)
    assert (take(study, ada), take(study, ada, on_screen=1)) == (first, ahead)
    assert take(study, ada).order == first.order
    assert where(first)[0] != where(ahead)[0]


def test_nothing_is_prefetched_from_the_game_on_screen(project):
    study, (ada,) = make_study(project, count=3, games=1), evaluators(project, 1)
    first = take(study, ada)
    assert take(study, ada, on_screen=1) == "done"
    judge(first, ada)
    assert take(study, ada, on_screen=1) == "done"  # looking back at it does not lock it either
    assert take(study, ada).number == 2


def test_a_scenario_locks_once_a_later_one_of_its_game_has_been_sent(project):
    study, (ada,) = make_study(project, count=2, games=1), evaluators(project, 1)
    first = judge(judge(take(study, ada), ada), ada)
    assert (first.revision, is_locked(first)) == (2, False)
    take(study, ada)
    with pytest.raises(ConflictError, match="later moment of its game"):
        judge(first, ada)


def test_nobody_gets_a_scenario_after_a_later_one_of_its_game_from_any_study(project):
    (ada,) = evaluators(project, 1)
    latest = where(judge_all(make_study(project, count=3, games=1), ada)[-1])[1]
    second = make_study(project, count=9, games=0, seed=2)
    moments = sorted(second.items.values_list("moment", flat=True))
    assert moments[0] < latest
    assert [where(sheet)[1] for sheet in judge_all(second, ada)] == [m for m in moments if m >= latest]


def test_a_game_in_someones_campaign_is_never_served_to_them(project):
    study, annotator = make_study(project, count=6, games=2), make_member(project, "annotator")
    held = take(study, annotator)
    game = where(held)[0]
    campaign = Pool.objects.create(project=project, kind="campaign", name="Links", overlap=1, seed=1, state="open")
    Assignment.objects.create(item=campaign.items.create(position=0, game_id=game), user=annotator.user, slot=0)
    served = judge_all(study, annotator)
    assert len(served) == 3
    assert game not in {where(sheet)[0] for sheet in served}
    assert Assignment.objects.get(pk=held.pk).slot is None


def test_each_candidate_takes_each_position_once_over_a_scenarios_evaluators(project):
    outputs = {"one": lambda turn: "first text", "two": lambda turn: "second text"}
    study = make_study(project, count=12, outputs=outputs)
    sheets = [judge_all(study, member) for member in evaluators(project, 3)]
    assert set(Counter(place for own in sheets for sheet in own for place in enumerate(sheet.order)).values()) == {1}
    texts = dict(Shown.objects.values_list("pk", "text"))
    for own in sheets:
        places = [[texts[pk] for pk in sheet.order].index("first text") for sheet in own]
        assert Counter(places) == {0: 4, 1: 4, 2: 4}


def test_someone_with_nothing_to_take_is_told_why(project):
    study, (ada, ben, cy) = make_study(project, count=1, evaluators=2), evaluators(project, 3)
    judge_all(study, ada)
    assert take(study, ada) == "done"
    held = take(study, ben)
    assert take(study, cy) == "waiting"
    judge(held, ben)
    assert take(study, cy) == "finished"
    for state in ("paused", "closed"):
        set_state(pool=study, state=Pool.State(state))
        assert take(study, cy) == state


def test_an_expired_claim_goes_to_someone_else_and_the_late_answer_is_refused(project):
    study, (ada, ben) = make_study(project, count=1, evaluators=1), evaluators(project, 2)
    late = take(study, ada)
    let_claims_expire()
    judge(take(study, ben), ben)
    with pytest.raises(ConflictError, match="no longer reserved for you, and other evaluators have taken it"):
        judge(late, ada)
    assert Judgment.objects.count() == 1


def test_an_expired_claim_comes_back_to_its_owner_while_there_is_room(project):
    study, (ada, ben) = make_study(project, count=2, evaluators=2), evaluators(project, 2)
    sheet = take(study, ada)
    let_claims_expire()
    take(study, ben)
    assert Assignment.objects.get(pk=sheet.pk).state == "expired"
    assert take(study, ada) == sheet
    assert len(judge_all(study, ada)) == 2


def test_a_skip_frees_the_scenario_for_others_and_does_not_come_back(project):
    study, (ada, ben) = make_study(project, count=1, evaluators=1), evaluators(project, 2)
    judge(take(study, ada), ada, skip="The view is unclear")
    assert take(study, ada) == "done"
    assert len(judge_all(study, ben)) == 1
    assert [(j.skipped, j.counted) for j in load_record(study).judgments] == [
        ("The view is unclear", False),
        ("", True),
    ]


def test_an_evaluator_stops_at_the_limit(project):
    study, (ada,) = make_study(project, limit=2), evaluators(project, 1)
    assert len(judge_all(study, ada)) == 2
    assert take(study, ada) == "done"


def test_exclusion_frees_scenarios_and_is_reversible_within_the_overlap(project):
    study, (ada, ben) = make_study(project, count=3, evaluators=1), evaluators(project, 2)
    judge_all(study, ada)
    participant = participant_of(study, ada.user)
    exclude(participant=participant, reason="Failed the controls")
    assert take(study, ada) == "excluded"
    assert not any(judgment.counted for judgment in load_record(study).judgments)
    judge(take(study, ben), ben)
    take(study, ben)

    assert reinstate(participant=participant) == 1

    counted = [judgment for judgment in load_record(study).judgments if judgment.counted]
    assert Counter(judgment.evaluator for judgment in counted) == {"E1": 2, "E2": 1}
    assert len({judgment.scenario for judgment in counted}) == 3


def test_many_evaluators_at_once_never_exceed_the_overlap(transactional_db):
    project = make_project("main")
    study = make_study(project, count=16, games=16, evaluators=3)
    clients = [client_for(member) for member in evaluators(project, 8) for _tab in range(2)]

    def work(client):
        try:
            for _ in range(100):
                sheet = client.post(f"/api/v1/projects/main/studies/{study.pk}/next/", {}, "application/json").json()[
                    "sheet"
                ]
                if sheet is None:
                    return
                body = {"key": str(id(client)), "revision": 0, "answers": [GOOD] * len(sheet["candidates"])}
                assert client.post(sheet["submit_url"], body, "application/json").status_code in (200, 409)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(clients)) as threads:
        list(threads.map(work, clients))

    pairs = list(Judgment.objects.values_list("sheet__assignment__item", "sheet__assignment__user"))
    assert len(set(pairs)) == len(pairs)
    assert list(Counter(item for item, _ in pairs).values()) == [3] * 16


def test_a_late_draft_takes_the_claim_again_or_is_told_the_true_cause(project):
    study, (ada, ben) = make_study(project, count=2, games=8, evaluators=1, limit=1), evaluators(project, 2)
    late = take(study, ada)
    draft = Draft(revision=0, answers=[{} for _ in late.order])
    free_slot(late.assignment, Assignment.State.EXPIRED)
    save_draft(participant=late.participant, number=1, draft=draft)
    assert Assignment.objects.get(pk=late.pk).state == Assignment.State.OPEN

    let_claims_expire()
    assert judge(take(study, ben), ben).assignment.item_id == late.assignment.item_id
    assert take(study, ada).number == 2
    with pytest.raises(ConflictError, match="other evaluators have taken it"):
        save_draft(participant=late.participant, number=1, draft=draft)


def test_the_home_page_offers_no_lapsed_scenario_that_has_been_given_away(project):
    study, (ada,) = make_study(project, count=2, games=1), evaluators(project, 1)
    lapsed = take(study, ada)
    free_slot(lapsed.assignment, Assignment.State.EXPIRED)
    assert "Start judging" in client_for(ada).get("/p/main/").text
    later = study.items.order_by("moment").last()
    Assignment.objects.create(item=later, user=ada.user, state="done", slot=0)
    assert take(study, ada) == "done"
    assert "Your part is done" in client_for(ada).get("/p/main/").text
