"""Making people and material for tests. The demo's games stand in for a corpus."""

from itertools import count

from django.test import Client

from annotator.accounts.models import Project, User
from annotator.demo_games import demo_games
from annotator.discourse.graphs import build_imported_graph
from annotator.formats.material import Material
from annotator.jobs import running
from annotator.jobs.models import Queue, Worker
from annotator.library import staging
from annotator.library.importing import store_material
from annotator.library.planning import Plan
from annotator.progress import silent

_numbers = count(1)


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
