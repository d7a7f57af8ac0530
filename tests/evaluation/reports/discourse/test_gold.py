"""Each annotator against gold, in a campaign's report. The figures are worked out by hand."""

import pytest
from msgspec.structs import replace

from annotator.discourse.campaigns.reviewing import send_back, submit
from annotator.discourse.models import StoredGraph
from annotator.discourse.training.plans import Training
from annotator.sdrt.graph import Label
from evaluation.reports.discourse import computing
from tests.annotator.discourse.campaigns.labelling import ACTS, asked_of, label_all
from tests.annotator.discourse.campaigns.scenes import annotate, graphs_of, hand_over, make_campaign
from tests.annotator.discourse.training.school import GOLD, HALF, School, of_purpose, post
from tests.evaluation.reports.discourse.test_campaign_report import get, pick, tables
from tests.evaluation.reports.discourse.test_labels import recomputed


def test_training_checks_and_work_are_scored_apart(manager, tmp_path):
    school = School(manager, gold=3)
    anna, ben = school.team
    training = Training(round=1, pass_mark=75, mixed_in=1)
    campaign = make_campaign(manager, school.team, split="test", training=training, guidelines="Be brief.")
    annotate(anna, of_purpose(campaign, anna, "training")[0], *HALF)
    post(manager, "api-decide-training", campaign.pk, annotator="anna", decision="retry")
    annotate(anna, of_purpose(campaign, anna, "training")[1], *GOLD)
    before = computing.stamp(school.project, campaign.pk)
    post(manager, "api-decide-training", campaign.pk, annotator="ben", decision="admit")
    assert computing.stamp(school.project, campaign.pk) != before
    post(manager, "api-guidelines", campaign.pk, base=1, text="Be briefer.")
    annotate(anna, of_purpose(campaign, anna, "check")[0], GOLD[0])
    [hers], [his] = (of_purpose(campaign, member, "work") for member in school.team)
    annotate(anna, hers, *HALF)
    annotate(ben, his, *GOLD)
    hand_over(send_back, school.rita, hers, "Again")
    annotate(anna, hers, *GOLD)  # which flatters no figure
    school.approved(campaign.entries[0], *GOLD)

    found = tables(manager, campaign)
    own = "no: made from their own work"
    keys = ("annotator", "gold", "independent", "dialogues", "link_f1", "typed_f1")
    assert [pick(row, *keys) for row in found["gold-scores"]] == [
        ("anna", "training round", "yes", 2, 7 / 8, 6 / 8),
        ("anna", "unmarked checks", "yes", 1, 2 / 5, 2 / 5),
        ("anna", "approved in this campaign", own, 1, 3 / 4, 2 / 4),
        ("ben", "approved in this campaign", own, 1, 1, 1),
    ]

    def in_training(table, *keys):
        return [pick(row, *keys) for row in found[table] if row["gold"] == "training round"]

    counts = ("in_gold", "given", "right")
    assert in_training("gold-over-time", "graphs", "typed_f1") == [("1", 0.5), ("2", 1)]
    assert sorted(in_training("gold-by-type", "type", *counts)) == [
        ("Comment", 2, 2, 2),
        ("Contrast", 0, 1, 0),
        ("Elaboration", 2, 1, 1),
        ("Narration", 2, 2, 1),
        ("Result", 2, 2, 2),
    ]
    assert in_training("gold-by-distance", "distance", *counts) == [("1", 6, 6, 5), ("2", 0, 1, 0), ("3", 2, 1, 1)]
    assert [row["version"] for row in found["guidelines"]] == [1, 1, 2, 2, 2, 2]
    assert pick(found["agreement"][0], "dialogues", "typed_f1") == (1, 0.5)
    assert (
        "The pass mark was an F1 of 75%, and 1 annotator reached it, 1 of them at a later try. "
        "A manager let 1 annotator through without passing. Each annotator also had 1 gold dialogue"
    ) in get(manager, "campaign-export", campaign, "methods.txt").getvalue().decode()
    recomputed(manager, campaign, tmp_path)


@pytest.mark.parametrize(("start", "independent"), [("blank", "yes"), ("import", "no: they started from it")])
def test_work_is_scored_against_imported_labels(manager, start, independent):
    school = School(manager, work=0)
    imported = StoredGraph.objects.get(game=school.gold[0])
    labels = tuple(Label(unit.id, "builder_act", "Greeting", "imported") for unit in asked_of(imported)[:2])
    imported.graph = replace(imported.graph, labels=labels)
    imported.save()
    scheme = replace(ACTS, imported_labels=start == "import")
    campaign = make_campaign(manager, [school.anna], scheme=scheme)
    [hers] = graphs_of(campaign)
    label_all(school.anna, hers, "Greeting", "Others")
    hand_over(submit, school.anna, hers)

    found = tables(manager, campaign)
    assert [pick(row, "gold", "independent", "label_f1") for row in found["gold-scores"]] == [
        ("imported", independent, 0.5)
    ]
    assert [pick(row, "criterion", "label", "in_gold", "given", "right") for row in found["gold-by-label"]] == [
        ("Builder dialogue act", "Greeting", 2, 1, 1),
        ("Builder dialogue act", "Others", 0, 1, 0),
    ]
