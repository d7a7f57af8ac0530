"""Random steps on both screens: the export holds what was last given, or the screen has said otherwise.

BLOCKTALK_SEQUENCES runs that many sequences on each screen, from the seed in BLOCKTALK_FIRST_SEED.
"""

import json
import os
import traceback
from collections import Counter

import pytest
import requests
from playwright.sync_api import Error

from tests.browser.wandering.annotator import Annotator
from tests.browser.wandering.evaluator import Evaluator
from tests.server import Server

FIRST = int(os.environ.get("BLOCKTALK_FIRST_SEED", 1))
SEEDS = range(FIRST, FIRST + int(os.environ.get("BLOCKTALK_SEQUENCES", 3)))
STEPS = 40


class Site(Server):
    def set_scene(self):
        scene = json.loads(self.python(f"from tests.browser.wandering.scene import *; set_scene({SEEDS})"))
        self.people, self._manager = scene["people"], scene["manager"]

    def get(self, path):
        response = requests.get(f"{self.api_url}/{path}", cookies=self._manager, timeout=60)
        response.raise_for_status()
        return response.json()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("home"), "--no-worker", BLOCKTALK_REQUESTS_PER_MINUTE="100000") as started:
        started.set_scene()
        yield started


@pytest.mark.parametrize(
    ("person", "outcome"),
    [(Evaluator, "scenarios counted as last given"), (Annotator, "decisions exported")],
    ids=["judging", "editor"],
)
def test_what_was_last_given_is_exported(site, new_page, person, outcome):
    tally, failures = Counter(), []
    for seed in SEEDS:
        wanderer = person(site, new_page(), seed)
        try:
            wanderer.wander(STEPS)
        except (AssertionError, Error):
            failures.append("\n".join([f"Seed {seed}:", *wanderer.log, traceback.format_exc()]))
            print(failures[-1], flush=True)
        wanderer.context.close()
        tally += wanderer.tally
    print(f"{person.__name__}, {len(SEEDS)} sequences: {dict(tally)}")
    assert not failures
    # Naming everything as uncounted would pass each sequence, so most must really count.
    assert tally[outcome] > 3 * tally["named as refused"]
    assert tally["checks while it said Saved"]
