from pathlib import Path
from typing import Any

import msgspec
from django.core.management import CommandParser

from annotator.errors import InputError, UserError
from annotator.formats.files import read_file
from annotator.site import commands
from annotator.wording import counted
from evaluation.reports.files.bundle_reading import Bundle, read_bundle
from evaluation.reports.files.catalogue import CampaignSource, Source
from evaluation.reports.files.checking import Check
from evaluation.reports.files.prose import versions
from evaluation.reports.files.publication import Publication, make_file
from evaluation.reports.files.room_files import RoomSource
from evaluation.stats.analysis import Inputs
from evaluation.stats.campaign_report import campaign_results
from evaluation.stats.campaign_submissions import Submissions
from evaluation.stats.games.record import RoomRecord
from evaluation.stats.games.report import build_room_report
from evaluation.stats.study_report import build_report

_LISTED = 10


class Command(commands.Command):
    help = "Compute every figure of a study's, a campaign's or a room's bundle again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bundle", type=Path, metavar="BUNDLE")
        parser.add_argument("--json", action="store_true", help="print the recomputed statistics")
        about = "also write every export there"
        parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help=about)

    def _recomputed(self, read: Bundle) -> Publication:
        if isinstance(read.inputs, RoomRecord):
            return RoomSource(read.inputs, build_room_report(read.inputs, self.progress))
        if not isinstance(read.inputs, Inputs):
            record, scope = read.inputs
            submissions = Submissions(record, scope, self.progress)
            return CampaignSource(record, campaign_results(submissions))
        source = Source(read.inputs)
        source.report = build_report(read.inputs, self.progress)
        return source

    def handle(self, *, bundle: Path, json: bool, output: Path | None, **_: Any) -> None:
        read = read_bundle(read_file(bundle), str(bundle))
        source = self._recomputed(read)
        report = source.report
        if json:
            self.say_json(report)
        try:
            check = Check(read.statistics, msgspec.to_builtins(report))
        except UserError as error:
            raise InputError(str(bundle), str(error)) from None
        if found := list(check.differences()):
            cause = f"recomputing gives {counted(len(found), 'difference')} from its statistics."
            if read.versions != versions():
                cause += f" It was made with {read.versions}, and this is {versions()}."
            raise InputError(str(bundle), "\n  ".join([cause, *found[:_LISTED]]))
        if output:
            for name in source.files:
                self.write_file(output / name, make_file(source, name))
        if not json:
            new = f" It lacks {check.new:,} more that this version computes." if check.new else ""
            figures = counted(check.compared, "figure")
            self.say(f"Recomputed {figures}. All equal the bundle's.{new}")
