from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from annotator.accounts.commands import ProjectCommand
from annotator.formats.files import read_file
from evaluation.studies.opening import open_study, problems
from evaluation.studies.study_files import load_study


class Command(ProjectCommand):
    help = "Make a study from a study file. `export` writes one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--open", action="store_true", dest="opens", help="open it; the file must hold every output"
        )

    @transaction.atomic
    def handle(self, *, file: Path, opens: bool, **_: Any) -> None:
        study = load_study(project=self.project, data=read_file(file), name=str(file), by=None)
        if opens:
            open_study(study=study)
        self.say(" ".join([f"Study {study.pk}, “{study}”, is {'open' if opens else 'a draft'}.", *problems(study)]))
