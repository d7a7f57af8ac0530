"""A study's whole report, from its inputs alone."""

from collections.abc import Callable, Iterable
from typing import get_args

from msgspec import Struct

from annotator.progress import Progress, silent
from evaluation.stats.analysis import Inputs
from evaluation.stats.coded import Coded
from evaluation.stats.judges.tables import judge_tables
from evaluation.stats.outcomes import outcomes
from evaluation.stats.preferences import preference_tables
from evaluation.stats.span_tables import span_tables
from evaluation.stats.study_agreement import agreement_tables, thin_kappas
from evaluation.stats.study_drift import drift_tables
from evaluation.stats.study_facts import DEMO, Facts, facts_of, notes_on
from evaluation.stats.study_results import result_tables
from evaluation.stats.study_significance import significance_tables
from evaluation.stats.summary import Summary, summarise
from evaluation.stats.tables import Section, Table

__all__ = ["DEMO", "STATISTICS", "Facts", "Report", "build_report"]

# Each makes some of the report's tables, under the name that a job's progress shows. The page, the
# API and every export follow.
STATISTICS: dict[str, Callable[[Coded], Iterable[Table]]] = {
    "Results": result_tables,
    "Agreement": agreement_tables,
    "Tests": significance_tables,
    "Pairs": preference_tables,
    "Error spans": span_tables,
    "Model judges": judge_tables,
    "Waves": drift_tables,
}


class Report(Struct, frozen=True):
    study: str
    demo: bool
    facts: Facts
    notes: list[str]  # what a reader must know before quoting a figure
    tables: list[Table]
    with_excluded: list[Table]  # the same with excluded evaluators' judgments, if there are any
    summary: Summary | None = None  # once there is a judgment


def _tables(coded: Coded, progress: Progress, suffix: str = "") -> list[Table]:
    tables: list[Table] = []
    for stage, make in STATISTICS.items():
        for done, table in enumerate(make(coded)):
            progress(stage + suffix, done)
            if table.rows:
                tables.append(table.without_empty_columns().resampling(coded.resampled))
    return sorted(tables, key=lambda table: get_args(Section).index(table.section))


def build_report(inputs: Inputs, progress: Progress = silent) -> Report:
    coded = Coded(inputs)
    facts = facts_of(coded)
    tables = _tables(coded, progress)
    with_excluded = []
    their_outcomes = []
    if any(exclusion.judgments for exclusion in facts.exclusions):
        everyone = Coded(inputs, with_excluded=True)
        with_excluded = _tables(everyone, progress, ", with the excluded")
        their_outcomes = outcomes(everyone, with_excluded)
    notes = [*notes_on(facts, coded), *thin_kappas(tables)]
    summary = summarise(coded, facts, outcomes(coded, tables), their_outcomes)
    name = coded.study.name
    return Report(name, inputs.record.demo, facts, notes, tables, with_excluded, summary)
