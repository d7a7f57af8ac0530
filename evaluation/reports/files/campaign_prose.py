"""A methods paragraph, filled with one campaign's facts."""

from collections.abc import Iterator

from annotator.wording import counted, series
from annotator.world.roles import MDC_ROLES
from evaluation.reports.files.wording import printed
from evaluation.stats.campaign_record import CorpusFacts
from evaluation.stats.campaign_report import CampaignResults
from evaluation.stats.resampling import RESAMPLES
from evaluation.stats.tables import Table


def _corpus(corpus: CorpusFacts) -> str:
    roles = corpus.roles
    named = "" if roles == MDC_ROLES else f" (with the roles {roles.architect} and {roles.builder})"
    return f"the corpus “{corpus.name}”{named}"


def _design(results: CampaignResults) -> Iterator[str]:
    design = results.design
    facts = results.facts
    yield (
        f"The campaign covers {counted(design.dialogues, 'dialogue')}, each to be annotated with "
        f"a discourse graph by {counted(design.overlap, 'annotator')}."
    )
    if design.corpora:
        yield f"The dialogues come from {series([_corpus(each) for each in design.corpora])}."
    yield (
        f"In all, {counted(facts.annotators, 'annotator')} submitted {facts.submitted:,} of the "
        f"{counted(facts.assigned, 'planned graph')}."
    )
    if design.start == "blank":
        yield "Annotators started from units with no links."
    else:
        suggested = f"links suggested by the parser “{design.parser}”"
        origin = suggested if design.start == "parser" else "the imported links"
        yield (
            f"Of those submitted, {facts.submitted - facts.blank:,} started from {origin}, "
            f"and {facts.blank:,} from no links."
        )
    if design.rounds:
        yield f"The design has {counted(design.rounds, 'round')} of review for each dialogue."
    else:
        yield "The design has no review."


def _figure(overall: Table, key: str) -> str:
    """Of the first row, which pools every pair."""
    cell = overall.column(key)[0]
    assert cell is not None
    shown = printed(cell, "coefficient")
    if cell.value is None:
        return f"undefined ({cell.reason})"
    return " ".join([shown.value, *shown.below])


def _agreement(overall: Table, seed: int) -> Iterator[str]:
    if not overall.rows:
        yield "Agreement is undefined, since there are no two graphs of one dialogue to compare."
        return
    dialogues = counted(int(overall.values("dialogues")[0]), "dialogue")
    yield "Agreement uses each graph as it was first submitted, before any review."
    yield "Units are matched by their spans."
    yield (
        f"Pooled over every two graphs of a dialogue ({dialogues}), F1 was "
        f"{_figure(overall, 'link_f1')} over directed links and {_figure(overall, 'typed_f1')} "
        "over typed links."
    )
    averaged = ", averaged over the pairs of annotators" if len(overall.rows) > 1 else ""
    yield (
        f"Cohen's kappa on the types of shared links (n = {overall.values('kappa_n')[0]:,}"
        f"{averaged}) was {_figure(overall, 'kappa')}."
    )
    if overall.column("boundary_f1")[0]:
        yield f"Segmentations differed, with a boundary F1 of {_figure(overall, 'boundary_f1')}."
    if any(cell and cell.low is not None for cell in overall.rows[0].cells):
        number = int(overall.values("clusters")[0])
        clusters = f"{counted(number, 'cluster')}: targets, or dialogues that have none"
        if overall.resampled == "dialogues":
            clusters = counted(number, "dialogue")
        yield (
            f"Brackets hold 95% expanded percentile intervals from {RESAMPLES:,} bootstrap "
            f"resamples (seed {seed}) of {clusters}."
        )


def campaign_methods(results: CampaignResults) -> str:
    overall = next(table for table in results.tables if table.key == "agreement")
    return " ".join([*_design(results), *_agreement(overall, results.design.seed), *results.notes])
