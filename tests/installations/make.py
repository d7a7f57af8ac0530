"""Makes the small installation, and the bundle, that every later version must open.
Its people and their work are simulated.

Run it once for each release that changes the schema, and never change a stored one:

    BLOCKTALK_HOME=$(mktemp -d) python -m tests.installations.make
"""

import json
import os
from importlib.metadata import version
from pathlib import Path

import django

FOLDER = Path(__file__).parent


def fill():
    from django.core.files.base import ContentFile
    from django.core.files.storage import default_storage

    from annotator.accounts.projects import first_project
    from annotator.accounts.tokens import create_token
    from annotator.discourse.campaigns import reviewing
    from parser_worker.site.demo import load_demo_once
    from tests.annotator.discourse.campaigns import scenes
    from tests.factories import make_member
    from tests.server import PASSWORD
    from tests.study_factories import judge_all, make_study

    load_demo_once()
    project = first_project()
    manager = make_member(project, "manager", "maya")
    manager.user.set_password(PASSWORD)
    manager.user.save()
    study = make_study(project, count=4, games=2, name="Étude 一")
    for number, labels in enumerate([("Full", "None"), ("Full", "None"), ("Partial", "None")]):
        member = make_member(project, "evaluator", f"evaluator-{number}")
        judge_all(study, member, lambda shown, labels=labels: {"acts": ["Other"], "correctness": labels[shown.pk % 2]})
    team = scenes.make_team(project, "ann", "bob")
    campaign = scenes.make_campaign(manager, team, split="test")
    for member, name in zip(team, ("Result", "Comment"), strict=True):
        scenes.annotate(member, scenes.graphs_of(campaign, member)[0], (0, 1, "Elaboration"), (1, 2, name))
    review = reviewing.start_review(member=manager, item=campaign.entries[0])
    default_storage.save("uploads/kept", ContentFile(bytes(range(256))))
    graph = scenes.graphs_of(campaign)[0].pk
    routes = [
        "corpus/",
        f"studies/{study.pk}/file/",
        f"studies/{study.pk}/exports/judgments.json",
        f"graphs/{review.pk}/",
    ]
    routes += [f"graphs/{graph}/", f"graphs/{graph}/revisions/", f"graphs/{graph}/revisions/0/"]
    return create_token(user=manager.user, name="test"), routes


def read(token, route):
    from django.test import Client

    headers = {"Authorization": f"Bearer {token}", "Host": "localhost"}
    response = Client().get(f"/api/v1/projects/main/{route}", headers=headers)
    assert response.status_code == 200, (route, response.content)
    return response.json()


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.site.settings"
    django.setup()
    from django.core.management import call_command

    from annotator.site.backups import write_backup
    from annotator.site.database import prepare_database

    prepare_database()
    token, routes = fill()
    backup = FOLDER / f"{version('blocktalk')}.zip"
    write_backup(backup)
    call_command("export", "study", "--to", "bundle.zip", "-o", str(backup.with_suffix(".bundle")))
    expected = {"token": token, "replies": {route: read(token, route) for route in routes}}
    backup.with_suffix(".json").write_text(json.dumps(expected) + "\n")
