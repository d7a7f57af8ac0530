"""What `score_utterances` and `score_actions` share."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from textwrap import fill
from typing import Any

from django.core.management import CommandParser
from msgspec.structs import replace

from annotator.accounts.commands import ProjectCommand
from annotator.formats.files import read_file
from annotator.notes import notes_so_far
from evaluation.reports.files.wording import caption, printed_row
from evaluation.reports.metrics.figures import UtteranceMetrics
from evaluation.reports.metrics.tables import NO_JUDGMENT, comparison_tables, heading
from evaluation.stats.tables import Table
from evaluation.studies.uploads import Upload

_WIDTH = 100


def _lines(table: Table) -> Iterator[str]:
    """A figure's interval and its n go on the lines below it."""
    grid = [[table.title, *(column.label for column in table.columns)]]
    for row in table.rows:
        printed = [[cell.value, *cell.below] if cell else [] for cell in printed_row(table, row)]
        grid += map(list, zip_longest(row.labels, *printed, fillvalue=""))
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    for label, *figures in grid:
        yield "  ".join([label.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip()
    yield fill(caption(table), _WIDTH)


class ScoringCommand(ProjectCommand):
    columns: str  # of its file, for the help

    def score(self, upload: Upload, corpus: str) -> UtteranceMetrics:
        raise NotImplementedError

    def add_arguments(self, parser: CommandParser) -> None:
        about = f"with {self.columns}, and perhaps system"
        parser.add_argument("file", type=Path, metavar="FILE", help=about)
        about = "the one whose games the file names, if their ids alone do not tell"
        parser.add_argument("--corpus", default="", metavar="NAME", help=about)
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(self, *, file: Path, corpus: str, json: bool, **_: Any) -> None:
        metrics = self.score(Upload(str(file), read_file(file)), corpus)
        for note in metrics.notes:
            self.stderr.write(note)
        if json:
            self.say_json(replace(metrics, notes=[*notes_so_far(), *metrics.notes]))
            return
        parts = [NO_JUDGMENT]
        for comparison in metrics.comparisons:
            parts.append(heading(comparison))
            parts += ["\n".join(_lines(table)) for table in comparison_tables(comparison)]
        self.say("\n\n".join(parts))
