"""A release's examples run unchanged, when they are put in place as its manual says."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

from django.db import connection

from annotator.corpus.models import Game
from tests.releases.surface import OURS
from tests.server import ROOT

# The manual's own lines, or the least that fits where it has none.
COUNTER = """
from parser_worker.public import Moment

class Counter:
    def generate(self, moment: Moment) -> str:
        return f"{len(moment.world)} blocks stand"
"""
MODEL = """
REGISTRY["counter"] = Model(
    "counter", "generator", "generators.counter:Counter", summary="Counts the blocks."
)
"""
FORMAT = """
from annotator.formats import units_format
FORMATS = (*FORMATS, units_format.FORMAT)
"""
STATISTIC = """
from evaluation.stats.answer_counts import answer_counts
STATISTICS["Counting"] = answer_counts
"""
CAMPAIGN_STATISTIC = """
STATISTICS.append(lambda submissions: print("Submitted:", len(submissions.all)) or [])
"""
METRIC = """
from evaluation.stats.metrics.base import Metric
from evaluation.stats.tables import Cell
METRICS.append(Metric(
    key="count", title="Count", definition="How many.", columns={"said": "Said"},
    scores=lambda sample: {"said": Cell(len(sample.tokens))}, each=lambda sample: {},
))
"""
USE = """
import sys
from annotator.site.cli import main
from parser_worker.interfaces import Generator, Parser, Segmenter, Training
from parser_worker.public import Message, Moment, Pick, Place, Pose, aligned_target

token, *later = sys.argv[1:]
for line in [
    "convert dialogues.json --to units -o two.units",
    "convert two.units --to json -o back.json",
    "export study Pilot --to answers.csv -o answers.csv",
    "generate --model colour-counter --split val -o colours.jsonl",
    "generate --model counter --split val -o counted.jsonl",
    "score_utterances counted.jsonl --json",
    *later,
]:
    sys.argv[1:] = line.split()
    main()

from django.test import Client
headers = {"Authorization": f"Bearer {token}", "Host": "localhost"}
Client().get("/api/v1/projects/main/campaigns/2/report/", headers=headers)
"""
# For the examples that release 0.1.0 did not have.
LATER_COMMANDS = ["generate --model tower-builder --split val -o stacked.jsonl", "import_corpus towers.jsonl --strict"]


def register(file, name, code):
    """Extend a list right where it is made, as someone who edits it would."""
    lines = file.read_text(encoding="utf-8").splitlines()
    for statement in ast.parse("\n".join(lines)).body:
        targets = getattr(statement, "targets", [getattr(statement, "target", None)])
        if any(getattr(target, "id", "") == name for target in targets):
            lines.insert(statement.end_lineno, code)
            file.write_text("\n".join(lines), encoding="utf-8")
            return
    raise AssertionError(f"{file.name} does not define {name}.")


def extended_source(examples, source):
    for package in (*OURS, "static", "templates"):
        shutil.copytree(ROOT / package, source / package)
    shutil.copy(examples / "units_format.py", source / "annotator/formats")
    register(source / "annotator/formats/registry.py", "FORMATS", FORMAT)
    shutil.copy(examples / "answer_counts.py", source / "evaluation/stats")
    register(source / "evaluation/stats/study_report.py", "STATISTICS", STATISTIC)
    register(source / "evaluation/stats/campaign_report.py", "STATISTICS", CAMPAIGN_STATISTIC)
    register(source / "evaluation/stats/metrics/__init__.py", "METRICS", METRIC)
    (source / "parser_worker/generators").mkdir(exist_ok=True)
    (source / "parser_worker/generators/counter.py").write_text(COUNTER)
    register(source / "parser_worker/registry.py", "REGISTRY", MODEL)


def install(package, folder):
    """With the metadata that pip would write for it."""
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    shutil.copytree(package, folder, dirs_exist_ok=True)
    (info := folder / f"{package.name.replace('-', '_')}-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    [(group, points)] = project["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {value}" for name, value in points.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def database_url():
    server = urlsplit(os.environ.get("DATABASE_URL", ""))
    return f"{server.scheme or 'sqlite'}://{server.netloc}/{connection.settings_dict['NAME']}"


def first_text(file):
    return json.loads(Path(file).read_text().splitlines()[0])["text"]


def test_each_addition_needs_its_one_registration(release, token, tmp_path):
    source = tmp_path / "source"
    extended_source(release / "examples", source)
    for package in (release / "examples").glob("*/pyproject.toml"):
        install(package.parent, source)
    later = []
    if release.name != "0.1.0":
        python(release / "examples" / "write_games.py")
        later = LATER_COMMANDS
    printed = python("-c", USE, token, *later, PYTHONPATH=str(source), DATABASE_URL=database_url())

    back = json.loads(Path("back.json").read_bytes())
    assert [len(dialogue["edus"]) for dialogue in back] == [5, 5]
    assert "human,18" in Path("answers.csv").read_text(encoding="utf-8")
    assert first_text("colours.jsonl").startswith("we need ")
    assert first_text("counted.jsonl") == "0 blocks stand"
    assert '"said": {' in printed
    assert "Submitted: 4" in printed
    if later:
        assert '"place ' in Path("stacked.jsonl").read_text()
        assert Game.objects.filter(corpus__name="Towers").count() == 2


def test_the_script_runs_a_study(release, token, live_server):
    script = release / "examples" / "run_study.py"
    api = f"{live_server.url}/api/v1/projects/main"
    environment = {"BLOCKTALK_API": api, "BLOCKTALK_TOKEN": token, "no_proxy": "*"}
    Path("ours.csv").write_text("game,utterance,text\nC1-B1-A2,0,one\nC1-B1-A2,1,two\n")
    is_first = release.name == "0.1.0"  # whose installation has one corpus, and whose script does not judge
    assert python(script, "open", "ours.csv", *(() if is_first else ("all", "MDC")), **environment).strip().isdigit()
    table = python(script, "results", 1, **environment)
    counts = {name: sum(map(int, row)) for name, *row in map(str.split, table.splitlines()[2:])}
    assert counts == {"human": 18, "zebra-net": 18}
    if not is_first:
        assert python(script, "judge", 1, **environment) == "Items answered: 12. Answers that did not fit: 0.\n"
