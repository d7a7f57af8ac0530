"""A methods paragraph, filled with one campaign's facts."""

from collections.abc import Iterator

from annotator.wording import counted, series
from annotator.world.roles import MDC_ROLES
from evaluation.reports.files.label_prose import in_words, label_agreement, label_design
from evaluation.stats.campaign_record import CorpusFacts, TrainingFacts
from evaluation.stats.campaign_report import CampaignResults
from evaluation.stats.resampling import RESAMPLES
from evaluation.stats.tables import Table

_QUOTED = ("agreement", "label-agreement", "span-agreement", "span-blocks")


def _corpus(corpus: CorpusFacts) -> str:
    roles = corpus.roles
    named = "" if roles == MDC_ROLES else f" (with the roles {roles.architect} and {roles.builder})"
    return f"the corpus “{corpus.name}”{named}"


def _training(training: TrainingFacts) -> Iterator[str]:
    if training.dialogues:
        size = counted(training.dialogues, "dialogue")
        yield f"Annotators first did a training round of {size}, and saw it corrected against gold."
    if training.pass_mark:
        later = f", {training.retried:,} of them at a later try" if training.retried else ""
        passed = counted(training.passed, "annotator")
        yield f"The pass mark was an F1 of {training.pass_mark}%, and {passed} reached it{later}."
    if training.admitted:
        yield f"A manager let {counted(training.admitted, 'annotator')} through without passing."
    if training.checks:
        checks = counted(training.checks, "gold dialogue")
        yield f"Each annotator also had {checks} among their own, unmarked."
    yield "Gold dialogues are left out of the counts and the agreement."


def _design(results: CampaignResults) -> Iterator[str]:
    design = results.design
    facts = results.facts
    scheme = design.asks
    asked = ["a discourse graph"] * scheme.asks_links + ["labels"] * bool(scheme.asked)
    yield (
        f"The campaign covers {counted(design.dialogues, 'dialogue')}, each to be annotated with "
        f"{series(asked)} by {counted(design.overlap, 'annotator')}."
    )
    if design.start == "campaign":
        earlier = f"the campaign “{design.follows}”" if design.follows else "an earlier campaign"
        yield f"It is a second pass over the approved graphs of {earlier}."
    if design.corpora:
        yield f"The dialogues come from {series([_corpus(each) for each in design.corpora])}."
    yield (
        f"In all, {counted(facts.annotators, 'annotator')} submitted {facts.submitted:,} of the "
        f"{counted(facts.assigned, 'planned graph')}."
    )
    if design.fills_links:
        origins = {
            "parser": f"links suggested by the parser “{design.parser}”",
            "import": "the imported links",
            "campaign": "the approved links",
        }
        none = "none of the types that could be changed" if scheme.focus else "no links"
        yield (
            f"Of those submitted, {facts.submitted - facts.blank:,} started from "
            f"{origins[design.start]}, and {facts.blank:,} from {none}."
        )
    elif scheme.asks_links:
        yield "Annotators started from units with no links."
    yield from label_design(results)
    if design.training:
        yield from _training(design.training)
    if design.rounds:
        yield f"The design has {counted(design.rounds, 'round')} of review for each dialogue."
    else:
        yield "The design has no review."


def _figure(overall: Table, key: str) -> str:
    """Of the first row, which pools every pair."""
    cell = overall.column(key)[0]
    assert cell is not None
    return in_words(cell)


def _link_agreement(overall: Table) -> Iterator[str]:
    dialogues = counted(int(overall.values("dialogues")[0]), "dialogue")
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


def _intervals(quoted: list[Table], seed: int) -> Iterator[str]:
    rows = (table.rows[:1] if table.key == "agreement" else table.rows for table in quoted)
    cells = (cell for some in rows for row in some for cell in row.cells if cell)
    if sizes := {cell.clusters or 0 for cell in cells if cell.low is not None}:
        # Those that give a figure nothing to count are not resampled for it.
        most = "up to " * (len(sizes) > 1)
        clusters = f"{counted(max(sizes), 'cluster')}: targets, or dialogues that have none"
        if quoted[0].resampled == "dialogues":
            clusters = counted(max(sizes), "dialogue")
        yield (
            f"Brackets hold 95% expanded percentile intervals from {RESAMPLES:,} bootstrap "
            f"resamples (seed {seed}) of {most}{clusters}."
        )


def _agreement(results: CampaignResults) -> Iterator[str]:
    quoted = [table for table in results.tables if table.key in _QUOTED and table.rows]
    if not quoted:
        yield "Agreement is undefined, since there are no two graphs of one dialogue to compare."
        return
    yield "Agreement uses each graph as it was first submitted, before any review."
    yield "Units are matched by their spans."
    if quoted[0].key == "agreement":
        yield from _link_agreement(quoted[0])
    yield from label_agreement(results)
    yield from _intervals(quoted, results.design.seed)


def campaign_methods(results: CampaignResults) -> str:
    return " ".join([*_design(results), *_agreement(results), *results.notes])
