from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from annotator.accounts.commands import ProjectCommand
from annotator.errors import InputError
from annotator.formats.files import read_file
from evaluation.studies.drafts import missing_outputs
from evaluation.studies.opening import open_study, problems
from evaluation.studies.study_files import load_study


class Command(ProjectCommand):
    help = "Make a study from a study file. `export` writes one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--open",
            action="store_true",
            dest="opens",
            help="open it; the file must hold every output",
        )

    @transaction.atomic
    def handle(self, *, file: Path, opens: bool, **_: Any) -> None:
        study = load_study(project=self.project, data=read_file(file), name=str(file), by=None)
        missing = missing_outputs(study)
        generators = [system.name for system in study.design.systems if system.generator]
        waiting = ", ".join(name for name in generators if missing[name])
        if opens and waiting:
            advice = "Load it without --open, and open it from its page afterwards."
            raise InputError(str(file), f"a job has yet to run {waiting}. {advice}")
        if opens:
            open_study(study=study)
        state = "open" if opens else "a draft"
        self.say(" ".join([f"Study {study.pk}, “{study}”, is {state}.", *problems(study)]))
        if waiting:
            advice = "Then open the study from its page."
            self.say(f"A job will run {waiting} as soon as a worker is running. {advice}")
