import pytest

from tests.annotator.discourse.campaigns.scenes import annotate, draw, graphs_of, make_campaign, make_team
from tests.factories import make_games

SHARED = [(0, 1, "Result"), (1, 2, "Comment")]


@pytest.fixture
def team(project):
    return make_team(project, "anna", "ben")


@pytest.fixture
def campaign(manager, team):
    """Of their four links each, they share three pairs of units and two typed links."""
    make_games(manager.project, 1)
    made = make_campaign(manager, team)
    [hers], [his] = (graphs_of(made, member) for member in team)
    draw(team[0], hers, *SHARED, seconds=30)
    annotate(team[0], hers, *SHARED, (2, 3, "Result"), (0, 3, "Narration"), seconds=60)
    annotate(team[1], his, *SHARED, (2, 3, "Comment"), (1, 3, "Narration"), seconds=45)
    return made
