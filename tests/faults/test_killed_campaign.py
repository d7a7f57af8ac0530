"""A process is killed while it opens a campaign, in the middle of a batch that is not its first."""

import signal
from ast import literal_eval

SIZE = 12  # more than a first batch holds
SCENE = f"""
from annotator.discourse.campaigns import opening, setup
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.graphs import starting_units
from annotator.sdrt.graph import Graph
from tests.factories import *
from tests.faults.cut_off import die
project = make_project("killed")
for game in make_games(project, {SIZE}):
    add_imported_graph(game, Graph(starting_units(game)), "file.json")
manager = make_member(project, "manager", "maya")
make_member(project, "annotator", "anna")
setup._OPENED_AT_ONCE = 0
setup.create_campaign(member=manager, plan=CampaignPlan("k", "Pilot", ["anna", "maya"], overlap=2))
give, ends = opening.give, iter([lambda: None, die])
opening.give = lambda gifts: (give(gifts), next(ends)())
run_jobs()
"""
AFTERWARDS = """
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.jobs.models import Worker
from annotator.jobs.running import release
from tests.factories import run_jobs
def look():
    campaign = Campaign.objects.get(project__slug="killed")
    seen = [visible_graphs(each).filter(source="person").count() for each in campaign.project.members.all()]
    return campaign.state, seen, StoredGraph.objects.filter(assignment__item__pool=campaign).count()
killed = look()
release(Worker.objects.get(name="test"))
run_jobs()
print((killed, look()))
"""


def test_a_killed_opening_shows_nothing_and_its_job_deals_each_graph_once(empty):
    empty.run("migrate")
    assert empty.start("shell", "-c", SCENE).wait(120) == -signal.SIGKILL, empty.output
    (state, seen, written), afterwards = literal_eval(empty.python(AFTERWARDS))
    assert (state, seen) == ("draft", [0, 0])
    assert 0 < written < 2 * SIZE
    # The manager annotates too, so she does not yet see the other's graphs.
    assert afterwards == ("open", [SIZE, SIZE], 2 * SIZE)
