"""Runs inside an installation: a person for each seed, with a study and a graph of their own."""

import json

from django.contrib.auth.hashers import make_password

from annotator.accounts.projects import first_project
from tests.annotator.discourse.campaigns.scenes import graphs_of, make_campaign
from tests.factories import client_for, make_games, make_member
from tests.server import PASSWORD
from tests.study_factories import make_study

TEAM = 9  # the most annotators that a dialogue can have


def _cookies(member):
    return {name: cookie.value for name, cookie in client_for(member).cookies.items()}


def _output(turn):
    """It names its scenario, so that the screen and the export can be compared."""
    return f"scenario {turn.game} {turn.utterance}"


def set_scene(seeds):
    project, password = first_project(), make_password(PASSWORD)
    make_games(project, 6)
    manager = make_member(project, "manager")
    members = [make_member(project, "annotator", f"walker-{seed}") for seed in seeds]
    people = {}
    for seed, member in zip(seeds, members, strict=True):
        member.user.password = password
        member.user.save()
        study = make_study(project, count=5, games=0, evaluators=1, seed=seed, outputs={"ours": _output})
        sessions = [_cookies(member), _cookies(member)]  # one for each screen, since signing out ends it
        people[member.user.username] = {"study": study.pk, "sessions": sessions}
    for first in range(0, len(members), TEAM):
        team = members[first : first + TEAM]
        campaign = make_campaign(manager, team, split="test", number=1, start="parser", parser="bilstm", seed=first)
        for graph in graphs_of(campaign):
            people[graph.owner.username]["graph"] = graph.pk
    print(json.dumps({"manager": _cookies(manager), "people": people}))
