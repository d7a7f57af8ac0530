"""Saying who has which role, with the command, through the API and on the Import page."""

import pytest
from django.core.management import CommandError

from annotator.accounts.access import url
from annotator.library.corpora import rename_corpus
from annotator.library.questions import GONE, open_questions
from annotator.storage.backend import clear_nameless
from annotator.storage.models import StoredFile
from annotator.world.game import Message
from annotator.world.roles import Roles
from tests.annotator.library.test_importing import run, upload
from tests.chat_files import CHATS, HELP, TOURS, own_file, own_game
from tests.corpus_files import MDC, MSDC, archive, dialogue, dialogues, save
from tests.corpus_snapshots import rows
from tests.factories import client_for, make_cube_games, make_member, make_project, run_jobs

GUIDED = {"Guide": "architect", "Visiteur": "builder", "Passante": "other"}
GRAPHS = dialogues(dialogue("d", [("Visiteur", "où ?"), ("Guide", "ici"), ("Passante", "là")], [(0, 1, "Comment")]))
TOLD = "game-1\n<Visiteur> où ?\n<Guide> ici\n<Passante> là\n".encode()
FLAGS = ("--architect", "guide", "--builder", "Visiteur")


def parts(project):
    events = (event for game in project.games.all() for event in game.version.events)
    return {event.speaker: event.part for event in events if isinstance(event, Message)}


def roles(project):
    return project.corpora.get().roles


@pytest.fixture
def tours(tmp_path):
    return save(tmp_path, CHATS) / "tours.csv"


@pytest.mark.parametrize(
    ("name", "data"), [("t.csv", TOURS), ("t.json", GRAPHS), ("t.txt", TOLD)], ids=["csv", "json", "txt"]
)
def test_roles_can_be_given_later_changed_and_changed_back_and_then_stay(project, tmp_path, name, data):
    path = save(tmp_path, {name: data}) / name
    said = run("import_corpus", path)
    assert "has a role, so studies will find no scenarios in it. Its speakers are “" in said
    assert "--architect NAME" in said
    assert set(parts(project).values()) == {"other"}
    assert "“Guide” is the Architect, “Visiteur” is the Builder and “Passante” has no role" in run(
        "import_corpus", path, *FLAGS
    )
    assert (parts(project), roles(project)) == (GUIDED, Roles("Guide", "Visiteur"))
    run("import_corpus", path, "--architect", "Passante")
    assert (parts(project), roles(project).architect) == (
        GUIDED | {"Guide": "other", "Passante": "architect"},
        "Passante",
    )
    run("import_corpus", path, *FLAGS)
    assert (parts(project), roles(project)) == (GUIDED, Roles("Guide", "Visiteur"))
    before = rows()
    assert [run("import_corpus", path, *flags)[:11] for flags in ((), FLAGS)] == ["Nothing new"] * 2
    assert rows() == before


def test_obvious_names_have_their_roles_and_can_be_swapped(project, tours):
    said = run("import_corpus", tours.with_name("help.jsonl"))
    assert "going by their names, “assistant” is the Architect, “user” is the Builder" in said
    assert (parts(project)["system"], roles(project)) == ("other", Roles("assistant", "user"))
    run("import_corpus", tours.with_name("help.jsonl"), "--architect", "user", "--builder", "assistant")
    assert parts(project) == {"system": "other", "user": "architect", "assistant": "builder"}


def test_of_two_speakers_the_other_gets_the_other_role_whatever_their_names(project, tmp_path):
    path = save(tmp_path, {"t.csv": b"dialogue,speaker,text\n1,Architect,a\n1,Builder,b\n"})
    run("import_corpus", path, "--architect", "Builder")
    assert (parts(project), roles(project)) == (
        {"Builder": "architect", "Architect": "builder"},
        Roles("Builder", "Architect"),
    )


def test_speakers_share_a_role_and_each_corpus_has_its_own(project, tours):
    run("import_corpus", tours.parent, "--architect", "Guide", "--architect", "Passante")
    found = {corpus.name: corpus.roles for corpus in project.corpora.all()}
    assert found == {"tours": Roles("Guide / Passante", "Builder"), "help": Roles("assistant", "user")}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--architect", "Gide"], "No speaker is called “Gide”. The speakers are “Guide”, “Visiteur” and “Passante”."),
        (["--architect", "Guide", "--builder", "GUIDE"], "cannot be both"),
        (["--corpus", "cubes"], "“Cubes” has a world, unlike these files"),
    ],
)
def test_flags_that_cannot_be_followed_change_nothing(project, tours, flags, message):
    make_cube_games(project, 1)
    before = rows()
    with pytest.raises(CommandError, match=message):
        run("import_corpus", tours, *flags)
    assert rows() == before


def test_more_dialogues_join_a_renamed_corpus_in_its_roles_and_a_reused_id_is_pointed_out(project, tours):
    run("import_corpus", tours, *FLAGS)
    rename_corpus(project=project, pk=project.corpora.get().pk, name="Visites")
    messages = project.games.get(name="2").version.events
    reworded = "".join(f"2,{each.speaker},Autre chose {n}.\n" for n, each in enumerate(messages))
    more = save(tours.parent, {"june.csv": f"dialogue,speaker,text\n3,Guide,Suivez-moi.\n{reworded}".encode()})
    said = run("import_corpus", more / "june.csv", "--corpus", "visites")
    assert "The text of 1 dialogue has changed, as in 2." in said
    assert (project.games.count(), parts(project), roles(project)) == (3, GUIDED, Roles("Guide", "Visiteur"))


@pytest.mark.parametrize("later", ["1,A,Merci.,\n", "1,A,Salut.,test\n1,B,Merci.,test\n"])
def test_another_dialogue_with_the_same_id_does_not_take_its_place(project, tmp_path, later):
    tables = {"a.csv": "1,A,Bonjour.,train\n1,B,Oui ?,train\n", "b.csv": later}
    save(tmp_path, {name: f"dialogue,speaker,text,split\n{body}".encode() for name, body in tables.items()})
    run("import_corpus", tmp_path / "a.csv", "--corpus", "Visites")
    before = rows()
    with pytest.raises(CommandError, match="“Visites” has another dialogue with the id 1"):
        run("import_corpus", tmp_path / "b.csv", "--corpus", "Visites")
    assert rows() == before


def test_the_api_takes_the_same_and_never_asks(manager):
    project = manager.project
    assert upload(manager, {"tours.csv": TOURS}, "api-imports", corpus="Visites").status_code == 202
    assert "Nobody in “Visites” has a role" in run_jobs()[0].message
    upload(
        manager,
        {"tours.csv": TOURS},
        "api-imports",
        corpus="Visites",
        architect=["Guide", "Passante"],
        builder="Visiteur",
    )
    run_jobs()
    assert (project.corpora.get().name, parts(project)) == ("Visites", GUIDED | {"Passante": "architect"})


def answers(*chosen, corpus):
    return {"corpus": corpus} | {f"role-{number}": role for number, role in enumerate(chosen)}


def test_the_page_previews_a_small_upload_at_once_and_imports_only_when_it_is_answered(manager):
    project, client = manager.project, client_for(manager)
    address = upload(manager, {"tours.csv": TOURS + "3,Guide,Où ?,,odd\n".encode()}).url
    shown = client.get(address)
    [corpus] = shown.context["preview"].corpora
    assert (corpus.name, corpus.dialogues, corpus.messages, corpus.splits) == ("tours", 2, 6, {"val": 1, "train": 1})
    assert [(each.name, each.messages) for each in shown.context["preview"].speakers] == [
        ("Guide", 3),
        ("Visiteur", 2),
        ("Passante", 1),
    ]
    assert all(text in shown.text for text in ("أين السوق؟", "“dev” was read as val", "its split is “odd”"))
    assert address in client.get(url("import", project)).text
    assert (run_jobs(), project.corpora.count()) == ([], 0)

    client.post(address, answers("architect", "builder", "other", corpus="Visites"))
    assert GONE in client.post(address, answers("other", "other", "other", corpus="Twice"), follow=True).text
    assert [job.state for job in run_jobs()] == ["done"]
    assert (project.corpora.get().name, parts(project), open_questions(project)) == ("Visites", GUIDED, [])


def test_a_job_previews_an_archive_and_the_page_can_take_obvious_roles_away(manager):
    project, client = manager.project, client_for(manager)
    assert upload(manager, {"logs.zip": archive({"help.jsonl": HELP}, ".zip")}).url == url("import", project)
    [job] = run_jobs()
    address = url(job.route[0], project, *job.route[1:])
    assert [each.role for each in client.get(address).context["preview"].speakers] == ["builder", "architect", "other"]
    assert not project.games.exists()
    client.post(address, answers("other", "architect", "other", corpus="help"))
    run_jobs()
    assert parts(project) == {"system": "other", "user": "other", "assistant": "architect"}


def test_an_answer_leaves_the_mdc_in_the_same_upload_as_it_is(manager):
    address = upload(manager, {"t.json": GRAPHS, **MSDC}).url
    client_for(manager).post(address, answers("builder", "architect", "other", corpus="All"))
    run_jobs()
    assert parts(manager.project) == GUIDED | {"Architect": "architect", "Builder": "builder"}
    assert sorted(corpus.name for corpus in manager.project.corpora.all()) == ["MDC", "t"]


@pytest.mark.parametrize("files", [{"mdc.zip": archive(MDC, ".zip")}, MSDC, {"own.jsonl": own_file(own_game("a"))}])
def test_files_that_give_their_roles_take_one_click(manager, files):
    assert upload(manager, files).url == url("import", manager.project)
    assert ([job.state for job in run_jobs()], manager.project.games.count()) == (["done"], 1)


def test_a_name_that_will_not_do_keeps_the_answers_and_discarding_leaves_nothing(manager):
    make_cube_games(manager.project, 1)
    client, address = client_for(manager), upload(manager, {"tours.csv": TOURS}).url
    shown = client.post(address, answers("architect", "builder", "other", corpus="cubes"))
    assert "That corpus has a world" in shown.text
    assert '<option value="architect" selected>' in shown.text
    stranger = make_member(make_project("other"), "manager")
    assert GONE in client_for(stranger).get(address.replace("/main/", "/other/"), follow=True).text
    client.post(address, {"discard": ""})
    clear_nameless()
    assert (run_jobs(), StoredFile.objects.count()) == ([], 0)


def test_a_former_name_does_not_lead_other_dialogues_into_a_renamed_corpus(manager, tours):
    project, client = manager.project, client_for(manager)
    run("import_corpus", tours, "--corpus", "Visites", "--architect", "Guide")
    rename_corpus(project=project, pk=project.corpora.get().pk, name="Pilot")
    address = upload(manager, {"help.jsonl": HELP}).url
    shown = client.post(address, answers("builder", "architect", "other", corpus="Visites"))
    assert "Files still find the corpus “Pilot” by that name." in shown.text
    assert run_jobs() == []


@pytest.mark.parametrize(("flags", "rest"), [(FLAGS, ", and <bdi>Visiteur</bdi>"), (FLAGS[:2], "")])
def test_the_corpora_page_names_a_builder_only_if_there_is_one(manager, tours, flags, rest):
    run("import_corpus", tours, *flags)
    assert f"whose turns studies judge{rest}</dd>" in client_for(manager).get(url("corpora", manager.project)).text
