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
]
# Their rows are not typed in the OpenAPI schema.
ROUTES = ["campaigns/2/report/", "graph-tables/", "studies/1/statistics/", "studies/1/metrics/"]
RATINGS = "item,rater,criterion,value\n1,a,c,x\n1,b,c,x\n2,a,c,y\n2,b,c,x\n3,a,c,y\n3,b,c,y\n"


def _weights():
    """Shipped weights stand for trained ones, which have their format. BERTLine ships none."""
    from tests.releases import scene, surface

    Path("bertline.zip").write_bytes(scene.tiny_bertline())
    for file in [*sorted((ROOT / "parser_worker").rglob("*.onnx")), Path("bertline.zip")]:
        model = file.stem
        content = file.read_bytes()
        said = surface.said(surface.command_with_weights(model, content))
        yield model, {"sha256": hashlib.sha256(content).hexdigest(), "said": said}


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

    (files := folder / "files").mkdir()
    (files / "ratings.csv").write_text(RATINGS)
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
    os.environ["BLOCKTALK_CHAT_URL"] = "http://chat.invalid/v1"  # its job is queued, and never run
    django.setup()
    from annotator.site.database import prepare_database

    prepare_database()
    record(Path(__file__).parent / version("blocktalk"))
