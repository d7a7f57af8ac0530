"""One installation for all the editor's tests, which name this module in `pytest_plugins`.

It holds two model-written dialogues, a parsed demo game and, if the corpus is at hand, its longest dialogue.
PYTEST_DONT_REWRITE, as those tests also import it.
"""

import json
from urllib.parse import urljoin

import msgspec
import pytest

from annotator.sdrt.graph import Graph
from tests.corpora import DATA
from tests.server import Server

SHED = [
    ("Architect", "start with a red floor, then stop"),
    ("Builder", "place red 0 1 0, place red 1 1 0, place red 2 1 0"),
    ("Architect", "one too many"),
    ("Builder", "pick red 2 1 0"),
    ("Architect", "lovely"),
    ("Architect", "next comes a blue post"),
    ("Builder", "which end?"),
    ("Architect", "either end"),
    ("Builder", "place blue 0 2 0"),
]
SHED_LINKS = [
    (0, 1, "Result"),
    (1, 2, "Correction"),
    (2, 3, "Result"),
    (1, 3, "Correction"),
    (3, 4, "Acknowledgement"),
    (4, 5, "Result"),
    (0, 5, "Narration"),
    (5, 6, "Clarification_question"),
    (6, 7, "Question-answer_pair"),
    (7, 8, "Result"),
]
PICNIC = [("Zoë <b>", "👩‍👩‍👧 cafe\u0301 <img src=x> later"), ("李", "sure")]

LONGEST = "C140-B36-A35"

_SCENE = """
import json
from django.core.management import call_command
from annotator.accounts.projects import first_project
from annotator.discourse.models import RelationSet, StoredGraph
from annotator.discourse.parsing import parse_games
from tests.factories import client_for, make_games, make_member
call_command("import_corpus", file)
RelationSet.objects.all().delete()  # the import adopted Background, which is meant to lie outside the set
project = first_project()
cookies = client_for(make_member(project, "manager", "maya")).cookies
graphs = dict(StoredGraph.objects.values_list("game__dialogue_id", "pk"))
graphs["parsed"] = parse_games(project=project, games=[make_games(project, 1)[0].pk], model="bilstm")[0].pk
print(json.dumps([{name: cookie.value for name, cookie in cookies.items()}, graphs]))
"""


def _dialogues():
    for name, units, links in (("shed", SHED, SHED_LINKS), ("picnic", PICNIC, [(0, 1, "Background")])):
        yield {
            "id": name,
            "edus": [{"speaker": speaker, "text": text} for speaker, text in units],
            "relations": [{"x": x, "y": y, "type": relation} for x, y, relation in links],
        }
    for file in DATA.glob("msdc/*_bert.json"):
        yield from (dialogue for dialogue in json.loads(file.read_bytes()) if dialogue["id"] == LONGEST)


class EditorSite(Server):
    def __init__(self, home):
        super().__init__(home, "--no-worker")
        file = self.home / "dialogues.json"
        file.write_text(json.dumps(list(_dialogues())), encoding="utf-8")
        self.cookies, self.graphs = json.loads(self.python(f"file = {str(file)!r}{_SCENE}").splitlines()[-1])

    def open(self, page, name, world=False):
        """The graph as it was imported or parsed. The 3D view is slow, so only tests of it get it."""
        return self._visit(page, f"{self.project_url}/graphs/{self.graphs[name]}/", world)

    def _visit(self, page, address, world=False):
        self.give_cookies(page, self.cookies)
        if not world:
            page.context.route("**/graphs/*/scene/", lambda route: route.abort())
        page.goto(address)
        page.locator(".unit").first.wait_for()
        return page

    def edit(self, page, name, world=False):
        """A fresh copy of the graph."""
        address, token = f"{self.project_url}/graphs/{self.graphs[name]}/copy/", "t" * 32
        self.give_cookies(page, self.cookies | {"blocktalk_csrf": token})
        copied = page.request.post(address, headers={"X-CSRFToken": token}, max_redirects=0)
        return self._visit(page, urljoin(address, copied.headers["location"]), world)

    def elsewhere(self, page, other):
        """The graph that another page has open, in a browser that shares no storage with it."""
        return self._visit(page, other.url)

    def stored(self, page):
        """What the server holds of the graph that is open."""
        pk = page.url.split("/graphs/")[1].split("/")[0]
        return msgspec.convert(page.request.get(f"{self.api_url}/graphs/{pk}/").json()["graph"], Graph)


@pytest.fixture(scope="session")
def editor(tmp_path_factory):
    with EditorSite(tmp_path_factory.mktemp("editor")) as site:
        yield site


@pytest.fixture
def shed(editor, new_page):
    return editor.edit(new_page(), "shed")


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def numbered_links(graph):
    numbers = {unit.id: number for number, unit in enumerate(graph.units)}
    return {(numbers.get(link.source, "group"), numbers.get(link.target, "group"), link.type) for link in graph.links}
