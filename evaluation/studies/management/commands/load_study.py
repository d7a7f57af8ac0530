from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.formats.files import read_file
from evaluation.studies.opening import problems
from evaluation.studies.study_files import load_and_open, load_study, unfinished_generators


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

    def handle(self, *, file: Path, opens: bool, **_: Any) -> None:
        load = load_and_open if opens else partial(load_study, by=None)
        name = str(file)
        study = load(project=self.project, data=read_file(file), name=name, progress=self.progress)
        state = "open" if opens else "a draft"
        self.say(" ".join([f"Study {study.pk}, “{study}”, is {state}.", *problems(study)]))
        if waiting := unfinished_generators(study):
            advice = "Then open the study from its page."
            self.say(f"A job will run {waiting} as soon as a worker is running. {advice}")
