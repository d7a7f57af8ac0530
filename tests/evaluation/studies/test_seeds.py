"""A seed always gives the same study. The digests were taken before studies were written in batches."""

import hashlib
import json

import pytest

from annotator.corpus.games import add_version
from annotator.corpus.models import GameVersion
from annotator.demo_games import demo_games
from annotator.world.blocks import to_blocks
from evaluation.studies.opening import open_study
from evaluation.studies.records import load_record, study_file
from evaluation.studies.study_files import load_study
from tests.factories import make_corpus


def load(project, file):
    return load_study(project=project, data=json.dumps(file).encode(), name="study.json", by=None)


@pytest.mark.parametrize(
    ("sampling", "digest"),
    [
        ({"count": 3}, "56a460baaba30599"),
        ({"count": 90}, "5335513bd1316f80"),
        ({"count": 9, "before": "question"}, "18ee8bbdcd40294f"),
    ],
)
def test_a_seed_gives_the_same_scenarios_order_controls_and_texts(project, sampling, digest):
    corpus = make_corpus(project)
    for number, each in enumerate(demo_games()):
        target = project.targets.create(corpus=corpus, name=f"C{number}", split="test", blocks=to_blocks(each.target))
        for name in (f"B1-C{number}", f"B2-C{number}"):
            game = project.games.create(corpus=corpus, name=name, dialogue_id=name, target=target)
            add_version(game, each.events, GameVersion.Source.LOG)
    drawn = study_file(load(project, {"name": "Drawn", "seed": 7, "design": {"sampling": sampling}})).scenarios
    systems = [{"name": "zed", "source": "upload"}, {"name": "human", "source": "corpus"}]
    systems.append({"name": "abe", "source": "upload"})
    scenarios = [
        {"game": each.game, "utterance": each.utterance, "outputs": {"zed": f"Put {n % 3} .", "abe": f"put {n % 2}"}}
        for n, each in enumerate(drawn)
    ]
    design = {"systems": systems, "controls": 40}
    study = load(project, {"name": "Filled", "seed": 7, "design": design, "scenarios": scenarios})
    open_study(study=study)
    record = load_record(study)
    places = {each.id: (each.game, each.utterance, each.stage, each.before) for each in record.scenarios}
    shown = [(places[item.scenario], item.text, item.originals) for item in record.items]
    assert hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:16] == digest
