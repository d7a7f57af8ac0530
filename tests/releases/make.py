"""Records a release in a folder named for it, for the tests here to hold later versions to.

Run it once, on the released code with the `train` extra, and never change what it wrote:

    BLOCKTALK_HOME=$(mktemp -d) python -m tests.releases.make

The people and their work are simulated, and the dialogues are model-written.
"""

import hashlib
import json
import os
import shutil
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import django

ROOT = Path(__file__).parents[2]
# In this order, since some read what others write.
COMMANDS = [
    "corpus_stats --json",
    "agreement ratings.csv --json",
    "convert dialogues.json --to json -o converted.json",
    "segment dialogues.json -o segmented.json",
    "parse dialogues.json -o parsed.json",
    "score_graphs dialogues.json parsed.json --json",
    "generate --model grounded --split val -o said.jsonl",
    "score_utterances said.jsonl --json",
    "export study Pilot --to statistics.json -o statistics.json",
    "export study Pilot --to judgments.json -o judgments.json",
    "export study Pilot --to study.json -o study.json",
    "export study Pilot --to bundle.zip -o bundle.zip",
    "recompute bundle.zip --json",
    "export graphs --label chats.json --to json -o graphs.json",
    "agreement judged.csv --model critic --json",
    "label dialogues.json --architect maya --builder omar -o labelled.json",
    "generate --model literal --split val -o built.jsonl",
    "score_actions built.jsonl --json",
    "play --architect planner --builder literal --split val -o played.zip --json",
    "export campaign Pilot --to statistics.json -o campaign.json",
    "export room Played --to games.json -o games.json",
    "export room Played --to bundle.zip -o room.zip",
    "recompute room.zip --json",
    "export_corpus --corpus Cubes -o cubes.jsonl",
]
# Their rows are not typed in the OpenAPI schema.
ROUTES = ["campaigns/2/report/", "graph-tables/", "studies/1/statistics/", "studies/1/metrics/"]
RATINGS = "item,rater,criterion,value\n1,a,c,x\n1,b,c,x\n2,a,c,y\n2,b,c,x\n3,a,c,y\n3,b,c,y\n"
# A model is tested against people who each have 30 items.
JUDGED = "item,rater,criterion,value\n" + "".join(
    f"{item},{rater},c,{1 + (item + (item % every == 0)) % 5}\n"
    for item in range(30)
    for every, rater in enumerate(["critic", "a", "b", "c"], 3)
)


def _weights():
    """Shipped weights stand for trained ones, which have their format. BERTLine ships none.

    Those that an earlier release recorded are left out.
    """
    from tests.releases import scene, surface

    Path("bertline.zip").write_bytes(scene.tiny_bertline())
    known = {each["sha256"] for release in surface.RELEASES for each in surface.recorded(release, "weights").values()}
    for file in [*sorted((ROOT / "parser_worker").rglob("*.onnx")), Path("bertline.zip")]:
        model = file.stem
        content = file.read_bytes()
        if (sha256 := hashlib.sha256(content).hexdigest()) not in known:
            yield model, {"sha256": sha256, "said": surface.said(surface.command_with_weights(model, content))}


def record(folder):
    from annotator.site.backups import write_backup
    from tests.releases import scene, surface

    def write(name, value):
        text = json.dumps(value, indent=0 if name == "shapes" else None, sort_keys=True)
        (folder / f"{name}.json").write_text(text + "\n")

    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "docs" / "examples", folder / "examples", ignore=ignored)
    write("openapi", surface.openapi())
    write("commands", surface.commands())
    write("python", surface.signatures(surface.imported_names(folder / "examples")))

    (files := folder / "files").mkdir()
    (files / "ratings.csv").write_text(RATINGS)
    (files / "judged.csv").write_text(JUDGED)
    (files / "dialogues.json").write_bytes(scene.dialogues())
    token = scene.fill()
    write_backup(folder / "backup.zip")
    comparison = surface.get(token, "parser-comparisons/1/")
    write("stored", {"token": token, "comparison": comparison, "commands": COMMANDS})

    with TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copytree(files, scratch, dirs_exist_ok=True)
        shapes = {line: surface.shape(surface.run(line)) for line in COMMANDS}
        shapes |= {route: surface.shape(surface.get(token, route)) for route in ROUTES}
        write("shapes", shapes)
        write("weights", dict(_weights()))
        (folder / "weights").mkdir()
        shutil.copy("bertline.zip", folder / "weights")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.site.settings"
    os.environ["BLOCKTALK_CHAT_URL"] = "http://chat.invalid/v1"  # its jobs are queued, and never run
    django.setup()
    from annotator.site.database import prepare_database

    prepare_database()
    record(Path(__file__).parent / version("blocktalk"))
