"""The releases' side of the `export` command."""

from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.files.storage import default_storage

from annotator.accounts.audit import record
from annotator.accounts.commands import ProjectCommand
from annotator.accounts.deeds import quoted
from annotator.accounts.models import Project
from annotator.assignments.pools import find_pool
from annotator.discourse.models import Campaign
from annotator.errors import UserError
from annotator.limits import MB
from annotator.wording import listed
from evaluation.releases.freezing import freeze
from evaluation.releases.models import Release, stem_of
from evaluation.releases.plans import WORDS, ReleasePlan
from evaluation.releases.tasks import outcome


def add_release_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="its name (default: the latest)")
    where = "a .zip file, or a folder to put it in"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=where)
    about = "freeze a new release of this campaign first; repeat it for several"
    parser.add_argument("--campaign", action="append", metavar="CAMPAIGN", help=about)
    for name in WORDS:
        parser.add_argument(f"--{name}", default="", metavar="TEXT", help="for a new datasheet")


def _find(project: Project, name: str | None) -> Release:
    releases = project.releases.order_by("-pk")
    if found := (releases.filter(stem=stem_of(name)) if name else releases).first():
        return found
    problem = f"No release is called “{name}”. " if name else ""
    known = listed(releases.values_list("name", flat=True)) or "no release"
    raise UserError(f"{problem}This project has {known}. To freeze a new one, add --campaign.")


def _freeze(command: ProjectCommand, options: dict[str, Any]) -> Release:
    project = command.project
    campaigns = Campaign.objects.filter(project=project)
    chosen = [find_pool(campaigns, each).pk for each in options["campaign"]]
    plan = ReleasePlan(options["name"] or "", chosen, *(options[name] for name in WORDS))
    release = freeze(project=project, plan=plan, key=uuid4().hex, progress=command.progress)
    record(f"Froze the release {quoted(release)}, by a command", actor=None, project=project)
    command.say(outcome(release))
    return release


def export_release(command: ProjectCommand, options: dict[str, Any]) -> None:
    output: Path = options["output"]
    if options["campaign"]:
        release = _freeze(command, options)
    elif any(options[name] for name in WORDS):
        raise UserError("A release never changes. To freeze a new one, add --campaign.")
    else:
        release = _find(command.project, options["name"])
    if output.is_dir() or output.suffix.lower() != ".zip":
        output /= release.file_name
    with default_storage.open(release.file) as file:
        command.write_file(output, iter(partial(file.read, MB), b""))
    command.say(f"Wrote {output}. Its SHA-256 is {release.sha256}.")
