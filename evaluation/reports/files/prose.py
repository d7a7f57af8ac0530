"""A methods paragraph, filled with one study's facts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from importlib.metadata import PackageNotFoundError, version
from platform import python_version

from annotator.wording import counted, series
from evaluation.protocol.design import StudyFile
from evaluation.protocol.setting import counted_clusters
from evaluation.reports.files.design_prose import design_sentences
from evaluation.reports.files.wording import printed
from evaluation.stats.resampling import EXACT_CLUSTERS, FEW_CLUSTERS, FLIPS, RESAMPLES
from evaluation.stats.study_agreement import ALPHA, INTERVAL_ALPHA, WHOLE_SET
from evaluation.stats.study_facts import JudgeFacts, wave_in_words
from evaluation.stats.study_report import DEMO, Facts, Report


def versions() -> dict[str, str]:
    found = {"python": python_version()}
    for name in ("blocktalk", "numpy", "msgspec"):
        try:
            found[name] = version(name)
        except PackageNotFoundError:  # a clone can be run without being installed
            found[name] = "not installed"
    return found


def _people(study: StudyFile, facts: Facts) -> Iterator[str]:
    crowd = f" ({facts.crowd:,} recruited through a crowd link)" if facts.crowd else ""
    each = f"{study.evaluators} for each scenario"
    if facts.complete < facts.planned:
        each = f"and {counted(facts.complete, 'scenario')} had the planned {study.evaluators}"
    evaluators = counted(facts.evaluators, "evaluator")
    yield f"In all, {evaluators}{crowd} gave {counted(facts.judgments, 'judgment')}, {each}."
    if facts.unblinded:
        yield (
            f"Of these, {facts.unblinded:,} came from organisers or reviewers, "
            "who could look up the systems."
        )
    if facts.controls:
        controls = counted(facts.controls, "hidden control item")
        # Beside an added system and its rival, a larger screen has room for a control.
        displaces = study.design.shown == 2 or (study.design.shown and not facts.repeats)
        place = ", each in a system's place" if displaces else ""
        yield f"The study held {controls}{place}, left out of all statistics."
    yield from facts.screening
    if facts.exclusions:
        reasons = "; ".join(dict.fromkeys(each.reason for each in facts.exclusions if each.reason))
        why = f" ({reasons})" if reasons else ""
        people = counted(len(facts.exclusions), "evaluator")
        lost = counted(sum(each.judgments for each in facts.exclusions), "judgment")
        yield f"The counts are after excluding {people} with {lost}{why}."
    if facts.replaced:
        aside = counted(sum(each.judgments for each in facts.replaced), "judgment")
        people = counted(len(facts.replaced), "evaluator")
        yield (
            f"We set aside {aside} by {people} whose exclusion was lifted "
            "after others had judged in their place."
        )


def _growth(study: StudyFile, facts: Facts) -> Iterator[str]:
    waves = study.design.waves
    if not waves:
        return
    yield "The study grew after it opened, and the counts above include what was added."
    for wave in waves:
        looked = ", after we had looked at the results" if wave.looked else ""
        yield f"On {wave.time:%Y-%m-%d} we added {wave_in_words(wave)}{looked}."
    if facts.repeats:
        yield (
            f"Adding a system took {counted(facts.repeats, 'repeat')} of earlier scenarios, "
            "and nobody was given one that they had met."
        )
    for wave in waves:
        if wave.system and any(each.kind != "ranking" for each in study.design.rubric.criteria):
            yield (
                f"“{wave.system}” is compared with “{wave.beside}” directly, and its ratings with "
                f"the other systems' through “{wave.beside}”, which takes out a common drift."
            )
    if any(wave.later_only for wave in waves):
        yield "From games that were already in the study, only later moments could be drawn."
    if any(wave.looked for wave in waves):
        yield "The tests do not correct for having looked, so their p-values may be too small."


def judge_in_words(judge: JudgeFacts) -> str:
    if judge.source == "metric":
        return "an automatic metric, whose scores were uploaded"
    if "evaluator" in judge.provenance:
        return "a model that answered on the judging screen, and is counted as no person"
    if judge.source == "upload":
        return "a model, whose answers were uploaded"
    model = judge.provenance.get("model")
    name = f"the chat model {model}" if model else "a chat model"
    return f"{name}, given each scene in words, the guidance, and the candidates in shuffled order"


def _models(report: Report) -> Iterator[str]:
    facts = report.facts
    for judge in facts.judges:
        unfit = ""
        if judge.unfit:
            unfit = (
                f", and we left out {counted(judge.unfit, 'answer')} that did not fit the rubric"
            )
        verb = "scored" if judge.source == "metric" else "judged"
        items = counted(judge.items, "item")
        yield f"The model judge “{judge.name}” ({judge_in_words(judge)}) {verb} {items}{unfit}."
    if facts.judges:
        yield "No model's answer enters people's majorities, agreement or tests."
    keys = {table.key for table in report.tables}
    tests = (row for table in report.tables if table.key == "judge-test" for row in table.rows)
    if any(row.cells[0] and row.cells[0].value is not None for row in tests):
        yield (
            "We applied the alternative annotator test (Calderon, Reichart and Dror 2025) with "
            f"ε = {facts.epsilon:g}."
        )
    if any(key.startswith("combined-") for key in keys):
        yield (
            "Beside people's own estimates we give combined ones, by prediction-powered inference "
            "(Angelopoulos et al. 2023)."
        )


def _without_options(labels: Sequence[str]) -> list[str]:
    """Where a multiple choice's whole set has no figure, its options have none either."""
    whole = [label.removesuffix(WHOLE_SET) for label in labels if label.endswith(WHOLE_SET)]
    kept = (label for label in labels if not label.startswith(tuple(f"{x}: " for x in whole)))
    return [label.removesuffix(WHOLE_SET) for label in kept]


def _alphas(report: Report, kind: str, only: Collection[str] | None = None) -> Iterator[str]:
    pooled = next((table for table in report.tables if table.key == "agreement"), None)
    if pooled is None:  # the rubric has only spans
        return
    undefined: defaultdict[str | None, list[str]] = defaultdict(list)
    for row in pooled.rows:
        cells = {column.label: cell for column, cell in zip(pooled.columns, row.cells, strict=True)}
        if (cell := cells.get(kind)) and (only is None or row.labels[0] in only):
            if cell.value is None:
                undefined[cell.reason].append(row.labels[0])
            else:
                yield f"{printed(cell, 'coefficient').value} for {row.labels[0]}"
    for reason, labels in undefined.items():
        yield f"undefined ({reason}) for {series(_without_options(labels), most=len(labels))}"


def _analysis(report: Report) -> Iterator[str]:
    facts = report.facts
    if facts.recoding:
        yield f"Answers were recoded afterwards: {'; '.join(facts.recoding)}."
    if any(table.key.startswith("majority-") for table in report.tables):
        yield "An item's label is the one chosen in more than half of its answers."
    if facts.decided:
        yield f"A reviewer decided {counted(facts.decided, 'label')} that had no majority."
    if facts.no_majority:
        yield f"Labels with no majority ({facts.no_majority:,}) are reported apart."
    if alphas := "; ".join(_alphas(report, ALPHA)):
        yield (
            f"Krippendorff's alpha (nominal, pooled over systems, before any review) was {alphas}."
        )
    if of_scales := "; ".join(_alphas(report, INTERVAL_ALPHA)):
        yield f"With the interval distance, it was {of_scales}."
    found = report.summary.outcomes if report.summary else []
    ranked = {each.label for each in found if each.kind in ("rank", "strength")}
    if of_ranks := "; ".join(_alphas(report, "Ordinal alpha", ranked)):
        yield f"With the ordinal distance, as in the summary, it was {of_ranks}."
    if any(table.key.startswith("strengths-") for table in report.tables):
        yield (
            "Bradley–Terry strengths were fitted by maximum likelihood to all pairs within each "
            "judgment, with a tie as half a win for each."
        )
    if any(table.key.startswith("span-agreement-") for table in report.tables):
        yield "Agreement on spans is F1 between two people, over characters and over whole spans."


def _uncertainty(report: Report) -> Iterator[str]:
    facts = report.facts
    units = facts.resampled
    targets = counted_clusters(facts.targets, units)
    if facts.targets < FEW_CLUSTERS:
        targets += f", which is fewer than the {FEW_CLUSTERS} that they need to be reliable"
    yield (
        f"Intervals are 95% expanded percentile intervals from {RESAMPLES:,} bootstrap resamples "
        f"of the {targets}."
    )
    if any(table.section == "differences" for table in report.tables):
        yield (
            f"Systems were compared by two-sided paired permutation tests that flip whole {units} "
            f"(exact up to {EXACT_CLUSTERS} {units}, otherwise {FLIPS:,} random flips), "
            "with Holm's correction within each criterion."
        )


def methods(study: StudyFile, report: Report) -> str:
    facts = report.facts
    parts = [*design_sentences(study, facts), *_people(study, facts), *_growth(study, facts)]
    parts += [*_analysis(report), *_uncertainty(report), *_models(report)]
    return " ".join([DEMO, *parts] if report.demo else parts)
