"""Scoring against gold follows the pass over a campaign's dialogues, which has an order of its own."""

import pytest
from msgspec.structs import replace

from annotator.errors import UserError
from annotator.sdrt.differences import Scored
from annotator.sdrt.graph import Graph, Link, Unit
from evaluation.stats.campaign_record import BundledDialogue, BundledRecord, BundledSubmission, Design, Scope
from evaluation.stats.campaign_submissions import Submissions
from evaluation.stats.gold_record import Attempt, BundledGold, GoldCase, Reference


def chain(word, links):
    """Each dialogue has a word of its own, so a graph that meets another's gold is not scored."""
    units = tuple(Unit(f"u{n}", n, "Architect", word) for n in range(6))
    return Graph(units, tuple(Link(f"u{n}", f"u{n + 1}", "Result", "drawn") for n in range(links)))


def case(word, pk, annotator, key=None):
    return GoldCase(word, [Attempt(pk, annotator, pk, "", key)], [Reference("imported", word, Scored(), [""])])


CASES = [case("red", 1, "P1", "practice"), case("blue", 2, "P2"), case("green", 3, "P1")]
HELD = {"practice": chain("red", 1), "red": chain("red", 5), "blue": chain("blue", 4), "green": chain("green", 3)}


def test_each_submission_meets_its_own_gold():
    dialogues = {number: BundledDialogue("", "", False, None) for number in (7, 8, 9)}
    submissions = [
        BundledSubmission(pk, dialogue, annotator, True, 0, 0, chain(word, 2))
        for pk, dialogue, annotator, word in ((2, 7, "P2", "blue"), (3, 8, "P1", "green"), (4, 9, "P1", "goldless"))
    ]
    design = Design("", 0, 3, 1, "blank", "", 0, 0)
    record = BundledRecord(design, False, {}, dialogues, submissions, {}, {}, BundledGold(CASES, [], HELD))
    marks = Submissions(record, Scope()).marks
    found = [
        (basis.annotator, each.cluster, each.scores[0].correct, each.scores[0].gold)
        for basis in marks
        for each in marks[basis]
    ]
    assert found == [("P1", "red", 1, 5), ("P1", "green", 2, 3), ("P2", "blue", 2, 4)]


def test_a_bundle_cannot_give_one_gold_graph_to_two_dialogues():
    blue, green = CASES[1:]
    both = replace(blue, attempts=blue.attempts + green.attempts, references=[])
    with pytest.raises(UserError, match="several dialogues"):
        BundledGold([both], [], HELD).check({2: 7, 3: 8})
