"""Runs inside a Blocktalk installation: opens a study, and signs people in. It prints what a client needs."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.db import connection
from django.db.models import Count
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotator.accounts.access import url
from annotator.accounts.models import Membership, Project, Role, User
from annotator.accounts.projects import first_project
from annotator.assignments.models import Assignment
from annotator.discourse.editing import copy_graph
from annotator.discourse.models import StoredGraph
from benchmarks.speed.blocktalk import judgment
from benchmarks.speed.workload import ANSWER
from evaluation.studies.models import Judgment, Sheet, Shown, Study
from evaluation.studies.opening import open_study
from evaluation.studies.participants import participant_of
from evaluation.studies.study_files import load_study


def new_member(project: Project, role: Role) -> Membership:
    return project.members.create(user=User.objects.create(username=uuid4().hex), role=role)


def cookies_of(member: Membership) -> dict[str, str]:
    client = Client()
    client.force_login(member.user)
    return {name: cookie.value for name, cookie in client.cookies.items()}


def _finish(study: Study, count: int) -> None:
    """Others have judged the first scenarios. It writes in bulk what `serve` and `submit` would."""
    items = study.items.filter(position__lt=count)
    orders = defaultdict(list)
    for scenario, text in Shown.objects.filter(scenario__item__in=items).values_list("scenario", "pk"):
        orders[scenario].append(text)
    for slot in range(study.overlap if count else 0):
        participant = participant_of(study, new_member(study.project, Role.EVALUATOR).user)
        assignments = Assignment.objects.bulk_create(
            Assignment(item_id=item, user=participant.user, slot=slot, state=Assignment.State.DONE) for item in orders
        )
        sheets = Sheet.objects.bulk_create(
            Sheet(assignment=each, participant=participant, number=number, order=orders[each.item_id], revision=1)
            for number, each in enumerate(assignments, 1)
        )
        Judgment.objects.bulk_create(
            Judgment(sheet=each, revision=1, key="k", answers=[ANSWER] * len(each.order), seconds=30, unblinded=False)
            for each in sheets
        )
    items.update(taken=study.overlap, full=True)


def seed(study_file: str, evaluators: int, finished: int) -> None:
    project = first_project()
    study = load_study(project=project, data=Path(study_file).read_bytes(), name=study_file, by=None)
    open_study(study=study)
    _finish(study, finished)
    manager = new_member(project, Role.MANAGER)
    graph = copy_graph(member=manager, original=StoredGraph.objects.latest("unit_count"))
    seeded = {
        "judging_url": url("study-work", project, study.pk),
        "next_url": url("api-next", project, study.pk),
        "graph_url": url("graph", project, graph.pk),
        "manager": cookies_of(manager),
        "evaluators": [cookies_of(new_member(project, Role.EVALUATOR)) for _ in range(evaluators)],
    }
    print(json.dumps(seeded))


def count_queries() -> None:
    study, client, counts = Study.objects.get(), Client(SERVER_NAME="localhost"), {}
    client.force_login(new_member(study.project, Role.EVALUATOR).user)

    def ask(name: str, method: str, path: str, body: object = None) -> Any:
        with CaptureQueriesContext(connection) as queries:
            response = client.generic(method, path, json.dumps(body), "application/json")
        if response.status_code >= 300:
            raise RuntimeError(f"{path} was answered with {response.status_code}.")
        counts[name] = len(queries)
        return response

    ask("page", "GET", url("study-work", study.project, study.pk))
    sheet = ask("claim", "POST", url("api-next", study.project, study.pk), {}).json()["sheet"]
    ask("draft", "PUT", sheet["draft_url"], {"revision": 0, "answers": judgment(sheet)["answers"]})
    ask("submit and next", "POST", sheet["submit_url"], judgment(sheet))
    print(json.dumps(counts))


def count_judgments() -> None:
    counts = Judgment.objects.values("sheet__assignment__item").annotate(n=Count("pk")).values_list("n", flat=True)
    print(json.dumps(list(counts)))
