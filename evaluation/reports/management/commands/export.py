from argparse import SUPPRESS
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.assignments.pools import find_pool
from annotator.discourse.exports.command import add_graph_arguments, export_graphs
from annotator.errors import UserError
from evaluation.reports.files.catalogue import FILES, make_file
from evaluation.reports.reporting import StudySource
from evaluation.stats.study_report import DEMO
from evaluation.studies.models import Study


class Command(ProjectCommand):
    help = "Write a study's results, or discourse graphs, to files."

    def add_arguments(self, parser: CommandParser) -> None:
        kinds = parser.add_subparsers(dest="kind", required=True)
        study = kinds.add_parser("study", help="a study's judgments, statistics, tables, charts, file or bundle")
        study.add_argument("study", nargs="?", metavar="STUDY", help="its name or number, if there are several")
        study.add_argument(
            "--to", metavar="FILE", help=f"one of {', '.join(FILES)}, or a table's KEY.csv or KEY.svg (default: all)"
        )
        study.add_argument("--names", action="store_true", help="add evaluators' names to the judgments")
        study.add_argument(
            "-o", "--output", type=Path, required=True, metavar="OUT", help="a folder; with --to, a file"
        )
        graphs = kinds.add_parser("graphs", help="discourse graphs")
        add_graph_arguments(graphs)
        for each in (study, graphs):
            each.add_argument("--project", default=SUPPRESS, help="the project, if there are several")

    def _find(self, wanted: str | None) -> Study:
        studies = Study.objects.filter(project=self.project)
        likely = studies.filter(demo=None) or studies
        return likely[0] if wanted is None and len(likely) == 1 else find_pool(studies, wanted or "")

    def _export_study(self, *, study: str | None, to: str | None, names: bool, output: Path, **_: Any) -> None:
        source = StudySource(self._find(study), names=names)
        # `-o bundle.zip` says which file is wanted, and can hardly be meant as a folder.
        to = to or (output.name if output.name in FILES else None)
        if not to and output.suffix in {Path(name).suffix for name in FILES}:
            raise UserError(f"Say with --to what to write to {output}: one of {', '.join(FILES)}.")
        wanted = {output / to if output.is_dir() else output: to} if to else {output / name: name for name in FILES}
        files = {}
        for done, (path, name) in enumerate(wanted.items()):
            self.progress("Making files", done, len(wanted))
            files[path] = make_file(source, name)
        for path, content in files.items():
            self.write_file(path, content)
        self.say(
            f"Wrote {next(iter(files)) if to else f'{len(files)} files to {output}'}.{f' {DEMO}' * source.record.demo}"
        )

    def handle(self, **options: Any) -> None:
        if options["kind"] == "graphs":
            export_graphs(self, options)
        else:
            self._export_study(**options)
