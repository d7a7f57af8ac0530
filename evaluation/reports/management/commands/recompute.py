from pathlib import Path
from typing import Any

import msgspec
from django.core.management import CommandParser

from annotator.errors import InputError
from annotator.formats.files import read_file
from annotator.site import commands
from evaluation.reports.files.bundle import differences, read_bundle
from evaluation.reports.files.catalogue import FILES, Source, make_file
from evaluation.reports.files.prose import versions
from evaluation.stats.study_report import build_report, counted

_LISTED = 10


class Command(commands.Command):
    help = "Compute every figure again from a study's bundle, with no database, and compare them with the bundle's."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bundle", type=Path, metavar="BUNDLE")
        parser.add_argument("--json", action="store_true", help="print the recomputed statistics")
        parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="also write every export there")

    def handle(self, *, bundle: Path, json: bool, output: Path | None, **_: Any) -> None:
        read = read_bundle(read_file(bundle), str(bundle))
        source = Source(read.inputs)
        report = source.report = build_report(read.inputs, self.progress)
        if json:
            self.say_json(report)
        if found := list(differences(read.statistics, msgspec.to_builtins(report))):
            made = (
                "" if read.versions == versions() else f" It was made with {read.versions}, and this is {versions()}."
            )
            cause = f"recomputing gives {counted(len(found), 'difference')} from its statistics.{made}"
            raise InputError(str(bundle), "\n  ".join([cause, *found[:_LISTED]]))
        if output:
            for name in FILES:
                self.write_file(output / name, make_file(source, name))
        if not json:
            tables = report.tables + report.with_excluded
            figures = sum(cell is not None for table in tables for row in table.rows for cell in row.cells)
            self.say(
                f"Recomputed {counted(figures, 'figure')} in {counted(len(tables), 'table')}. All equal the bundle's."
            )
