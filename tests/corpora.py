"""The real corpora, read in place. They are not part of the repository."""

import os
from functools import cache
from pathlib import Path

import pytest

from annotator.formats.dialogue_json import read_dialogues
from annotator.formats.files import walk
from annotator.formats.gathering import gather

DATA = Path(os.environ.get("BLOCKTALK_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")


def corpus_path(name):
    """A file or folder of the corpora. Without it a test skips, or fails under CI."""
    path = DATA / name
    if not path.exists():
        reason = f"{path} is missing. Set BLOCKTALK_TEST_DATA to the corpora's folder (see docs/contributing.md)."
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
    return path


@cache
def mdc():
    """The MDC as a `Material`."""
    return gather(walk(corpus_path("mdc.tar.gz")))


def mdc_games(split=None):
    """(name, events, target) for each game, or for those of one split."""
    material = mdc()
    for name, events in material.logs.items():
        target = name.split("-")[2]
        if split is None or material.splits.get(target) == split:
            yield name, events, material.targets[target]


@cache
def msdc(part):
    """The dialogues of TRAIN_307, VAL_100 or DEV_32."""
    path = corpus_path(f"msdc/{part}_bert.json")
    return read_dialogues(path.read_bytes(), path.name)
