"""Games that were played are ordinary games, and those of the demo go with it."""

import pytest
from django.apps import apps
from django.core.management import call_command

from annotator.accounts.access import url
from annotator.errors import UserError
from annotator.jobs.models import Worker
from evaluation.play.models import Room
from evaluation.protocol.design import HUMAN, Design, Sampling, StudyFile, System
from evaluation.studies.contents import create_study
from evaluation.studies.models import Sheet, Study
from evaluation.studies.opening import open_study
from parser_worker.site.demo import load_demo
from tests.annotator.discourse.campaigns import scenes
from tests.factories import client_for, make_member, make_project
from tests.play_factories import make_room, make_targets
from tests.room_players import Player, pair, towers
from tests.study_factories import judge_all, take


def row_counts():
    return {each: each.objects.count() for each in apps.get_models() if each.__name__ not in ("Session", "AuditEntry")}


def test_the_demo_deals_its_easiest_target_even_after_its_study_and_takes_its_games_along(manager):
    project, other = manager.project, make_member(manager.project, "evaluator")
    Worker.objects.create(name="test")
    before = row_counts()
    load_demo(project)
    judge_all(Study.objects.get(name="Demo study"), manager)
    room = Room.objects.get()
    players = [Player(room, each) for each in (manager, other)]
    assert [each.do("start")["stage"] for each in players] == ["playing", "playing"]
    # The kite has fewer blocks, but most of them float.
    assert [str(each.match.goal) for each in players] == ["demo-lighthouse"] * 2
    players[0].say()
    match = players[0].match
    players[0].give_up()
    match.refresh_from_db()
    client = client_for(manager)
    assert "model-written" not in client.get(url("game", project, match.game_id)).text
    assert client.get(url("corpora", project)).text.count("model-written") == 1
    assert (project.games.count(), project.games.of_split("demo").count(), project.games.real().count()) == (9, 8, 0)
    with pytest.raises(UserError, match="no dialogue named"):
        scenes.make_campaign(manager, [manager], dialogues=[match.game.name])
    client.post(url("remove-demo", project))
    assert row_counts() == before
    assert players[1].client.get(players[1].page).status_code == 404


def test_a_played_game_replays_enters_a_study_and_a_campaign_and_comes_back_from_its_export(manager, tmp_path):
    project = manager.project
    room = make_room(project, make_targets(project, towers(2)), name="Ours")
    architect, builder = pair(Player(room), Player(room))
    architect.say("Make a red tower.")
    builder.say("How tall?")
    architect.say("Go on until it is done.")
    game = builder.build().game
    assert "How tall?" in client_for(manager).get(url("api-scene", project, game.pk)).text

    design = Design(Sampling("all", 2, corpus="Ours"), (System(HUMAN, "corpus"),))
    study = create_study(project=project, file=StudyFile(name="After", seed=1, design=design))
    open_study(study=study)
    assert isinstance(take(study, make_member(project, "evaluator")), Sheet)
    assert take(study, builder.member) == "done"
    team = scenes.make_team(project, "ann")
    (stored,) = scenes.graphs_of(scenes.make_campaign(manager, team, split="all", number=1))
    assert stored.game == game
    scenes.annotate(team[0], stored, (0, 1, "Comment"))

    file = tmp_path / "ours.zip"
    call_command("export_corpus", "--project", "main", "--corpus", "Ours", "-o", file)
    call_command("import_corpus", "--project", make_project("other").slug, file)
    again = type(game).objects.get(project__slug="other")
    assert (again.version.events, again.labels) == (game.version.events, game.labels)
    assert (again.target_world, again.labels["outcome"]) == (game.target_world, "finished")
