"""A study's whole report, from its inputs alone."""

from collections import Counter
from collections.abc import Callable, Iterable
from statistics import median
from typing import get_args

import numpy as np
from msgspec import Struct

from annotator.progress import Progress, silent
from annotator.wording import counted
from evaluation.protocol.chat import Sent
from evaluation.protocol.setting import MDC_SETTING, Resampled, Setting, counted_clusters
from evaluation.stats.analysis import Inputs, describe_rule
from evaluation.stats.coded import Coded
from evaluation.stats.majority import verdicts
from evaluation.stats.resampling import FEW_CLUSTERS, tidy
from evaluation.stats.study_agreement import agreement_tables, thin_kappas
from evaluation.stats.study_results import result_tables
from evaluation.stats.study_significance import significance_tables
from evaluation.stats.tables import Section, Table

DEMO = (
    "Demo data: the games are model-written, and judgments may be simulated. "
    "These figures are not results."
)
# Each makes some of the report's tables, under the name that a job's progress shows. The page, the
# API and every export follow.
STATISTICS: dict[str, Callable[[Coded], Iterable[Table]]] = {
    "Results": result_tables,
    "Agreement": agreement_tables,
    "Tests": significance_tables,
}


class Exclusion(Struct, frozen=True):
    evaluator: str
    reason: str
    judgments: int


class Replacement(Struct, frozen=True):
    """Someone who was let back in, and how many of their judgments others had replaced by then."""

    evaluator: str
    judgments: int


class Facts(Struct, frozen=True):
    """Counts of what entered the statistics, unless a field says otherwise."""

    scenarios: int  # in the study
    judged: int  # with a judgment
    complete: int  # with the full number of judgments
    games: int
    targets: int  # the clusters, of which `resampled` says what they are
    evaluators: int
    crowd: int
    judgments: int
    unblinded: int
    median_seconds: float | None
    items: int
    shared_items: int  # texts that several systems gave
    controls: int  # in the study, and in no statistic
    skipped: int
    decided: int  # labels settled by a reviewer
    no_majority: int  # labels that wait for one
    exclusions: list[Exclusion]
    recoding: list[str]
    replaced: list[Replacement] = []
    asked: list[Sent] = []  # how the chat systems were really asked
    unanswered: int = 0  # scenarios that were left out because a chat system skipped them
    corpora: list[str] = []  # of the study's scenarios
    setting: Setting = MDC_SETTING
    resampled: Resampled = "targets"
    without_target: int = 0  # of the study's scenarios


class Report(Struct, frozen=True):
    study: str
    demo: bool
    facts: Facts
    notes: list[str]  # what a reader must know before quoting a figure
    tables: list[Table]
    with_excluded: list[Table]  # the same with excluded evaluators' judgments, if there are any


def _facts(coded: Coded) -> Facts:
    record = coded.inputs.record
    sheets = coded.sheets
    per_scenario = np.bincount(coded.sheet_scenario, minlength=len(coded.scenarios))
    judged = [coded.scenarios[number] for number in np.flatnonzero(per_scenario)]
    raters = {sheet.evaluator for sheet in sheets}
    items = [coded.items[number] for number in np.unique(coded.item)]
    excluded = [each for each in record.evaluators if each.excluded]
    made = Counter(judgment.evaluator for judgment in record.judgments if judgment.answers)
    rubric = coded.study.design.rubric
    found = [verdicts(coded, question) for question in coded.questions]
    return Facts(
        scenarios=len(coded.scenarios),
        judged=len(judged),
        complete=int((per_scenario >= coded.study.evaluators).sum()),
        games=len({scenario.game for scenario in judged}),
        targets=len(np.unique(coded.scenario_cluster[coded.sheet_scenario])),
        evaluators=len(raters),
        crowd=sum(each.crowd for each in record.evaluators if each.name in raters),
        judgments=len(sheets),
        unblinded=sum(sheet.unblinded for sheet in sheets),
        median_seconds=tidy(median(sheet.seconds for sheet in sheets)) if sheets else None,
        items=len(items),
        shared_items=sum(len(item.originals) > 1 for item in items),
        controls=len(record.items) - len(coded.items),
        skipped=sum(not judgment.answers for judgment in record.judgments),
        decided=sum(int(each.decided.sum()) for each in found),
        no_majority=sum(int(each.no_majority.sum()) for each in found),
        exclusions=[Exclusion(each.name, each.reason, made[each.name]) for each in excluded],
        recoding=[describe_rule(rule, rubric) for rule in coded.inputs.analysis.rules],
        replaced=[Replacement(*each) for each in record.replaced().items()],
        asked=record.asked,
        unanswered=record.unanswered,
        corpora=sorted({scenario.corpus for scenario in coded.scenarios}),
        setting=coded.setting,
        resampled=coded.resampled,
        without_target=sum(not scenario.target for scenario in coded.scenarios),
    )


def _notes(facts: Facts, coded: Coded) -> list[str]:
    notes = [DEMO] if coded.inputs.record.demo else []
    if facts.complete < facts.scenarios:
        notes.append(
            f"Unfinished: {facts.complete:,} of {counted(facts.scenarios, 'scenario')} have their "
            f"full {counted(coded.study.evaluators, 'judgment')}. "
            "A majority is of the answers given so far."
        )
    if 0 < facts.targets < FEW_CLUSTERS:
        notes.append(
            f"Intervals and tests rest on only {counted_clusters(facts.targets, facts.resampled)}. "
            f"With fewer than {FEW_CLUSTERS} they are unreliable."
        )
    if facts.unblinded:
        notes.append(
            f"Unblinded: {facts.unblinded:,} of {counted(facts.judgments, 'judgment')}, made by "
            "managers or reviewers, who can see which system wrote what."
        )
    for exclusion in facts.exclusions:
        judgments = counted(exclusion.judgments, "judgment")
        reason = f" ({exclusion.reason})" if exclusion.reason else ""
        notes.append(f"Excluded: {exclusion.evaluator}, with {judgments}{reason}.")
    notes += [
        f"Set aside: {counted(each.judgments, 'judgment')} by {each.evaluator}, who was excluded "
        "and then let back in. Others had judged in their place meanwhile."
        for each in facts.replaced
    ]
    notes += [f"Recoded: {rule}." for rule in facts.recoding]
    if facts.decided:
        notes.append(f"A reviewer decided {counted(facts.decided, 'label')} that had no majority.")
    return notes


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
    facts = _facts(coded)
    tables = _tables(coded, progress)
    with_excluded = []
    if any(exclusion.judgments for exclusion in facts.exclusions):
        with_excluded = _tables(Coded(inputs, with_excluded=True), progress, ", with the excluded")
    notes = [*_notes(facts, coded), *thin_kappas(tables)]
    return Report(coded.study.name, inputs.record.demo, facts, notes, tables, with_excluded)
