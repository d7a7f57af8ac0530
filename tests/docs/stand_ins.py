"""The files that the manual's commands name. They are made from the demo's model-written games."""

import json
import runpy
from contextlib import chdir

from annotator.demo_games import demo_games
from annotator.sdrt.segmentation import units_from_events
from annotator.world.game import Message, Place
from tests.corpus_files import dialogue, dialogues, save
from tests.server import ROOT

GAMES = dict(zip(("C28", "C2", "C3"), demo_games(), strict=False))
LEXICONS = {
    "colors.txt": b"red 1\n",
    "spatial-relations.txt": b"top 1\n",
    "dialogue.txt": b"put 1\n",
    "synonym_substitutions.json": b'{"red": ["crimson"]}',
}
STUDY = {"name": "Pilot", "evaluators": 2, "design": {"sampling": {"split": "test", "count": 4}}}

SCENE = """
from annotator.accounts.projects import first_project
from annotator.accounts.tokens import create_token
from evaluation.studies.models import Study
from tests.annotator.discourse.campaigns import scenes
from tests.factories import make_member
from tests.study_factories import judge_all

manager, team = make_member(first_project(), "manager"), scenes.make_team(first_project(), "ann", "bob")
for member in team:
    judge_all(Study.objects.get(name="Pilot"), member)
campaign = scenes.make_campaign(manager, team[:1], name="Pilot", split="test", rounds=0)
scenes.annotate(team[0], scenes.graphs_of(campaign)[0], (0, 1, "Result"))
print(create_token(user=manager.user, name="manual"))
"""


def _line(event):
    if isinstance(event, Message):
        return f"<{event.speaker}> {event.text}"
    verb = "puts down" if isinstance(event, Place) else "picks up"
    return "[Builder {} a {} block at X:{} Y:{} Z:{}]".format(verb, event.colour, *event.cell)


def _mdc():
    files = {f"data/lexicons/{name}": content for name, content in LEXICONS.items()}
    files["data/logs/splits.json"] = json.dumps({"test": ["C28"], "val": ["C2"], "train": ["C3"]}).encode()
    transcripts = ("\n".join([f"B13-A30-{name}-1000", *map(_line, game.events)]) for name, game in GAMES.items())
    files["data/logs/day/dialogue-with-actions.txt"] = "\n\n".join(transcripts).encode()
    for name, game in GAMES.items():
        blocks = (
            f'<DrawBlock type="cwcmod:cwc_{colour}_rn" x="{x + 100}" y="{y}" z="{z + 100}"/>\n'
            for (x, y, z), colour in game.target.items()
        )
        files[f"data/gold-configurations/{name}.xml"] = "".join(blocks).encode()
    return files


def _graphs(name, game):
    edus = [(unit.speaker, unit.text) for unit in units_from_events(game.events)]
    return dialogues(dialogue(name, edus, [(n, n + 1, "Result") for n in range(len(edus) - 1)]))


def write_stand_ins(folder):
    graphs = _graphs("C28-B13-A30", GAMES["C28"])
    save(folder / "mdc.tar.gz", _mdc())
    files = dict.fromkeys(["DEV_32_bert.json", "msdc/DEV_32_bert.json", "gold.json", "messages.json"], graphs)
    save(folder, files | {"units.json": graphs, "molweni-dev.json": _graphs("1", GAMES["C2"])})
    (folder / "visites.csv").write_text("dialogue,speaker,text\n1,Visiteur,Le pont ?\n1,Guide,Tout droit.\n")
    with chdir(folder):
        runpy.run_path(ROOT / "docs/examples/write_games.py")
    (folder / "study.json").write_text(json.dumps(STUDY))
    (folder / "ratings.csv").write_text("item,rater,criterion,value\n1,a,c,x\n1,b,c,x\n2,a,c,y\n2,b,c,x\n")
    (folder / "judged.csv").write_text("item,ann,bob,gpt-4o,llama-31\n1,x,x,x,y\n2,y,x,y,y\n")
    (folder / "outputs.csv").write_text("game,utterance,system,text\nC28-B13-A30,0,ours,put a red block down\n")
