"""Games with gold graphs, and people to train on them."""

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import approve, start_review
from annotator.sdrt.graph import Graph
from annotator.sdrt.segmentation import units_from_events
from tests.annotator.discourse.campaigns.scenes import draw, graphs_of, hand_over, links, make_team
from tests.factories import add_imported_graph, client_for, make_games, make_member

GOLD = ((0, 1, "Result"), (1, 2, "Comment"), (0, 3, "Narration"), (2, 3, "Elaboration"))
HALF = (*GOLD[:2], (1, 3, "Narration"), (2, 3, "Contrast"))


class School:
    """`work` are test games with no links, and `gold` are training games with `GOLD`."""

    def __init__(self, manager, work=1, gold=1, names=("anna", "ben")):
        self.manager, self.project = manager, manager.project
        self.work, self.gold = make_games(self.project, work), make_games(self.project, gold, "train")
        for game in (*self.work, *self.gold):
            drawn = links(*GOLD) if game in self.gold else ()
            add_imported_graph(game, Graph(units_from_events(game.version.events), drawn), "gold.json")
        self.team = make_team(self.project, *names)
        self.anna, self.ben = self.team[:2]
        self.rita = make_member(self.project, "reviewer", "rita")

    def approved(self, item, *triples, comment=""):
        review = start_review(member=self.rita, item=item)
        draw(self.rita, review, *triples)
        hand_over(approve, self.rita, review, comment)
        return review


def of_purpose(campaign, member, purpose):
    return [each for each in graphs_of(campaign, member) if each.assignment.item.entry.purpose == purpose]


def get(member, route, *ids, **query):
    return client_for(member).get(url(route, member.project, *ids), query)


def post(member, route, *ids, **fields):
    kind = ["application/json"] if route.startswith("api-") else []
    return client_for(member).post(url(route, member.project, *ids), fields, *kind)


def landing(member, route, *ids, **fields):
    """The page that a form leads to."""
    return client_for(member).post(url(route, member.project, *ids), fields, follow=True).text


def refusal(reply):
    return reply.status_code, reply.json()["error"]["message"]
