"""Short games for trying Blocktalk without a corpus.

They are model-written: no person played them, and their times and poses are computed. Nothing in
them comes from the Minecraft Dialogue Corpus, so they are no evidence of how people talk or build.
"""

from dataclasses import dataclass
from importlib.resources import files

from annotator.demo_games.script import read_picture, read_script
from annotator.world.blocks import World
from annotator.world.game import Event


@dataclass(frozen=True)
class DemoGame:
    name: str
    target_name: str
    target: World
    events: list[Event]


def demo_games() -> list[DemoGame]:
    """One game for each text file here: a picture of the target, a `---` line and a script."""
    games = []
    for path in sorted(files(__name__).iterdir(), key=lambda path: path.name):
        if path.name.endswith(".txt"):
            subject = path.name.removesuffix(".txt")
            picture, script = path.read_text(encoding="utf-8").split("\n---\n")
            target = read_picture(picture)
            games.append(DemoGame(f"demo-{subject}", subject, target, read_script(script)))
    return games
