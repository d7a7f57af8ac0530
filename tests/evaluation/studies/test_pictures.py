"""Who sees the pictures of a study's texts, and where they travel."""

import base64
import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from annotator.errors import InputError
from annotator.storage.models import StoredFile
from evaluation.studies.opening import open_study
from evaluation.studies.pictures import forget_unused_pictures, pictures_of
from evaluation.studies.study_files import load_study
from tests.crowd_workers import Worker
from tests.factories import client_for, make_games, make_member, make_project
from tests.pictures import picture
from tests.study_factories import copy_study, make_study

STEP = {"name": "Pilot", "overlap": 1, "claim_minutes": 60, "access": "crowd", "context": 7, "controls": 0}


def test_a_picture_goes_wherever_its_text_does_and_nowhere_else(manager, project):
    study, client = make_study(project, opened=False), client_for(manager)
    steps = f"/p/main/studies/{study.pk}/setup"

    def upload(data):
        return client.post(f"{steps}/markdown/", {"picture": SimpleUploadedFile("plan.png", data)}).json()

    assert "plan.png: this is not a whole PNG" in upload(b"<svg/>")["message"]
    used, unused = (upload(picture(colour=each))["source"].removeprefix("picture:") for each in ("red", "blue"))
    refused = client.post(f"{steps}/evaluators/", STEP | {"consent": "![x](https://example.org/x.png)"})
    assert "Only uploaded pictures are shown" in refused.context["form"].errors["consent"][0]
    client.post(f"{steps}/evaluators/", STEP | {"consent": f"**Read** ![A plan](picture:{used})"})
    study.refresh_from_db()
    open_study(study=study)

    worker = Worker(study)
    folder = f"{worker.page}pictures/"
    assert f'<strong>Read</strong> <img src="{folder}{used}" alt="A plan">' in worker.client.get(worker.page).text
    shown = worker.client.get(folder + used)
    assert (shown["Content-Type"], shown["X-Content-Type-Options"]) == ("image/png", "nosniff")
    assert worker.client.get(folder + unused).status_code == 404
    elsewhere = Worker(make_study(project, games=0, crowd=study.design.crowd), "w2")
    for stranger in (elsewhere.client, client_for(make_member(project, "evaluator"))):
        assert stranger.get(folder + used).status_code == 404
    assert Client().get(folder + used).status_code == 302

    StoredFile.objects.update(created=timezone.now() - timedelta(days=8))
    forget_unused_pictures()
    assert [client.get(folder + name).status_code for name in (used, unused)] == [200, 404]
    assert pictures_of(copy_study(study=study)) == {used: shown.content}
    file = json.loads(client.get(f"/p/main/studies/{study.pk}/study.json").getvalue())
    other = make_project()
    make_games(other, 3)
    loaded = load_study(project=other, data=json.dumps(file | {"scenarios": []}).encode(), name="s.json", by=None)
    assert pictures_of(loaded) == {used: shown.content}


def test_a_study_file_may_name_its_pictures_as_it_likes(project):
    make_games(project, 3)

    def load(**pictures):
        design = {"sampling": {"count": 2}, "instructions": "![a](picture:plan) ![b](picture:plan2)"}
        coded = {name: base64.b64encode(data).decode() for name, data in pictures.items()}
        file = {"name": "Pilot", "design": design, "pictures": coded}
        return load_study(project=project, data=json.dumps(file).encode(), name="s.json", by=None)

    assert len(pictures_of(load(plan=picture(), plan2=picture("JPEG")))) == 2
    with pytest.raises(InputError, match="no “picture:plan”"):
        load(plan2=picture())
    with pytest.raises(InputError, match="not a whole PNG"):
        load(plan=b"<svg/>", plan2=picture())
