from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from django.core.management import CommandParser
from django.db.models import QuerySet

from annotator.accounts.commands import ProjectCommand
from annotator.assignments.models import Pool
from annotator.assignments.pools import find_pool
from annotator.discourse.exports.command import add_graph_arguments, export_graphs
from annotator.discourse.models import Campaign
from annotator.errors import UserError
from evaluation.play.models import Room
from evaluation.releases.command import add_release_arguments, export_release
from evaluation.reports.discourse.campaign_files import campaign_source
from evaluation.reports.files.catalogue import CAMPAIGN_FILES, POSSIBLE_FILES
from evaluation.reports.files.paper import PAPER
from evaluation.reports.files.publication import Publication, make_file
from evaluation.reports.files.room_files import ROOM_FILES
from evaluation.reports.games.reporting import room_source
from evaluation.reports.reporting import StudySource, note_download
from evaluation.stats.campaign_record import STARTS, Scope
from evaluation.stats.study_report import DEMO
from evaluation.studies.models import Study

P = TypeVar("P", bound=Pool)
_TRAINED_ON = {"true": True, "false": False}


def _add_report_arguments(parser: ArgumentParser, kind: str, files: Iterable[str]) -> None:
    which = "its name or number, if there are several"
    parser.add_argument(kind, nargs="?", metavar=kind.upper(), help=which)
    what = f"one of {', '.join(files)}, or a table's KEY.csv or KEY.svg (default: all)"
    parser.add_argument("--to", metavar="FILE", help=what)
    where = "a folder; with --to, a file"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=where)


class Command(ProjectCommand):
    help = "Write a study's, a campaign's or a room's results, discourse graphs or a release."

    def add_arguments(self, parser: CommandParser) -> None:
        kinds = parser.add_subparsers(dest="kind", required=True)
        about = "a study's judgments, statistics, tables, charts, file or bundle"
        study = kinds.add_parser("study", help=about)
        _add_report_arguments(study, "study", POSSIBLE_FILES)
        about = "add evaluators' names to the judgments"
        study.add_argument("--names", action="store_true", help=about)
        about = f"the tables for {PAPER}, in place of those chosen on the report's page"
        study.add_argument("--tables", metavar="KEY,KEY", help=about)

        about = "a campaign's statistics, tables, charts or bundle"
        campaign = kinds.add_parser("campaign", help=about)
        _add_report_arguments(campaign, "campaign", CAMPAIGN_FILES)
        about = "put names for pseudonyms, except in the bundle"
        campaign.add_argument("--names", action="store_true", help=about)
        about = "compare only pairs of graphs that started so"
        campaign.add_argument("--start", choices=STARTS, help=about)
        about = "compare only dialogues that the parser was, or was not, trained on"
        campaign.add_argument("--trained-on", choices=_TRAINED_ON, help=about)

        room = kinds.add_parser("room", help="a room's games, answers, statistics or bundle")
        _add_report_arguments(room, "room", ROOM_FILES)

        graphs = kinds.add_parser("graphs", help="discourse graphs")
        add_graph_arguments(graphs)
        release = kinds.add_parser("release", help="a frozen version of the approved graphs")
        add_release_arguments(release)
        about = "the project, if there are several"
        for each in (study, campaign, room, graphs, release):
            each.add_argument("--project", default=SUPPRESS, help=about)

    def _find(self, pools: QuerySet[P], wanted: str | None) -> P:
        pools = pools.filter(project=self.project)
        likely = pools.filter(demo=None) or pools
        return likely[0] if wanted is None and len(likely) == 1 else find_pool(pools, wanted or "")

    def _source(self, *, kind: str, names: bool = False, **options: Any) -> Publication:
        if kind == "room":
            return room_source(self._find(Room.objects.all(), options["room"]), self.progress)
        if kind == "study":
            study = self._find(Study.objects.all(), options["study"])
            note_download(study, options["to"] or options["output"].name)
            source = StudySource(study, names=names)
            if tables := options["tables"]:
                if options["to"] not in (None, PAPER):
                    raise UserError(f"--tables chooses for {PAPER}, and not for {options['to']}.")
                source.choose([key.strip() for key in tables.split(",") if key.strip()])
            return source
        campaign = self._find(Campaign.objects.all(), options["campaign"])
        scope = Scope(options["start"] or "", _TRAINED_ON.get(options["trained_on"]))
        return campaign_source(campaign, scope, names=names, progress=self.progress)

    def _write(self, source: Publication, to: str | None, output: Path) -> None:
        listed = source.files
        # `-o bundle.zip` says which file is wanted, and can hardly be meant as a folder.
        to = to or (output.name if output.name in listed else None)
        if to:
            wanted = {output / to if output.is_dir() else output: to}
        elif output.suffix in {Path(name).suffix for name in listed}:
            raise UserError(f"Say with --to what to write to {output}: one of {', '.join(listed)}.")
        else:
            wanted = {output / name: name for name in listed}
        files = {}
        for done, (path, name) in enumerate(wanted.items()):
            self.progress("Making files", done, len(wanted))
            files[path] = make_file(source, name)
        for path, content in files.items():
            self.write_file(path, content)
        written = next(iter(files)) if to else f"{len(files)} files to {output}"
        self.say(f"Wrote {written}. {DEMO}" if source.demo else f"Wrote {written}.")

    def handle(self, **options: Any) -> None:
        if options["kind"] == "graphs":
            export_graphs(self, options)
        elif options["kind"] == "release":
            export_release(self, options)
        else:
            self._write(self._source(**options), options["to"], options["output"])
