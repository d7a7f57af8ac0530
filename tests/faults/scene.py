"""Run inside an installation: setting up its people and work, and reading out what it has stored."""

import json
from collections import Counter

from annotator.accounts.projects import first_project
from annotator.accounts.tokens import create_token
from annotator.assignments.models import Item
from annotator.discourse.history import graph_at
from annotator.discourse.models import StoredGraph
from annotator.jobs.models import Job
from annotator.sdrt.graph import Graph, Unit
from evaluation.studies.models import Judgment, Study
from evaluation.studies.tallies import Tallies
from tests.factories import make_games, make_member
from tests.study_factories import make_study


def set_up(evaluators, scenarios):
    project = first_project()

    def person(role):
        member = make_member(project, role, f"{role}-{project.members.count()}")
        return member.user, create_token(user=member.user, name="test")

    games = make_games(project, 80) if not project.games.real().exists() else project.games.real()
    study = make_study(project, count=scenarios, games=0)
    manager, token = person("manager")
    units = (Unit("a", 0, "A", "one"), Unit("b", 1, "A", "two"))
    graph = games[0].graphs.create(source="person", owner=manager, graph=Graph(units))
    tokens = [person("evaluator")[1] for _ in range(evaluators)]
    print(json.dumps({"study": study.pk, "graph": graph.pk, "manager": token, "evaluators": tokens}))


def stored(study, graph):
    judgments = Judgment.objects.filter(sheet__participant__study=study)
    judges = set(judgments.values_list("sheet__assignment__item", "sheet__assignment__user"))
    graph = StoredGraph.objects.get(pk=graph)
    graph_at(graph, 0)  # fails unless the revisions undo to the start
    jobs = Job.objects.filter(task="generate", parent=None)
    drafts = {job.pk: Study.objects.get(pk=job.arguments["study"]) for job in jobs}
    found = {
        "judgments": list(judgments.values_list("comment", "revision", "answers")),
        "judges": list(Counter(item for item, _ in judges).values()),
        "held": [(item.taken, item.assignments.exclude(slot=None).count()) for item in Item.objects.filter(pool=study)],
        "edits": list(graph.revisions.order_by("number").values_list("summary", "number")),
        "graph": [graph.revision, graph.link_count],
        "jobs": [
            [drafts[job.pk].pk, job.state, job.message, Tallies(drafts[job.pk]).missing()["planner"]] for job in jobs
        ],
    }
    print(json.dumps(found))
