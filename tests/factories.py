"""Making people and material for tests. The demo's games stand in for a corpus."""

from itertools import count

from django.test import Client

from annotator.accounts.models import Project, User
from annotator.corpus.games import build_corpus
from annotator.corpus.models import DEMO_KEY, Corpus, Demo
from annotator.demo_games import demo_games
from annotator.discourse.graphs import build_imported_graph
from annotator.formats.corpora import MDC, GameEntry, Profile
from annotator.formats.material import Material
from annotator.jobs import running
from annotator.jobs.models import Queue, Worker
from annotator.library import staging
from annotator.library.importing import store_material
from annotator.library.planning import Plan
from annotator.progress import silent
from annotator.world.arena import Arena, Paint
from annotator.world.game import Message, Pick, Place, Pose
from annotator.world.roles import Roles

_numbers = count(1)
_TEN = ("white", "black", "grey", "brown", "pink", "red", "yellow", "green", "blue", "cyan")
CUBE_ARENA = Arena((0, 0, 0), (15, 15, 15), tuple(Paint(name, stock=30) for name in _TEN), north="-z")
CUBES = Profile("cubes", "Cubes", CUBE_ARENA, Roles("Instructor", "Follower"), "en", "Invented for tests.")
CHAT = Profile("visites", "Visites", None, Roles("Guide", "Visiteur"), "fr", "Invented for tests.")
_SIGHTS = ("la cathédrale", "le marché couvert", "l’écluse", "le théâtre", "la vieille forge")


def restart_numbers():
    """Names sort as text, so a seeded draw would change wherever earlier tests had left the numbers to gain a digit."""
    global _numbers
    _numbers = count(5001)


def make_project(slug=None):
    slug = slug or f"project-{next(_numbers)}"
    return Project.objects.create(slug=slug, name=slug.title())


def make_member(project, role, name=None):
    return project.members.create(user=User.objects.create(username=name or f"{role}-{next(_numbers)}"), role=role)


def client_for(member):
    client = Client()
    client.force_login(member.user)
    return client


def make_games(project, number=3, split="test"):
    """Real (not demo) games named as the MDC names them, each with its own target."""
    material, games = Material(), demo_games()
    for index in range(number):
        game, target = games[index % len(games)], f"C{next(_numbers)}"
        material.logs[f"B1-A2-{target}-1000"] = game.events
        material.targets[target], material.splits[target] = game.target, split
    store_material(project=project, material=material)
    return list(project.games.filter(name__in=material.logs).order_by("pk"))


def make_corpus(project, profile=MDC):
    corpus = build_corpus(profile)
    corpus.project = project
    corpus.save()
    return corpus


def move_to_demo(game):
    """Make a demo of this one game, in a copy of its corpus."""
    demo = Demo.objects.create(project=game.project)
    corpus = Corpus.objects.get(pk=game.corpus_id)
    corpus.pk, corpus.key, corpus.name, corpus.demo = None, DEMO_KEY, "Demo", demo
    corpus.save(force_insert=True)
    game.demo, game.corpus = demo, corpus
    game.save()


def chat_entry(name, index=0, split=""):
    """Invented French. The Guide speaks three times."""
    sight = _SIGHTS[index % len(_SIGHTS)]
    events = [
        Message("Visiteur", f"Bonjour, où se trouve {sight} ?", "builder"),
        Message("Guide", f"Pour voir {sight}, prenez la rue numéro {index + 1} à gauche.", "architect"),
        Message("Visiteur", "Avant ou après le pont ?", "builder"),
        Message("Guide", f"Juste après, puis marchez {index + 2} minutes.", "architect"),
        Message("Passante", "Attention, c’est fermé le lundi.", "other"),
        Message("Guide", f"C’est vrai, {sight} ouvre demain à neuf heures.", "architect"),
        Message("Visiteur", "Merci à vous deux !", "builder"),
    ]
    return GameEntry(CHAT.key, name, events, split)


def cube_entry(name, index=0, split=""):
    """Invented, and beyond the MDC's bounds. The Instructor speaks three times, and the target gets built."""
    x, z, colour = 12, 8 + index % 7, _TEN[1 + index % 9]
    start = [(x, 0, z, "white"), (x, 1, z, "white")]
    pose = Pose(8.0, 0.0, 2.0, 0.0, 0.0)
    events = [
        Message("Instructor", f"Put a {colour} block east of the white tower.", "architect", pose=pose),
        Place(colour, (x + 1, 0, z)),
        Message("Follower", "Like this?", "builder"),
        Message("Instructor", f"Yes. Now a white one on top of the {colour} one.", "architect"),
        Place("pink", (x + 1, 1, z)),
        Message("Instructor", f"That is pink, and tower {index + 1} needs white.", "architect"),
        Pick("pink", (x + 1, 1, z)),
        Place("white", (x + 1, 1, z)),
    ]
    blocks = [*start, (x + 1, 0, z, colour), (x + 1, 1, z, "white")]
    labels = {"instruction": "unclear" if index % 2 else "clear"}
    return GameEntry(CUBES.key, name, events, split, start, f"{name}-goal", blocks, labels)


def store_entries(project, profile, entries):
    """Returns the import's report."""
    return store_material(project=project, material=Material(corpora={profile.key: profile}, games=list(entries)))


def _make_entries(project, profile, make, number, split):
    entries = [make(f"{profile.key}-{next(_numbers)}", index, split) for index in range(number)]
    store_entries(project, profile, entries)
    return list(project.games.filter(name__in=[entry.id for entry in entries]).order_by("pk"))


def make_chat_games(project, number=3, split=""):
    """Games of the corpus Visites, which has no world."""
    return _make_entries(project, CHAT, chat_entry, number, split)


def make_cube_games(project, number=3, split=""):
    """Games of the corpus Cubes, each with a starting world and its own fixed target."""
    return _make_entries(project, CUBES, cube_entry, number, split)


def half_import(project, material):
    """An import that has written all its rows, and was killed before it could publish them."""
    run = staging.begin(project)
    staging.write_hidden(run, Plan(project, material).rows(silent))
    return run


def add_imported_graph(game, graph, file):
    """A graph as it is given, which an import would anchor first."""
    stored = build_imported_graph(graph, game.version.events, file)
    stored.game = game
    stored.save()
    return stored


def run_jobs():
    """Run what is queued, as a worker would, in this process. Returns the jobs as they ended."""
    worker, jobs = Worker.objects.get_or_create(name="test")[0], []
    while job := next(filter(None, (running.claim_next(worker, queue) for queue in Queue.values)), None):
        running.run(job)
        job.refresh_from_db()
        jobs.append(job)
    return jobs
