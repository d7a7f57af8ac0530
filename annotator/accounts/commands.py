from typing import Any

from django.core.management import CommandParser

from annotator.accounts.models import Project
from annotator.accounts.projects import find_project
from annotator.site.commands import Command
from annotator.site.database import prepare_database


class ProjectCommand(Command):
    """A command that needs the database. `handle` finds the chosen project in `self.project`."""

    project: Project

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        about = "the project's name in its URL; needed only when there are several"
        parser.add_argument("--project", help=about)
        return parser

    def prepare(self, options: dict[str, Any]) -> None:
        prepare_database()
        self.project = find_project(options["project"])
