"""A methods paragraph and a datasheet, filled with one study's facts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.metadata import PackageNotFoundError, version
from platform import python_version

from annotator.rubrics.rubric import Criterion
from annotator.wording import counted
from evaluation.protocol.design import Sampling, StudyFile
from evaluation.protocol.record import Record
from evaluation.protocol.sampling import BEFORE, STAGES
from evaluation.reports.files.wording import printed
from evaluation.stats.resampling import EXACT_CLUSTERS, FEW_CLUSTERS, FLIPS, RESAMPLES
from evaluation.stats.study_report import DEMO, Facts, Report

_KINDS = {
    "single": "one of",
    "multiple": "any of",
    "scale": "a scale of",
    "ranking": "a ranking of the candidates",
    "text": "free text",
}
_SOURCES = {
    "corpus": "what the Architect said",
    "generator": "generated in Blocktalk",
    "chat": "asked of a chat model, with the prompt and settings in the study file",
    "upload": "uploaded",
}
_SPLITS = {"all": "all splits", "none": "the games in no split", "demo": "the demo games"}


def versions() -> dict[str, str]:
    found = {"python": python_version()}
    for name in ("blocktalk", "numpy", "msgspec"):
        try:
            found[name] = version(name)
        except PackageNotFoundError:  # a clone can be run without being installed
            found[name] = "not installed"
    return found


def _listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def _sample(sampling: Sampling, seed: int) -> str:
    if sampling.listed_in:
        return "taken from a list"
    limits = [f"in the {sampling.stage} third of a game"] if sampling.stage else []
    limits += [f"just after {BEFORE[sampling.before]}"] if sampling.before else []
    among = f", among the moments {_listed(limits)}" if limits else ""
    return f"sampled with seed {seed} from {_SPLITS.get(sampling.split, f'the {sampling.split} split')}{among}"


def _asked(criterion: Criterion) -> str:
    options = (
        f"{criterion.labels[0]} to {criterion.labels[-1]}" if criterion.kind == "scale" else "; ".join(criterion.labels)
    )
    when = f", asked only after “{criterion.when.option}”" if criterion.when else ""
    return f"{criterion.label} ({f'{_KINDS[criterion.kind]} {options}'.strip()}{when})"


def _design(study: StudyFile, facts: Facts) -> Iterator[str]:
    design = study.design
    systems = [f"“{each.name}”" + f" ({_SOURCES['corpus']})" * (each.source == "corpus") for each in design.systems]
    yield (
        f"We evaluated {_listed(systems)} on {counted(facts.scenarios, 'scenario')}, "
        f"{_sample(design.sampling, study.seed)}."
    )
    yield (
        "A scenario is a moment at which the Architect spoke next. It showed the target, the world, and at least the "
        f"last {design.context} messages and moves, reaching back to the Architect's previous message."
    )
    form = ", in one lower-case surface form" if design.one_surface_form else ""
    yield f"Candidates appeared without their systems' names, in an order shuffled for each evaluator{form}."
    if facts.shared_items:
        cases = counted(facts.shared_items, "case")
        yield f"A text that several systems gave ({cases}) was shown once and credited to each."
    yield f"Evaluators judged each candidate on {_listed(map(_asked, design.rubric.criteria))}."


def _people(study: StudyFile, facts: Facts) -> Iterator[str]:
    crowd = f" ({facts.crowd:,} recruited through a crowd link)" if facts.crowd else ""
    each = f"{study.evaluators} for each scenario"
    if facts.complete < facts.scenarios:
        each = f"and {counted(facts.complete, 'scenario')} had the planned {study.evaluators}"
    evaluators = counted(facts.evaluators, "evaluator")
    yield f"In all, {evaluators}{crowd} gave {counted(facts.judgments, 'judgment')}, {each}."
    if facts.unblinded:
        yield f"Of these, {facts.unblinded:,} came from organisers or reviewers, who could look up the systems."
    if facts.controls:
        yield f"The study held {counted(facts.controls, 'hidden control item')}, left out of all statistics."
    if facts.exclusions:
        reasons = "; ".join(dict.fromkeys(each.reason for each in facts.exclusions if each.reason))
        lost = counted(sum(each.judgments for each in facts.exclusions), "judgment")
        yield (
            f"This is after excluding {counted(len(facts.exclusions), 'evaluator')} with {lost}"
            f"{f' ({reasons})' if reasons else ''}."
        )
    if facts.replaced:
        aside = counted(sum(each.judgments for each in facts.replaced), "judgment")
        yield (
            f"We set aside {aside} by {counted(len(facts.replaced), 'evaluator')} whose exclusion was lifted "
            "after others had judged in their place."
        )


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
    pooled = next(table for table in report.tables if table.key == "agreement")
    alphas = [
        f"{printed(cell, 'coefficient').value}{f' ({cell.reason})' * (cell.value is None)} for {row.labels[0]}"
        for row in pooled.rows
        if (cell := row.cells[0])
    ]
    yield f"Krippendorff's alpha (nominal, pooled over systems, before any review) was {'; '.join(alphas)}."
    few = f", which is fewer than the {FEW_CLUSTERS} that they need to be reliable" * (facts.targets < FEW_CLUSTERS)
    yield (
        f"Intervals are 95% expanded percentile intervals from {RESAMPLES:,} bootstrap resamples of the "
        f"{counted(facts.targets, 'target')}{few}."
    )
    if any(table.section == "differences" for table in report.tables):
        yield (
            "Systems were compared by two-sided paired permutation tests that flip whole targets (exact up to "
            f"{EXACT_CLUSTERS} targets, otherwise {FLIPS:,} random flips), with Holm's correction within "
            "each criterion."
        )


def methods(study: StudyFile, report: Report) -> str:
    parts = [*[DEMO] * report.demo, *_design(study, report.facts), *_people(study, report.facts), *_analysis(report)]
    return " ".join(parts)


def _plain(text: object) -> str:
    """Text that Markdown leaves as it is, on one line."""
    return re.sub(r"[\\`*_\[\]<>|&#~$]", r"\\\g<0>", " ".join(str(text).split()))


def _table(heading: str, header: tuple[str, ...], rows: Iterable[Iterable[object]]) -> str:
    lines = [f"| {' | '.join(map(_plain, row))} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([heading, "", *lines])


def _criterion(criterion: Criterion) -> str:
    heading = f"### {_plain(_asked(criterion))}\n\n{_plain(criterion.guidance)}".strip()
    options = [(option.label, option.guidance, option.example) for option in criterion.options]
    return _table(heading, ("Option", "Guidance", "Example"), options) if options else heading


def datasheet(record: Record, report: Report) -> str:
    study, design, facts = record.study, record.study.design, report.facts
    stages = Counter(scenario.stage for scenario in record.scenarios)
    days = sorted(judgment.time.date().isoformat() for judgment in record.judgments)
    material = {
        "Scenarios": f"{facts.scenarios:,}, {_sample(design.sampling, study.seed)}",
        "By stage of the game": ", ".join(f"{stages[stage]:,} {stage}" for stage in STAGES),
        "Judged": f"{facts.judged:,}, from {counted(facts.games, 'game')} and {counted(facts.targets, 'target')}",
        "Context": f"The target, the world, and at least {design.context} messages and moves",
        "Spelling": "One surface form for all candidates" if design.one_surface_form else "As each system wrote it",
        "Order": "Shuffled for each evaluator, and balanced over positions",
        "Texts judged": f"{facts.items:,}, of which {facts.shared_items:,} came from several systems",
    }
    people = {
        "Evaluators": f"{facts.evaluators:,}, of whom {facts.crowd:,} came by a crowd link",
        "Judgments planned for each scenario": study.evaluators,
        "Judgments counted": f"{facts.judgments:,}, of which {facts.unblinded:,} were unblinded",
        "Scenarios skipped": facts.skipped,
        "Most scenarios for one evaluator": design.limit or "No limit",
        "Median active time for a scenario": "None"
        if facts.median_seconds is None
        else f"{facts.median_seconds:.0f} s",
        "Dates (UTC)": f"{days[0]} to {days[-1]}" if days else "None",
        "Practice scenarios": len(design.practice),
        "Hidden control items": facts.controls,
        "Evaluators excluded": len(facts.exclusions),
        "Judgments replaced during an exclusion that was lifted": sum(each.judgments for each in facts.replaced),
        "Consent text": design.consent or "None",
        "Instructions": design.instructions or "None beyond the rubric's guidance",
    }
    parts = [
        f"# Datasheet: {_plain(study.name)}",
        "\n".join(f"- {_plain(note)}" for note in report.notes),
        f"## Summary\n\n{_plain(methods(study, report))}",
        _table("## Systems", ("System", "Outputs"), [(each.name, _SOURCES[each.source]) for each in design.systems]),
        _table("## Material", ("Fact", "Value"), material.items()),
        _table("## Evaluators and quality control", ("Fact", "Value"), people.items()),
        "## Rubric",
        *map(_criterion, design.rubric.criteria),
        _table("## Statistics", ("Table", "Definition"), [(table.title, table.definition) for table in report.tables]),
        _table("## Software", ("Name", "Version"), versions().items()),
        "## For the authors to add\n\nBlocktalk does not record how evaluators were recruited and paid, their "
        "backgrounds, their relation to the authors, or any ethics approval.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
