"""Releases for tests to look into."""

import io
import zipfile
from secrets import token_hex

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from msgspec import to_builtins

from annotator.discourse.campaigns.reviewing import approve, start_review, submit
from evaluation.releases.freezing import freeze
from evaluation.releases.models import ReleaseFacts
from evaluation.releases.plans import ReleasePlan
from tests.annotator.discourse.campaigns.scenes import graphs_of, hand_over, save


def finish(manager, team, campaign, change=lambda graph: graph, number=None):
    """Everyone makes the same change to the first dialogues, and those are approved. Returns the reviews."""
    for member in team:
        for stored in graphs_of(campaign, member)[:number]:
            if (changed := change(stored.graph)) != stored.graph:
                save(member, stored, changed)
            hand_over(submit, member, stored)
    reviews = [start_review(member=manager, item=item) for item in campaign.entries[:number]]
    for review in reviews:
        hand_over(approve, manager, review)
    return reviews


def make_release(name, *campaigns, **words):
    plan = ReleasePlan(name, [each.pk for each in campaigns], **words)
    return freeze(project=campaigns[0].project, plan=plan, key=token_hex(8))


def bare_release(project):
    """A row and a file, for tests that want no further campaign."""
    file = default_storage.save("releases/bare", ContentFile(b"zip"))
    facts = to_builtins(ReleaseFacts(["Pilot"], False, 1, 2, 1, 0, {"test": 1}, None))
    return project.releases.create(
        name="1.0", stem="1.0", created=timezone.now(), file=file, size=3, plan_data={}, facts_data=facts
    )


def zip_of(release):
    with default_storage.open(release.file) as file:
        return file.read()


def files_of(release):
    with zipfile.ZipFile(io.BytesIO(zip_of(release))) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
