"""A larger corpus, made of copies of the real one under other names."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from annotator.formats.files import walk
from evaluation.protocol.sampling import Turn

# A target's name is part of the names of its games and dialogues, so changing it changes those too.
_IN_NAME = re.compile(r"\bC(\d+)\b")
_IN_FILE = re.compile(rb'(?<=[-"])C(\d+)(?=[-"])')
_STEP = 1000


def _renamed(name: str, copy: int) -> str:
    return _IN_NAME.sub(lambda target: f"C{int(target[1]) + copy * _STEP}", name)


def _content(data: bytes, copy: int) -> bytes:
    return _IN_FILE.sub(lambda target: b"C%d" % (int(target[1]) + copy * _STEP), data)


def write_copies(corpus: Sequence[Path], folder: Path, count: int) -> list[Path]:
    """One folder a copy. Logs are most of the bytes and do not hold their own names, so copies link to them."""
    roots = [folder / f"copy-{copy}" for copy in range(count)]
    for file in (file for path in corpus for file in walk(path, path.name)):
        data, paths = file.read(), [root / _renamed(str(file.path), copy) for copy, root in enumerate(roots)]
        for copy, path in enumerate(paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            if not file.path.name.endswith("-observations.json"):
                path.write_bytes(_content(data, copy))
            elif copy:
                path.hardlink_to(paths[0])
            else:
                path.write_bytes(data)
    return roots


def copied_turns(turns: Sequence[Turn], count: int) -> list[Turn]:
    return [
        replace(turn, game=_renamed(turn.game, copy), target=_renamed(turn.target, copy))
        for copy in range(count)
        for turn in turns
    ]
