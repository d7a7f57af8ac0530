import json

import numpy as np
import pytest
from django.core.management import call_command
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import submit
from annotator.errors import UserError
from annotator.formats.builder_acts import read_acts
from annotator.rubrics.rubric import Condition, Criterion, Option
from annotator.rubrics.scheme import Scheme, builder_acts
from annotator.sdrt.graph import Graph, Label
from annotator.sdrt.segmentation import units_from_events
from annotator.world.game import Message
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.tagger.pieces import Pieces
from parser_worker.ml.tagger.tagger import Tagger
from parser_worker.registry import REGISTRY
from parser_worker.retraining.promotion import promote
from parser_worker.retraining.runs import TrainingPlan, outcome, retrain
from tests.annotator.discourse.campaigns.labelling import make_labelling
from tests.annotator.discourse.campaigns.scenes import graphs_of, hand_over, make_team, save
from tests.corpora import corpus_path, mdc_games
from tests.factories import client_for, make_chat_games, make_games
from tests.parser_worker.scenes import needs_training

MOOD = Criterion("mood", "Mood", "single", options=(Option("Asks"), Option("Tells"), Option("Unused")))
TOPICS = Criterion(
    "topics", "Topics", "multiple", options=(Option("Place"), Option("Time")), when=Condition("mood", "Tells")
)


def test_the_shipped_weights_pass_their_floor_on_games_that_they_never_saw():
    acts = read_acts(corpus_path("builder_utterance_labels.json").read_bytes(), "acts")
    model = REGISTRY["tagger"]
    right = []
    found = []
    for name, events, _ in mdc_games("test"):
        assert "{2}-{0}-{1}".format(*name.split("-")) not in model.card["games"]
        found += model.load().label(units_from_events(events))
        right += [act.label for act in acts[name]]
    is_right = [label.value == value for label, value in zip(found, right, strict=True)]
    assert np.mean(is_right) >= 0.89
    assert np.mean([label.confidence for label in found]) == pytest.approx(np.mean(is_right), abs=0.03)


def test_label_gives_the_builders_speech_an_act_and_keeps_the_rest(tmp_path):
    edus = [
        {"speaker": "Builder", "text": "hello there"},
        {"speaker": "Architect", "text": "stack two green ones", "labels": {"mood": "Tells"}},
        {"speaker": "Builder", "text": "place green 0 1 0, place green 0 2 0"},
        {"speaker": "Builder", "text": "does this look right?", "labels": {"builder_act": "Greeting"}},
        {"speaker": "Builder", "text": "🧱 " + "砖" * 3000},
    ]
    relations = [{"x": 1, "y": 2, "type": "Result"}]
    (tmp_path / "in.json").write_text(json.dumps([{"id": "a", "edus": edus, "relations": relations}]))
    call_command("label", tmp_path / "in.json", "-o", tmp_path / "out.json")
    [written] = json.loads((tmp_path / "out.json").read_text())
    *labels, odd = [edu.get("labels") for edu in written["edus"]]
    assert labels == [{"builder_act": "Greeting"}, {"mood": "Tells"}, None, {"builder_act": "Verification Questions"}]
    assert odd["builder_act"] in builder_acts().labels
    assert written["relations"] == relations


def test_a_campaign_starts_from_its_suggestions(manager):
    make_games(manager.project, 1)
    [stored] = graphs_of(make_labelling(manager, make_team(manager.project, "ann"), tagger="tagger"))
    spoken = [unit.id for unit in stored.graph.units if unit.speaker == "Builder" and not unit.is_action]
    assert [label.unit for label in stored.graph.labels] == spoken
    assert {(label.origin, label.model) for label in stored.graph.labels} == {("suggested", "tagger")}


def answers(unit):
    if "?" in unit.text:
        return [("mood", "Asks")]
    return [("mood", "Tells"), ("topics", "Time" if "heures" in unit.text or "lundi" in unit.text else "Place")]


def labelled(units):
    return tuple(Label(unit.id, *answer, "drawn") for unit in units for answer in answers(unit))


@needs_training
def test_it_learns_a_projects_own_questions_from_a_campaign(manager):
    project = manager.project
    with pytest.raises(UserError, match="approve graphs with labels"):
        retrain(project=project, plan=TrainingPlan("tagger"))
    make_chat_games(project, 5)
    [ann] = make_team(project, "ann")
    scheme = Scheme(links=False, criteria=(MOOD, TOPICS))
    campaign = make_labelling(manager, [ann], scheme, rounds=0)
    for stored in graphs_of(campaign):
        save(ann, stored, replace(stored.graph, labels=labelled(stored.graph.units)))
        hand_over(submit, ann, stored)
    assert f"campaign:{campaign.pk}" in client_for(manager).get(url("train", project, "tagger")).text
    assert f"campaign:{campaign.pk}" not in client_for(manager).get(url("train", project, "bilstm")).text

    weights = retrain(project=project, plan=TrainingPlan("tagger", graphs=[f"campaign:{campaign.pk}"]))
    assert "Mood: 1.000 accuracy" in outcome(weights)
    promote(weights=weights)
    [new] = make_chat_games(project, 1)
    [stored] = graphs_of(make_labelling(manager, [ann], scheme, tagger="tagger", dialogues=[new.name]))
    assert {label.key for label in stored.graph.labels} == {label.key for label in labelled(stored.graph.units)}
    assert {label.model for label in stored.graph.labels} == {str(weights)}


def test_words_are_cut_into_the_longest_pieces():
    split = Pieces(["[CLS]", "[SEP]", "[UNK]", "block", "b", "##s", "##lock"])
    assert split(["blocks", "b", "zebra", ""]) == [0, 3, 5, 4, 2, 1]
    assert len(split(["b"] * 99)) == 32


@needs_training
def test_an_encoder_is_read_as_bert_reads_it_and_goes_into_the_weights(tmp_path):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    from parser_worker.ml.tagger.training.reader import pretrained

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "?", "here", "there", "red"]
    BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 8}
    torch.manual_seed(0)
    bert = BertModel(BertConfig(vocab_size=len(words), initializer_range=0.5, **sizes)).eval()
    bert.save_pretrained(tmp_path)
    reader, kept = pretrained(str(tmp_path), [["here", "?"]], 2)
    ours = reader.eval().read([Pieces(kept)(["here", "?"]), Pieces(kept)(["red"] * 5)])[0]
    assert torch.allclose(ours, reader.out(bert(torch.tensor([[2, 6, 5, 3]])).last_hidden_state.mean(1))[0], atol=1e-5)

    events = [Message("Builder", text) for text in ("here?", "red", "there?", "red there")]
    units = units_from_events(events)
    games = [TrainingGame(str(n), events, Graph(units, labels=labelled(units))) for n in range(2)]
    tagger = Tagger(REGISTRY["tagger"].train(Training(games, settings={"encoder": str(tmp_path)}, criteria=[MOOD])))
    assert tagger.settings.pieces == kept
    assert [label.value for label in tagger.label(units)] == ["Asks", "Tells", "Asks", "Tells"]
