"""Scoring and parsing files as other people's scripts write them."""

import json
import unicodedata

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotator.discourse.models import Prediction
from annotator.formats.dialogue_json import read_dialogues
from annotator.formats.keywords import read_keywords
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.gaps import find_gaps
from annotator.sdrt.graph import Graph, Span, Unit
from annotator.sdrt.relations import canonical_relation, default_relations
from annotator.world.game import Message, moments
from parser_worker.registry import load_segmenter
from tests.annotator.formats.samples import INPUTS
from tests.corpus_files import dialogue
from tests.factories import client_for
from tests.parser_worker.scenes import import_dialogues


def entry(name):
    return json.loads((INPUTS / name).read_bytes())[0]


GOLD = entry("gold.json")
GUESSED = entry("2-other-key/only.json")["pred_relations"]
UNITS = {"id": GOLD["id"], "edus": GOLD["edus"]}
NFC, NFD = (entry(f"13-decomposed-accents/{form}.json") for form in ("nfc", "nfd"))


@pytest.fixture
def score(tmp_path, capsys):
    def run(predicted, gold=(GOLD,), options=()):
        (tmp_path / "g.json").write_text(json.dumps(gold))
        (tmp_path / "p.json").write_text(json.dumps(predicted))
        call_command("score_graphs", tmp_path / "g.json", tmp_path / "p.json", "--json", *options)
        out, said = capsys.readouterr()
        return json.loads(out), said

    return run


def f1(scores):
    return scores["link"]["f1"], scores["typed"]["f1"]


@pytest.mark.parametrize(
    ("predicted", "key"),
    [
        (entry("2-other-key/both.json"), "pred_relations"),
        (entry("2-other-key/only.json"), "pred_relations"),
        *(
            (GOLD | {key: GUESSED}, key)
            for key in ("predictedRelations", "relations_pred", "preds", "bert_predictions")
        ),
        (UNITS | {"gold_relations": GOLD["relations"], "bertline": GUESSED}, "bertline"),
        (UNITS | {"gold_relations": GOLD["relations"], "relations": GUESSED}, "relations"),
        (GOLD | {"llamipa": " ".join("{type}({x},{y})".format(**link) for link in GUESSED)}, "llamipa"),
        (GOLD | {"pred_edges_typed": [[x["x"], x["y"], x["type"]] for x in GUESSED]}, "pred_edges_typed"),
        (GOLD | {"inferred_relations": [[x["type"], x["x"], x["y"]] for x in GUESSED]}, "inferred_relations"),
        (GOLD | {"generated": ["{type}({x},{y})".format(**link) for link in GUESSED]}, "generated"),
        (GOLD | {"prediction": {"relations": GUESSED}}, "prediction"),
        (
            UNITS | {"relations": [], "arcs": [{"head": x["x"], "dep": x["y"], "rel": x["type"]} for x in GUESSED]},
            "arcs",
        ),
        (UNITS | {"links": [{"source": x["x"], "target": x["y"], "label": x["type"]} for x in GUESSED]}, "links"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_predictions_under_another_key_are_the_ones_that_are_scored(score, predicted, key):
    scores, said = score([predicted])
    assert f1(scores) == pytest.approx((0.4, 0.4))
    assert f"p.json: the links were read from “{key}”" in said


def test_one_file_can_be_both_sides_and_a_dialogue_with_no_predictions_does_not_get_the_gold(score):
    both = [entry("2-other-key/both.json"), GOLD | {"id": "game-2"}]
    scores, said = score(both, both)
    assert (scores["typed"]["correct"], scores["typed"]["predicted"], scores["typed"]["gold"]) == (2, 4, 12)
    assert "It is missing in 1 dialogue" in said
    assert score([GOLD | {"pred_relations": []}])[0]["typed"]["predicted"] == 0


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"pred_relations": "RES(0,1) and so on"}, "its “pred_relations” is a text that is not all links"),
        ({"prediction": "RES(0,1) ACK(1,"}, "its “prediction” is a text that is not all links"),
        ({"pred_1": GUESSED, "pred_2": GUESSED}, "links under “pred_1” and “pred_2”"),
    ],
)
def test_predictions_that_are_unclear_are_never_replaced_by_the_gold(score, more, message):
    with pytest.raises(CommandError, match=message):
        score([GOLD | more])


def test_three_numbers_are_a_link_only_where_the_key_says_so(score):
    numbers = [[link["x"], link["y"], 3] for link in GOLD["relations"]]
    scores, said = score([GOLD | {"pred_relations": numbers}])
    assert (f1(scores), "Replace the numbers with the types’ names." in said) == ((1, 0), True)
    assert score([UNITS | {"cells": numbers}])[0]["link"]["predicted"] == 0


def test_predictions_that_cannot_be_read_are_pointed_out(score):
    assert "no links could be read from “pred_heads”" in score([GOLD | {"pred_heads": [-1, 0, 1]}])[1]
    assert (
        "p.json has no “relations”, and no links under “id”, “edus” and “heads”." in score([UNITS | {"heads": [0]}])[1]
    )


@pytest.mark.parametrize(("file", "expected"), [("g.json", 1), ("p.json", 2 / 3)])
def test_a_faulty_dialogue_is_listed_and_a_faulty_prediction_counts_as_missed(score, file, expected):
    sound = [GOLD, GOLD | {"id": "b"}]
    faulty = [GOLD, GOLD | {"id": "b", "relations": [{"x": 0, "y": 9, "type": "Result"}]}]
    sides = (sound, faulty) if file == "g.json" else (faulty, sound)
    fault = f"{file}, dialogue b, relation 0: there is no unit 9"
    scores, said = score(*sides)
    assert f1(scores) == pytest.approx((expected, expected))
    assert ([each["document"] for each in scores["refused"]], fault in said) == (["dialogue b"], True)
    with pytest.raises(CommandError, match=fault):
        score(*sides, ["--strict"])


def test_a_prediction_of_another_text_counts_as_missed_unless_none_fits(score):
    other = dialogue("b", [("A", "any wood at all"), ("B", "none to spare")], [(0, 1, "Result")])
    gold = [GOLD, GOLD | {"id": "b"}]
    scores, said = score([GOLD, other], gold)
    assert (scores["missing"], scores["typed"]["recall"]) == (["b"], 0.5)
    assert "p.json, dialogue b: The two sides are far from having the same text" in said
    for predicted, options in (([GOLD, other], ["--strict"]), ([other], [])):
        with pytest.raises(CommandError, match="Dialogue b: The two sides are far"):
            score(predicted, gold, options)


def test_a_speaker_is_one_person_however_the_accent_is_written():
    spoken = dialogue("d", [(unicodedata.normalize(form, "Zoë"), "hi") for form in ("NFC", "NFD")])
    [found] = read_dialogues(json.dumps([spoken]).encode(), "d.json")
    assert {unit.speaker for unit in found.graph.units} == {"Zoë"}


def test_llamipas_codes_are_types(score):
    scores, said = score([entry("4-type-codes/predicted.json")])
    assert f1(scores) == (1, 1)
    assert "“RES” as Result" in said
    assert "unknown" not in said
    codes = "RES ACK NARR ELAB CORR CONTIN QAP COM CONFQ CLARIFQ CONTR QELAB ALT EXPL COND SEQ BACK PAR"
    names = [relation.name for relation in default_relations()]
    assert [canonical_relation(code) for code in codes.split()] == [*names, "Background", "Parallel"]


def test_types_that_the_gold_lacks_are_named(score):
    kinds = [13, "13", 4.0, "Outcome", "Confirmation question", "qap"]
    links = [link | {"type": kind} for link, kind in zip(GOLD["relations"], kinds, strict=True)]
    scores, said = score([GOLD | {"relations": links}])
    assert f1(scores) == pytest.approx((1, 1 / 3))
    assert "g.json count as wrong, in 4 predicted links: “13”, “4” and “Outcome”. Replace the numbers" in said


def test_dialogues_with_no_ids_find_their_gold(score):
    other = dialogue("b", [("A", "any wood at all"), ("B", "none to spare")], [(0, 1, "Comment")])
    unnamed = [{key: each[key] for key in ("edus", "relations")} for each in (other, GOLD)]
    for gold in ([GOLD, other], unnamed[::-1]):
        scores, said = score(unnamed, gold)
        assert (f1(scores), "2 predictions found the gold by text." in said) == ((1, 1), True)
    scores, _ = score(unnamed[:1], [GOLD, other])
    assert (scores["missing"], scores["typed"]["correct"]) == (["game-1"], 1)


def test_a_dialogue_that_has_an_id_keeps_it_among_some_that_have_none(score):
    twins = [GOLD | {"id": "twin", "relations": GUESSED}, GOLD]
    scores, said = score([GOLD, {"edus": GOLD["edus"], "relations": GUESSED}], twins)
    assert (f1(scores), "1 prediction found the gold by text." in said) == ((1, 1), True)


def test_llamipas_convention_at_both_cut_offs(score):
    edus = [("A", f"unit {n}") for n in range(20)]
    gold = dialogue("d", edus, [(0, 1, "Result"), (0, 12, "Result"), (0, 19, "Result")])
    scores, _ = score([gold | {"relations": gold["relations"][:1]}], [gold], ["--llamipa"])
    found = [(each["cutoff"], each["link_f1"], each["typed_f1"]) for each in scores["llamipa"]]
    assert found == [(10, 1, 1), pytest.approx((15, 2 / 3, 2 / 3))]


def test_an_upload_takes_the_predictions_too_and_says_so(manager):
    import_dialogues(manager.project, "gold.json", read_dialogues((INPUTS / "gold.json").read_bytes(), "gold"))
    links = [*GUESSED, {"x": 2, "y": 3, "type": 7}]
    unnamed = {"edus": GOLD["edus"], "relations": GOLD["relations"], "pred_relations": links}
    file = SimpleUploadedFile("mine.jsonl", json.dumps(unnamed).encode())
    reply = client_for(manager).post("/api/v1/projects/main/predictions/", {"name": "rival", "files": file})
    assert [link.type for link in Prediction.objects.get().graph.links] == [str(link["type"]) for link in links]
    said = " ".join(reply.json()["notes"])
    assert ("read from “pred_relations”" in said, "in 1 predicted link: “7”" in said) == (True, True)


def test_parse_lists_what_it_leaves_out_and_strict_writes_nothing(tmp_path, capsys):
    source, out = tmp_path / "in.json", tmp_path / "out.json"
    source.write_text(json.dumps([NFC | {"topic": "walls"}, {"id": "b", "edus": [{"text": "hm"}]}]))
    with pytest.raises(CommandError, match="dialogue b"):
        call_command("parse", source, "-o", out, "--strict")
    assert not out.exists()
    call_command("parse", source, "-o", out)
    said = capsys.readouterr().err
    assert ("the field “topic” of dialogues (1)" in said, "Refused 1 document" in said) == (True, True)
    assert [each["id"] for each in json.loads(out.read_bytes())] == ["game-1"]


def test_decomposed_accents_are_parsed_and_scored_as_composed_ones(tmp_path, score):
    parsed = []
    for form in ("nfc", "nfd"):
        call_command("parse", INPUTS / f"13-decomposed-accents/{form}.json", "-o", tmp_path / "out.json")
        parsed += json.loads((tmp_path / "out.json").read_bytes())
    assert NFC["edus"] != NFD["edus"] == parsed[1]["edus"]
    assert parsed[0]["relations"] == parsed[1]["relations"] != []
    for gold, predicted in (parsed, parsed[::-1]):
        scores, _ = score([predicted], [gold])
        assert (f1(scores), scores["differing"]) == ((1, 1), [])


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def test_the_segmenter_cuts_decomposed_text_at_the_same_words():
    text = "très élégant, voilà. now put a red one on the façade, and then a blue one on top"
    composed, apart = (load_segmenter().segment([Message("Architect", form)]) for form in (text, decomposed(text)))
    assert len(composed) > 1
    assert [unit.text for unit in apart] == [decomposed(unit.text) for unit in composed]


@pytest.mark.parametrize(("unit_form", "game_form", "end"), [(decomposed, str, 3), (str, decomposed, 5)])
def test_anchors_count_in_the_games_own_form(unit_form, game_form, end):
    events = [Message("A", game_form("été 한"))]
    units = tuple(Unit(f"u{n}", n, "A", unit_form(text)) for n, text in enumerate(["été", "한"]))
    anchored = anchor(Graph(units), events)
    spans = [(Span(0, 0, end),), (Span(0, end + 1, len(events[0].text)),)]
    assert ([unit.spans for unit in anchored.units], find_gaps(anchored, events)) == (spans, [])


def test_generators_and_keyword_lists_get_composed_text():
    [moment] = moments([Message("Builder", decomposed("a façade?")), Message("Architect", "yes")], {})
    assert moment.events[0].text == "a façade?"
    assert read_keywords(decomposed("café\n").encode(), "colors.txt") == ["café"]
