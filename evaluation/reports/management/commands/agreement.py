from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.formats.files import read_file
from annotator.site import commands
from annotator.wording import counted
from evaluation.reports.files.wording import printed
from evaluation.stats.agreement import Figure
from evaluation.stats.rater_table import MOST_OPTIONS, CriterionAgreement, table_agreement
from evaluation.stats.tables import figure_cell

# As R, pandas, SQL and spreadsheets write it.
_LIKE_MISSING = {"na", "<na>", "nan", "null", "#n/a", "-", "."}


def _line(name: str, figure: Figure) -> str:
    shown = printed(figure_cell(figure), "coefficient", figure.n)
    why = f" ({'; '.join(shown.below)})" if shown.below else ""
    return f"  {name:<42} {shown.value:>9}  {counted(figure.n, 'item')}{why}"


def _lines(criterion: str, found: CriterionAgreement) -> Iterator[str]:
    if not found.answers:
        yield f"{criterion}: no values, so agreement is undefined"
        return
    few = len(found.labels) <= MOST_OPTIONS
    labels = ", ".join(found.labels) if few else counted(len(found.labels), "label")
    answers = counted(found.answers, "answer")
    yield f"{criterion}: {answers} by {counted(found.raters, 'rater')} ({labels})"
    alpha = Figure(found.alpha, found.items, found.raw, found.reason)
    yield _line("Krippendorff's alpha, nominal", alpha)
    if found.masi_alpha:
        yield _line("Krippendorff's alpha, MASI", found.masi_alpha)
        yield from (_line(f"Alpha for {label}", figure) for label, figure in found.options.items())
    yield _line("Fleiss' kappa", found.fleiss_kappa)
    if found.raw is not None:
        yield _line("Raw agreement", Figure(found.raw, found.items, found.raw))


def _warnings(found: CriterionAgreement) -> Iterator[str]:
    for label in found.labels:
        if label.casefold() in _LIKE_MISSING:
            yield f"“{label}” counts as a label. If it means no answer, empty those cells."
    has_none = any(label.casefold() in ("none", "n/a") for label in found.labels)
    if found.empty and found.answers and not has_none:
        yield (
            f"no value in {counted(found.empty, 'row')}. If the table has been through pandas, "
            "that may have emptied “None” and “N/A”: read it with keep_default_na=False."
        )


class Command(commands.Command):
    help = (
        "Measure agreement in a table (CSV, TSV, XLSX, JSON or JSON Lines) "
        "of item, rater, criterion and value."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(self, *, file: Path, json: bool, **_: Any) -> None:
        found = table_agreement(read_file(file), str(file))
        for criterion, each in found.items():
            for warning in _warnings(each):
                self.stderr.write(f"{criterion}: {warning}")
        if json:
            self.say_json(found)
        else:
            self.say("\n\n".join("\n".join(_lines(*each)) for each in found.items()))
