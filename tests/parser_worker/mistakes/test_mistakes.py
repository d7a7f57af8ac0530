from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import approve, start_review
from annotator.discourse.models import StoredGraph
from annotator.sdrt.graph import Link
from parser_worker.mistakes.listing import describe, doubts_of
from parser_worker.mistakes.search import SearchPlan, make_folds, record_disputes
from parser_worker.ml.parsing.disputes import find_disputes
from parser_worker.models import Doubt
from tests.annotator.discourse.campaigns.scenes import annotate, graphs_of, hand_over, make_campaign, make_team
from tests.factories import client_for, make_games, make_member, run_jobs
from tests.parser_worker.scenes import LINKS, chain_graph, chat, import_dialogues, needs_training

SLIP = (*LINKS[:3], (3, 4, "Contrast"))
PREFERRED = Link("u3", "u4", LINKS[3][2], "suggested", "bilstm", 0.9)


def list_mistakes(member):
    ids = [each.pk for each in doubts_of(member)]
    described = describe(member.project, ids)
    assert [each.doubt.pk for each in described] == ids
    return described


def test_a_dispute_needs_a_confident_rival_that_the_graph_lacks():
    graph = chat(1, [(0, 1, "A"), (1, 2, "A"), (0, 3, "A"), (2, 3, "A"), (3, 4, "A")]).graph

    def disputed(*guesses):
        links = [Link(f"u{source}", f"u{target}", name, "suggested", "m", p) for source, target, name, p in guesses]
        return [("".join(link.key), "".join(preferred.key)) for link, preferred in find_disputes(graph, links)]

    assert disputed((0, 1, "B", 0.9)) == [("u0u1A", "u0u1B")]
    assert disputed((0, 2, "A", 0.9)) == [("u1u2A", "u0u2A")]
    assert disputed((4, 3, "A", 0.9), (0, 3, "A", 0.5), (2, 3, "A", 0.5)) == [("u3u4A", "u4u3A")]
    assert disputed((0, 1, "B", 0.7)) == disputed((0, 2, "A", 0.9), (1, 2, "A", 0.3)) == disputed((2, 3, "A", 1)) == []


def test_no_fold_learns_from_what_it_checks_or_from_the_test_split(project):
    games = make_games(project, 5, "train") + make_games(project, 1, "test")
    import_dialogues(project, "all.json", map(chain_graph, games))
    folds = make_folds(project, SearchPlan(["imported"], folds=3))
    assert sorted(stored.game_id for fold in folds for stored in fold.checked) == [game.pk for game in games]
    for fold in folds:
        assert {each.game for each in fold.learned} == set(games[:5]) - {each.game for each in fold.checked}


@needs_training
def test_a_planted_slip_is_found_and_stays_dismissed(manager):
    project, browser, page = manager.project, client_for(manager), url("mistakes", manager.project)
    import_dialogues(project, "chats.json", [chat(0, SLIP), *map(chat, range(1, 20))])
    browser.post(page, {"key": "k", "graphs": ["imported"], "folds": 2, "epochs": 10})
    assert [job.message for job in run_jobs()][-1] == "The parser disputed 1 of 80 links."
    [found] = list_mistakes(manager)
    assert (found.type, found.doubt.preferred_type, found.target.text) == ("Contrast", LINKS[3][2], "the lower one")
    jump = f"{url('graph', project, found.doubt.graph_id)}#unit=u4"
    assert (jump in browser.get(page).text, b"chat0" in browser.get(f"{page}?download").getvalue()) == (True, True)

    reviewer = client_for(make_member(project, "reviewer"))
    assert reviewer.post(page).status_code == 403
    assert jump not in reviewer.post(url("dismiss-mistake", project, found.doubt.pk), follow=True).text
    record_disputes(found.doubt.graph, find_disputes(found.doubt.graph.graph, [PREFERRED]))  # as a later search would
    assert (jump in browser.get(page).text, jump in browser.get(f"{page}?dismissed").text) == (False, True)
    assert jump in reviewer.post(url("dismiss-mistake", project, found.doubt.pk), {"restore": ""}, follow=True).text


def test_the_page_names_pytorch_in_place_of_a_form_that_cannot_work(manager, monkeypatch):
    import_dialogues(manager.project, "chats.json", [chat(0)])
    for installed in (True, False):
        monkeypatch.setattr("parser_worker.ml.training.extra.find_spec", lambda _, installed=installed: installed)
        page = client_for(manager).get(url("mistakes", manager.project)).text
        assert ("Start the search" in page, "It needs PyTorch" in page) == (installed, not installed)


def test_an_item_goes_when_its_link_is_corrected_and_is_hidden_from_a_fellow_annotator(manager):
    project, (anna,) = manager.project, make_team(manager.project, "anna")
    import_dialogues(project, "chats.json", [chat(0, SLIP)])
    imported, campaign = StoredGraph.objects.get(), make_campaign(manager, [anna, manager], start="import")
    [hers], [own] = graphs_of(campaign, anna), graphs_of(campaign, manager)
    for stored in (imported, hers):
        record_disputes(stored, find_disputes(stored.graph, [PREFERRED]))

    def listed():
        return [each.doubt.graph for each in list_mistakes(manager)]

    assert listed() == [imported]
    annotate(manager, own, *LINKS)
    assert listed() == [imported, hers]
    annotate(anna, hers, *LINKS)
    assert listed() == [imported]
    hand_over(approve, manager, start_review(member=manager, item=own.assignment.item))
    assert (listed(), Doubt.objects.count()) == ([], 2)


def test_a_large_csv_is_stored_until_a_link_is_dismissed(manager, monkeypatch):
    project, browser = manager.project, client_for(manager)
    import_dialogues(project, "chats.json", [chat(0, SLIP), chat(1, SLIP)])
    for stored in StoredGraph.objects.all():
        record_disputes(stored, find_disputes(stored.graph, [PREFERRED]))

    def lines():
        return browser.get(f"{url('mistakes', project)}?download").getvalue().splitlines()

    small = lines()
    monkeypatch.setattr("parser_worker.mistakes.export.SMALL", 0)
    assert (lines(), lines(), len(small), project.results.count()) == (small, small, 3, 1)
    browser.post(url("dismiss-mistake", project, Doubt.objects.latest("pk").pk))
    assert lines() == small[:2]
