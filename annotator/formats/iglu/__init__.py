"""IGLU's single-turn set: a table of instructions, and up to three world files for each."""

from annotator.formats.format import Format, Reader
from annotator.formats.iglu.games import TABLE, read_games
from annotator.formats.iglu.worlds import WORLD_PATH, hold_world
from annotator.formats.material import Material

FORMAT = Format(
    "IGLU's single-turn set",
    "its folder singleturn, with clarifying_questions_train.csv and the world states",
    readers=(
        Reader(TABLE.pattern, Material.add_half),
        Reader(r"[^.]+", hold_world, path=WORLD_PATH.pattern),
    ),
    finish=read_games,
)
