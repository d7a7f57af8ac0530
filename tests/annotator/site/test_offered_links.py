"""Nobody is offered a link that they may not follow."""

import html
import re
from urllib.parse import urldefrag, urljoin, urlsplit

import pytest

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import start_review
from annotator.jobs.catalogue import TASKS
from annotator.jobs.queueing import enqueue
from evaluation.play.live.playing import end_match
from parser_worker.models import Doubt
from tests.annotator.discourse.campaigns.scenes import annotate, graphs_of, make_campaign, make_team
from tests.factories import add_imported_graph, client_for, make_games, make_member
from tests.parser_worker.scenes import chain_graph
from tests.play_factories import make_match, make_room
from tests.study_factories import judge_all, make_study

_LINK = re.compile(r'<a [^>]*?href="([^"]+)"')
_DOWNLOAD = re.compile(r"[?&](download|to)\b|/exports?/.")


def refused_links(member):
    """Follows every link from the home page, each page with one query at most."""
    client, start = client_for(member), url("home", member.project)
    waiting, seen, refused = [(start, "")], {(start, False)}, []
    while waiting:
        address, origin = waiting.pop()
        response = client.get(address, follow=True)
        if response.status_code != 200:
            refused.append(f"{origin} offers {address}, which gives {response.status_code}")
        elif address.startswith(start) and response["Content-Type"].startswith("text/html"):
            for link in _LINK.findall(response.text):
                target = urldefrag(urljoin(address, html.unescape(link))).url
                key = (urlsplit(target).path, "?" in target)
                if target.startswith("/") and key not in seen and not _DOWNLOAD.search(target):
                    seen.add(key)
                    waiting.append((target, address))
    assert len(seen) > 3
    return refused


@pytest.mark.parametrize("role", ["evaluator", "annotator", "reviewer", "manager"])
def test_every_link_opens_for_someone_who_annotates_beside_others(project, manager, role):
    """They have submitted the first of two dialogues, and the others both."""
    for game in make_games(project, 2):
        add_imported_graph(game, chain_graph(game).graph, "gold.json")
    person, others = make_member(project, role), make_team(project, "anna", "ben")
    team = [*others, person] if person.annotates else others
    campaign = make_campaign(manager, team)
    rival = {"preferred_source": "u0", "preferred_target": "u1", "preferred_type": "Contrast", "confidence": 0.9}
    for member, kind in zip(team, ("Result", "Comment", "Result"), strict=False):
        for stored in graphs_of(campaign, member)[: 1 if member == person else 2]:
            annotate(member, stored, (0, 1, kind))
            Doubt.objects.create(graph=stored, source="u0", target="u1", type=kind, **rival)
    start_review(member=manager, item=graphs_of(campaign)[0].assignment.item)
    study = make_study(project, count=1, games=0)
    judge_all(study, make_member(project, "evaluator"))
    room = make_room(project, project.corpora.get())
    end_match(match=make_match(room, person, others[0]), outcome="gave_up", by="builder")
    enqueue(
        TASKS["find_mistakes"],
        {},
        project=project,
        title="Look for likely mistakes",
        by=manager.user,
        route=["mistakes"],
    )
    assert refused_links(person) == []
