import msgspec
import pytest
from django.core.exceptions import PermissionDenied
from msgspec.structs import replace

from annotator.accounts.next_steps import next_steps
from annotator.discourse.campaigns.assigning import reassign
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.campaigns.reviewing import send_back, start_review, submit
from annotator.discourse.gold import gold_sets
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.parser_choices import find_parser
from annotator.discourse.standing import final_graphs, standing
from annotator.discourse.training import setup
from annotator.discourse.training.plans import Training
from annotator.errors import ConflictError, UserError
from annotator.sdrt.graph import Label
from tests.annotator.discourse.campaigns.labelling import ACTS, asked_of, label_all
from tests.annotator.discourse.campaigns.scenes import (
    annotate,
    draw,
    graphs_of,
    hand_over,
    links,
    make_campaign,
    make_team,
)
from tests.annotator.discourse.training.school import GOLD, HALF, School, get, of_purpose, post, refusal


def standing_of(member, campaign):
    found = get(member, "api-own-training", campaign.pk).json()["standing"]
    return found["state"], found["scores"]


def test_a_pass_mark_gates_the_work_and_a_manager_decides_what_follows(manager):
    school = School(manager, gold=2)
    anna, ben = school.team
    campaign = make_campaign(manager, school.team, split="test", training=Training(round=1, pass_mark=75))
    [first], [work] = (of_purpose(campaign, anna, purpose) for purpose in ("training", "work"))
    with pytest.raises(PermissionDenied, match="when you have finished the training round"):
        draw(anna, work, *GOLD)
    assert refusal(get(anna, "api-differences", first.pk)) == (409, "This graph has not been submitted.")
    assert work.game.dialogue_id not in get(anna, "campaign-work", campaign.pk).text

    # The gold was fixed when the campaign was made.
    StoredGraph.objects.filter(source="import", game=first.game).update(data=first.data)
    draw(anna, first, *HALF)
    reply = post(anna, "submit-graph", first.pk, key="k", revision=first.revision)
    assert reply.url.endswith(f"/graphs/{first.pk}/differences/")
    found = get(anna, "api-differences", first.pk).json()
    assert found["links"] == {"shared": 2, "missed": 2, "extra": 2, "f1": 0.5}
    said = [[(mark["name"], mark["source"]) for mark in found["units"][3][side]] for side in ("missed", "extra")]
    assert list(map(sorted, said)) == [[("Elaboration", 2), ("Narration", 0)], [("Contrast", 2), ("Narration", 1)]]
    assert standing_of(anna, campaign) == ("failed", [50])
    assert (
        "You scored 50% in the training round, and the pass mark is 75%" in get(anna, "campaign-work", campaign.pk).text
    )
    with pytest.raises(ConflictError, match="yet to reach the pass mark"):
        hand_over(submit, anna, work)
    assert "Decide" in [step.action for step in next_steps(manager)]

    def decide(name, decision):
        return post(manager, "api-decide-training", campaign.pk, annotator=name, decision=decision)

    assert refusal(decide("ben", "retry")) == (409, "ben has yet to finish this try.")
    assert decide("anna", "retry").json()["state"] == "training"
    second = of_purpose(campaign, anna, "training")[1]
    assert second.game != first.game
    annotate(anna, second, GOLD[0])
    assert standing_of(anna, campaign) == ("failed", [50, 40])

    # No unseen gold is left, so the same dialogue comes back, and its answers are hidden again.
    decide("anna", "retry")
    assert get(anna, "api-differences", second.pk).status_code == 409
    annotate(anna, second, *GOLD[:3], HALF[3])
    assert standing_of(anna, campaign) == ("passed", [50, 40, 75])
    annotate(anna, work, *GOLD)

    decide("ben", "admit")
    annotate(ben, of_purpose(campaign, ben, "work")[0], *GOLD)
    annotate(ben, of_purpose(campaign, ben, "training")[0])
    assert standing_of(ben, campaign) == ("admitted", [0])
    assert "Decide" not in [step.action for step in next_steps(manager)]
    assert "let through" in get(manager, "campaign-training", campaign.pk).text


def test_someone_who_is_handed_the_work_is_trained_and_checked_too(manager):
    school = School(manager, work=2, gold=2)
    [cleo] = make_team(school.project, "cleo")
    campaign = make_campaign(manager, school.team, split="test", overlap=1, training=Training(round=1, mixed_in=1))

    def held(member):
        graphs = (each for each in graphs_of(campaign, member) if each.assignment.slot is not None)
        return sorted(each.assignment.item.entry.purpose for each in graphs)

    assert reassign(campaign=campaign, source="anna", target="cleo") == 1
    assert (held(school.anna), held(cleo)) == (["training"], ["check", "training", "work"])
    with pytest.raises(PermissionDenied, match="training round"):
        draw(cleo, of_purpose(campaign, cleo, "work")[0], *GOLD)
    annotate(cleo, of_purpose(campaign, cleo, "training")[0])
    assert standing_of(cleo, campaign) == ("passed", [0])  # there is no pass mark
    # Cleo has the check already, and it is not left behind to stand out.
    assert reassign(campaign=campaign, source="ben", target="cleo") == 1
    assert (held(school.ben), held(cleo)) == (["training"], ["check", "training", "work", "work"])


def test_checks_look_like_work_and_count_nowhere(manager):
    school = School(manager, work=4, gold=2, names=("anna", "ben", "cleo", "dan"))
    anna = school.anna
    choices = {"split": "test", "overlap": 2, "rounds": 0, "training": Training(mixed_in=2)}
    campaign = make_campaign(manager, school.team, **choices)
    assert {entry.assignments.count() for entry in campaign.all_entries} == {2}  # or the ids would have gaps
    for member in school.team:
        assert {each.game for each in of_purpose(campaign, member, "check")} == set(school.gold)
    assert [entry.purpose for entry in campaign.all_entries] != sorted(entry.purpose for entry in campaign.all_entries)
    check, work = (of_purpose(campaign, anna, purpose)[0] for purpose in ("check", "work"))

    def seen(stored):
        page = get(anna, "graph", stored.pk).text
        [listed] = (
            row for row in get(anna, "api-campaign-work", campaign.pk).json()["results"] if row["graph"] == stored.pk
        )
        return (
            [page.count(word) for word in ("training", "gold", "check", "Differences", "<button", "<form")],
            listed | {"graph": 0, "dialogue": ""},
            refusal(get(anna, "api-differences", stored.pk)),
        )

    assert seen(check) == seen(work)
    for stored in (check, work):
        draw(anna, stored, *GOLD)
    landed = {post(anna, "submit-graph", each.pk, key="k", revision=1).url for each in (check, work)}
    assert len(landed) == 1
    assert seen(check) == seen(work)
    assert get(school.rita, "api-differences", check.pk).json()["links"]["f1"] == 1

    assert list(final_graphs(campaign)) == [work]
    assert not standing(StoredGraph.objects.filter(source="person", game__in=school.gold))
    assert gold_sets(school.project)[f"campaign:{campaign.pk}"].games == {work.game_id}
    assert len(get(manager, "api-campaign", campaign.pk).json()["dialogues"]) == 4
    with pytest.raises(ConflictError, match="not reviewed"):
        start_review(member=school.rita, item=check.assignment.item)
    with pytest.raises(ConflictError, match="not reviewed"):
        hand_over(send_back, school.rita, check, "Again")


def test_gold_is_never_what_annotators_start_from(manager):
    school = School(manager, work=1, gold=3)
    named = [game.name for game in school.gold]

    def make(training, **choices):
        return make_campaign(manager, [school.ben], **{"dialogues": named[:1], "training": training, **choices})

    for training, choices, message in (
        (Training(round=1), {"start": "import"}, "need 1 gold dialogue, and 0 could be found"),
        (Training(round=3), {}, "need 3 gold dialogues, and 2 could be found"),
        (Training(pass_mark=50), {}, "needs a training round"),
        (Training(round=1, dialogues=(school.work[0].name,)), {}, "has no gold graph"),
        (Training(round=1, dialogues=(named[0],)), {}, "none of its own"),
    ):
        with pytest.raises(UserError, match=message):
            make(training, **choices)
    assert not Campaign.objects.exists()

    earlier = make_campaign(manager, [school.anna], dialogues=named[1:2], name="First")
    annotate(school.anna, graphs_of(earlier)[0], *HALF)
    school.approved(earlier.entries[0], *HALF)
    campaign = make(Training(round=1, pass_mark=50), start="import")
    overview = get(manager, "api-training", campaign.pk).json()
    assert [(each["game"], each["origin"]) for each in overview["dialogues"]] == [
        (school.gold[1].pk, "approved in “First”")
    ]
    assert overview["start_score"] == 50
    assert "this pass mark tests nothing" in get(manager, "campaign-training", campaign.pk).text

    # A campaign over everything gives up some of its own dialogues.
    whole = make(Training(round=1), dialogues=[], split="all")
    assert (whole.entries.count(), whole.all_entries.count()) == (3, 4)


def test_the_job_counts_the_dialogues_as_the_campaigns_page_does(manager):
    school = School(manager)
    choices = {"split": "test", "start": "parser", "parser": "bilstm", "training": Training(round=1)}
    assert make_campaign(manager, school.team, **choices).job.message == "Opened with 1 dialogue."


def test_a_round_of_labels(manager):
    school = School(manager)
    imported = StoredGraph.objects.get(game=school.gold[0])
    asked = asked_of(imported)
    imported.graph = replace(
        imported.graph, labels=tuple(Label(unit.id, "builder_act", "Greeting", "imported") for unit in asked)
    )
    imported.save()
    campaign = make_campaign(manager, school.team, split="test", scheme=ACTS, training=Training(round=1, pass_mark=100))
    [stored] = of_purpose(campaign, school.anna, "training")
    assert stored.graph.labels == ()
    label_all(school.anna, stored, "Suggestions", "Greeting")
    hand_over(submit, school.anna, stored)
    found = get(school.anna, "api-differences", stored.pk).json()
    assert (found["links"], found["labels"]["shared"], found["labels"]["missed"]) == (None, len(asked) - 1, 1)
    [row] = (row for row in found["units"] if row["missed"])
    assert (row["own_unit"], row["extra"][0]["label"], row["missed"][0]["label"]) == (
        asked[0].id,
        "Suggestions",
        "Greeting",
    )
    assert standing_of(school.anna, campaign) == ("failed", [100 * (len(asked) - 1) // len(asked)])


def test_a_check_is_as_long_as_the_work_even_if_only_such_gold_is_known_to_the_parser(manager, monkeypatch):
    school = School(manager, work=1, gold=4)
    length = school.work[0].version.messages
    alike = {game.pk for game in school.gold if game.version.messages == length}
    monkeypatch.setattr(setup, "saw", lambda _, game: game.pk in alike)
    choices = {"split": "test", "start": "parser", "parser": "bilstm", "training": Training(mixed_in=1)}

    def check(**limits):
        plan = CampaignPlan("k", "Pilot", ["anna"], **choices, **limits)
        parser = find_parser(school.project, "bilstm")
        return setup.lay_out(school.project, plan, [school.work[0].pk], parser).golds[0].game_id

    assert check(shortest=length, longest=length) in alike
    assert check() not in alike


def test_the_manager_is_told_who_is_held_back_and_what_the_pass_mark_does_not_test(manager):
    school = School(manager)
    imported = StoredGraph.objects.get(game=school.gold[0])
    imported.graph = replace(
        imported.graph, labels=(Label(asked_of(imported)[0].id, "builder_act", "Others", "imported"),)
    )
    imported.save()
    scheme, training = replace(ACTS, links=True), Training(round=1, pass_mark=70)
    campaign = make_campaign(manager, school.team, split="test", scheme=scheme, training=training)
    assert "anna (in training); ben (in training)." in get(manager, "campaign", campaign.pk).text
    assert get(manager, "api-training", campaign.pk).json()["untested"] == []
    campaign.golds.update(start_data=msgspec.json.encode(replace(imported.graph, labels=())).decode())
    assert "does not test anyone’s links" in get(manager, "campaign-training", campaign.pk).text


def test_gold_with_hardly_anything_to_score_is_drawn_last(manager):
    school = School(manager, gold=3)
    rich = StoredGraph.objects.get(game=school.gold[1])
    rich.graph = replace(rich.graph, links=links(*GOLD, (3, 4, "Result")))
    rich.save()
    for seed in range(4):
        plan = CampaignPlan("k", "Pilot", ["anna"], split="test", seed=seed, training=Training(round=1))
        assert setup.lay_out(school.project, plan, [school.work[0].pk], None).golds[0].game_id == rich.game_id
