from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from django.core.management import CommandParser

from annotator.errors import UserError
from annotator.formats.files import read_file
from annotator.site import commands
from annotator.wording import counted
from evaluation.reports.files.wording import printed, written
from evaluation.stats.agreement import NO_SHARED_ITEMS, Figure
from evaluation.stats.rater_table import measure_table
from evaluation.stats.ratings.choices import ABOUT, GIVEN_ONCE, Choices
from evaluation.stats.ratings.labels import number_of
from evaluation.stats.ratings.measures import MOST_OPTIONS, CriterionAgreement
from evaluation.stats.ratings.models import ModelAgreement
from evaluation.stats.tables import figure_cell


def _line(name: str, figure: Figure) -> str:
    shown = printed(figure_cell(figure), "coefficient", figure.n)
    why = f" ({'; '.join(shown.below)})" if shown.below else ""
    return f"  {name:<42} {shown.value:>9}  {counted(figure.n, 'item')}{why}"


def _model_lines(name: str, model: ModelAgreement) -> Iterator[str]:
    yield f"  {name}, a model judge:"
    for label, share in (("with", model.with_people), ("among", model.among_people)):
        reason = NO_SHARED_ITEMS if share is None else None
        figure = Figure(share, 0 if reason else model.items, None, reason)
        yield _line(f"  Raw agreement {label} people", figure)
    if model.winning_rate is None or model.advantage is None:
        yield f"    The alternative annotator test is undefined: {model.reason}"
        return
    tested = f"{len(model.people):,} of {len(model.people) + model.left_out:,} people tested"
    verdict = f"{'passes' if model.passes else 'does not pass'} the alternative annotator test"
    for label, value, after in (
        (f"Winning rate, epsilon {model.epsilon:g}", model.winning_rate, verdict),
        ("Advantage", model.advantage, tested),
    ):
        yield f"    {label:<40} {written(value, 'coefficient'):>9}  {after}"


def _epsilon(written: str) -> float:
    if (number := number_of(written)) is None or not 0 <= number <= 1:
        raise UserError(
            f"--epsilon must be a number from 0 to 1, such as 0.1, and not “{written}”."
        )
    return number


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
    if found.ordinal_alpha and found.interval_alpha:
        yield _line("Krippendorff's alpha, ordinal", found.ordinal_alpha)
        yield _line("Krippendorff's alpha, interval", found.interval_alpha)
    if found.masi_alpha:
        yield _line("Krippendorff's alpha, MASI", found.masi_alpha)
        yield from (_line(f"Alpha for {label}", figure) for label, figure in found.options.items())
    yield _line(f"Fleiss' kappa, items with {found.fleiss_answers} answers", found.fleiss_kappa)
    if found.raw is not None:
        yield _line("Raw agreement", Figure(found.raw, found.items, found.raw))
    for name, model in found.models.items():
        yield from _model_lines(name, model)


class Command(commands.Command):
    help = (
        "Measure agreement in a table of ratings (CSV, TSV, XLSX, JSON or JSON Lines). "
        "It finds the columns itself and says how. In a column's name, * stands for anything."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--json", action="store_true", help="print JSON")
        for name, about in ABOUT.items():
            if name in GIVEN_ONCE:
                parser.add_argument(f"--{name}", metavar=GIVEN_ONCE[name], help=about)
            else:
                thing = {"missing": "MARK", "model": "NAME"}.get(name, "COLUMN")
                about = f"{about} (may be repeated)"
                parser.add_argument(f"--{name}", action="append", metavar=thing, help=about)

    def handle(self, *, file: Path, json: bool, **options: Any) -> None:
        given = {name: options[name] for name in ABOUT if options[name] not in (None, "")}
        if "epsilon" in given:
            given["epsilon"] = _epsilon(str(given["epsilon"]))
        choices = msgspec.convert(given, Choices)
        found = measure_table(read_file(file), str(file), choices)
        for note in found.notes:
            self.stderr.write(note)
        if json:
            self.say_json(found.criteria)
        else:
            self.say("\n\n".join("\n".join(_lines(*each)) for each in found.criteria.items()))
