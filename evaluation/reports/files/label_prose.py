"""What a campaign's methods paragraph says of its labels."""

from collections.abc import Iterator, Mapping

from annotator.rubrics.rubric import Criterion
from annotator.wording import counted, series
from evaluation.reports.files.wording import printed
from evaluation.stats.campaign_report import CampaignResults
from evaluation.stats.label_answers import titles_of
from evaluation.stats.tables import Cell, Table

_COEFFICIENTS = {
    "alpha": "Krippendorff's nominal alpha",
    "ordinal_alpha": "ordinal alpha",
    "interval_alpha": "interval alpha",
    "masi_alpha": "alpha with the MASI distance",
    "fleiss": "Fleiss' kappa",
    "ac1": "Gwet's AC1",
    "raw": "raw agreement",
}


def in_words(cell: Cell) -> str:
    if cell.value is None:
        return f"undefined ({cell.reason})"
    shown = printed(cell, "coefficient", cell.n)
    return " ".join([shown.value, *shown.below])


def _question(criterion: Criterion, *, points: bool) -> str:
    size = len(criterion.options)
    kinds = {
        "single": f"one of {size} labels",
        "multiple": f"any of {size} labels",
        "scale": f"a scale of {size} points",
        "text": "free text",
        "spans": f"spans of words with {counted(size, 'label')}"
        + ", which can point at blocks" * points,
    }
    return f"“{criterion.label}” ({kinds[criterion.kind]})"


def label_design(results: CampaignResults) -> Iterator[str]:
    design = results.design
    scheme = design.asks
    if not scheme.asked:
        return
    units = "each unit" if scheme.actions else "each speech unit"
    if scheme.speaker:
        whose = "other speakers" if scheme.speaker == "other" else f"the {scheme.speaker.title()}"
        units = f"each speech unit of {whose}" + " and each action unit" * scheme.actions
    asked = [_question(each, points=each.name in scheme.pointing) for each in scheme.asked]
    yield f"For {units}, annotators answered {series(asked, 20)}."
    if not any(table.key == "label-suggestions" for table in results.tables):
        if results.facts.submitted:
            yield "No labels were pre-filled."
        return
    origin = f"the tagger “{design.tagger}”" if design.tagger else design.label_source
    facts = results.facts
    yield (
        f"Of the submitted graphs, {facts.submitted - facts.blank:,} started with labels from "
        f"{origin}, and {facts.blank:,} without them."
    )


def _row(table: Table | None, title: str) -> Mapping[str, Cell]:
    for row in table.rows if table else ():
        if table and row.labels == [title]:
            return {n.key: cell for n, cell in zip(table.columns, row.cells, strict=True) if cell}
    return {}


def label_agreement(results: CampaignResults) -> Iterator[str]:
    tables = {table.key: table for table in results.tables}
    for title in titles_of(results.design.asks.asked).values():
        if cells := _row(tables.get("label-agreement"), title):
            named = ((key, name) for key, name in _COEFFICIENTS.items() if key in cells)
            figures = [f"{name} was {in_words(cells[key])}" for key, name in named]
            units = counted(int(cells["units"].value or 0), "unit")
            yield f"On “{title}”, over {units} with two or more answers, {series(figures)}."
        if cells := _row(tables.get("span-agreement"), title):
            yield (
                f"On “{title}”, F1 between annotators was {in_words(cells['labelled_spans'])} over "
                f"whole spans and {in_words(cells['labelled_characters'])} over marked characters, "
                "each with their labels."
            )
        if (cells := _row(tables.get("span-blocks"), title)) and cells["both"].value:
            spans = counted(int(cells["both"].value), "span")
            yield (
                f"For the {spans} that both marked and pointed from, F1 over the blocks was "
                f"{in_words(cells['block_f1'])}."
            )
