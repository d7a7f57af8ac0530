"""What was stored before there were corpora becomes the corpus that it was."""

from importlib import import_module

from django.apps import apps
from django.core.management import call_command
from django.db.models import F

from annotator.corpus.models import Corpus, Game, Target
from annotator.formats.corpora import MDC
from tests.annotator.library.test_corpora import OTHERS, THE_MDC, USUAL, graphs, store
from tests.installations.make import FOLDER


def sorted_games():
    return {game.name: game.corpus.profile for game in Game.objects.all()}


def test_the_releases_backup_has_its_games_in_corpora(transactional_db):
    call_command("restore", FOLDER / "0.1.0.zip")
    assert Corpus.objects.get(key="mdc").profile == MDC
    assert set(Game.objects.values_list("demo", "corpus__demo")) == set(Corpus.objects.values_list("demo", "demo"))
    assert not Target.objects.exclude(own_name=F("name")).exists()


def test_the_migration_sorts_games_as_an_import_does(project):
    files = graphs("stac-train.json", a=OTHERS) + graphs("STAC_test.json", b=OTHERS) + graphs("x.aa", c=OTHERS)
    files += graphs("mine.json", d=USUAL, e=OTHERS) + graphs("msdc.json", **{"C2-B1-A1": USUAL})
    store(project, **THE_MDC, transcripts={"f": OTHERS, "g": USUAL}, dialogues=files)
    expected = sorted_games()
    project.games.update(corpus=project.corpora.get(key="mdc"))
    project.corpora.exclude(key="mdc").delete()
    import_module("annotator.discourse.migrations.0005_sort_other_corpora").sort(apps, None)
    assert sorted_games() == expected
    assert {profile.name for profile in expected.values()} == {"MDC", "stac", "mine", "Other dialogues"}
