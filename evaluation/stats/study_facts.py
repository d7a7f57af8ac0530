"""What a study's figures rest on, and what a reader must know before quoting one."""

from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import Any

import numpy as np
from msgspec import Struct

from annotator.wording import counted, series
from evaluation.protocol.chat import Sent
from evaluation.protocol.crowd import screening_sentences
from evaluation.protocol.judges import JudgeRecord
from evaluation.protocol.setting import MDC_SETTING, Resampled, Setting, counted_clusters
from evaluation.protocol.waves import Wave
from evaluation.stats.analysis import describe_rule
from evaluation.stats.coded import Coded
from evaluation.stats.majority import verdicts
from evaluation.stats.resampling import FEW_CLUSTERS, tidy

DEMO = (
    "Demo data: the material is model-written, and answers may be simulated. "
    "These figures are not results."
)


class Exclusion(Struct, frozen=True):
    evaluator: str
    reason: str
    judgments: int


class Replacement(Struct, frozen=True):
    """Someone who was let back in, and how many of their judgments others had replaced by then."""

    evaluator: str
    judgments: int


class JudgeFacts(Struct, frozen=True):
    name: str
    source: str
    items: int  # that it answered or scored
    unfit: int  # answers that did not fit the rubric
    provenance: dict[str, Any]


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
    models_only: int = 0  # scenarios that a random draw left to the model judges
    tied: int = 0  # scenarios that were a tie without asking, as their systems gave one text
    repeats: int = 0  # showings of a scenario again, for an added system
    planned: int = 0  # the scenarios and repeats that people were to judge
    screening: list[str] = []  # sentences on the qualification, controls and questionnaires
    judges: list[JudgeFacts] = []
    epsilon: float | None = None  # of the test of those judges
    knew_target: int = 0  # judgments by someone who had been shown the hidden target elsewhere


def _judge_facts(judge: JudgeRecord) -> JudgeFacts:
    items = len(judge.scores) or sum(map(bool, judge.answers.values()))
    return JudgeFacts(judge.name, judge.source, items, sum(judge.unfit.values()), judge.provenance)


def facts_of(coded: Coded) -> Facts:
    record = coded.inputs.record
    sheets = coded.sheets
    per_scenario = np.bincount(coded.sheet_scenario, minlength=len(coded.scenarios))
    judged = [coded.scenarios[number] for number in np.flatnonzero(per_scenario)]
    firsts = [scenario for scenario in coded.scenarios if scenario.repeats is None]
    raters = {sheet.evaluator for sheet in sheets}
    items = [coded.items[number] for number in np.unique(coded.item)]
    # Whoever failed the qualification never judged, and a crowd may have hundreds of them.
    excluded = [each for each in record.evaluators if each.excluded and each.ended != "unqualified"]
    made = Counter(judgment.evaluator for judgment in record.judgments if judgment.answers)
    design = coded.study.design
    ended = [(each.ended, each.excluded) for each in record.evaluators]
    found = [verdicts(coded, question) for question in coded.questions]
    return Facts(
        scenarios=len(firsts),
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
        recoding=[describe_rule(rule, design.rubric) for rule in coded.inputs.analysis.rules],
        replaced=[Replacement(*each) for each in record.replaced().items()],
        asked=record.asked,
        unanswered=record.unanswered,
        corpora=sorted({scenario.corpus for scenario in coded.scenarios}),
        setting=coded.setting,
        resampled=coded.resampled,
        without_target=sum(not scenario.target for scenario in firsts),
        models_only=sum(not scenario.for_people for scenario in firsts),
        tied=sum(scenario.tied for scenario in coded.scenarios),
        repeats=len(coded.scenarios) - len(firsts),
        planned=int(coded.layout.served.sum()),
        screening=screening_sentences(design.screening, design.questionnaires, ended),
        judges=[_judge_facts(judge) for judge in coded.inputs.judges],
        epsilon=coded.analysis.epsilon if coded.inputs.judges else None,
        knew_target=sum(sheet.knew_target for sheet in sheets),
    )


def wave_in_words(wave: Wave) -> str:
    """What was added."""
    added = []
    if wave.scenarios:
        added.append(counted(wave.scenarios, "scenario"))
    if wave.evaluators:
        added.append(f"{counted(wave.evaluators, 'more evaluator')} for each scenario")
    if wave.system:
        beside = f" (judged beside “{wave.beside}”)" if wave.beside else ""
        added.append(f"the system “{wave.system}”{beside}")
    return series(added)


def _on_waves(waves: tuple[Wave, ...]) -> Iterator[str]:
    for number, wave in enumerate(waves, 1):
        looked = ", after results had been looked at" if wave.looked else ""
        yield f"Wave {number}, on {wave.time:%Y-%m-%d}, added {wave_in_words(wave)}{looked}."
    if any(wave.looked for wave in waves):
        yield (
            "A study that grows after a look at its results finds false differences more often "
            "than its p-values say. No test here corrects for that."
        )


def _on_lagging_judges(coded: Coded) -> Iterator[str]:
    """A judge is not asked about a new wave until a manager says so."""
    if not coded.study.design.waves:
        return
    waves = coded.layout.wave[coded.item_scenario].tolist()
    wave_of = {item.id: wave for item, wave in zip(coded.items, waves, strict=True)}
    for judge in coded.inputs.judges:
        answered = {wave_of.get(item) for item in (*judge.answers, *judge.scores)}
        if lacking := [f"wave {wave}" for wave in sorted(set(waves) - answered - {0})]:
            yield f"The model judge “{judge.name}” has answered nothing of {series(lacking)}."


def notes_on(facts: Facts, coded: Coded) -> list[str]:
    notes = [DEMO] if coded.inputs.record.demo else []
    if facts.complete < facts.planned:
        notes.append(
            f"Unfinished: {facts.complete:,} of {counted(facts.planned, 'scenario')} have their "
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
    if facts.knew_target:
        notes.append(
            f"Target known: {facts.knew_target:,} of {counted(facts.judgments, 'judgment')}, made "
            "by people who had been shown the hidden target in other work."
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
    notes += _on_waves(coded.study.design.waves)
    notes += _on_lagging_judges(coded)
    notes += [f"Recoded: {rule}." for rule in facts.recoding]
    if facts.decided:
        notes.append(f"A reviewer decided {counted(facts.decided, 'label')} that had no majority.")
    return notes
