"""A methods paragraph and a datasheet, filled with one study's facts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.metadata import PackageNotFoundError, version
from platform import python_version

from annotator.rubrics.rubric import Criterion
from annotator.wording import counted
from evaluation.protocol.design import Sampling, StudyFile, System
from evaluation.protocol.record import Record
from evaluation.protocol.sampling import STAGES, before_in_words, split_in_words
from evaluation.protocol.setting import counted_clusters
from evaluation.reports.files.wording import printed
from evaluation.stats.resampling import EXACT_CLUSTERS, FEW_CLUSTERS, FLIPS, RESAMPLES
from evaluation.stats.study_agreement import ALPHA, INTERVAL_ALPHA
from evaluation.stats.study_report import DEMO, Facts, Report

_KINDS = {
    "single": "one of",
    "multiple": "any of",
    "scale": "a scale of",
    "ranking": "a ranking of the candidates",
    "text": "free text",
}
_SOURCES = {
    "corpus": "what the {} said",
    "generator": "generated in Blocktalk",
    "chat": "asked of a chat model, as the summary says, with the prompt in the study file",
    "upload": "uploaded",
}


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


def _source(system: System, facts: Facts) -> str:
    return _SOURCES[system.source].format(facts.setting.roles.architect)


def _shown(context: int, facts: Facts) -> tuple[str, str]:
    """What stood beside the dialogue, and how much of the dialogue there was."""
    if facts.setting.arena is None:
        return "", f"{context} messages"
    target = "the target where there was one, " if facts.without_target else "the target, "
    world = f"{target}the world, and " if facts.setting.targets else "the world and "
    return world, f"{context} messages and moves"


def _sample(sampling: Sampling, seed: int, facts: Facts) -> str:
    corpus = "" if facts.setting.is_mdc else f" of {_listed(facts.corpora or ['a corpus'])}"
    if sampling.listed_in:
        return f"taken from a list{corpus and f' of moments{corpus}'}"
    limits = []
    if sampling.stage:
        limits.append(f"in the {sampling.stage} third of a game")
    if sampling.before:
        limits.append(f"just after {before_in_words(facts.setting.roles)[sampling.before]}")
    if sampling.with_target is True:
        limits.append("in games with a target")
    among = f", among the moments {_listed(limits)}" if limits else ""
    return f"sampled with seed {seed} from {split_in_words(sampling.split)}{corpus}{among}"


def _asked(criterion: Criterion) -> str:
    labels = criterion.labels
    options = f"{labels[0]} to {labels[-1]}" if criterion.kind == "scale" else "; ".join(labels)
    answer = f"{_KINDS[criterion.kind]} {options}".strip()
    when = f", asked only after “{criterion.when.option}”" if criterion.when else ""
    return f"{criterion.label} ({answer}{when})"


def _design(study: StudyFile, facts: Facts) -> Iterator[str]:
    design = study.design
    systems = [
        f"“{each.name}” ({_source(each, facts)})" if each.source == "corpus" else f"“{each.name}”"
        for each in design.systems
    ]
    yield (
        f"We evaluated {_listed(systems)} on {counted(facts.scenarios, 'scenario')}, "
        f"{_sample(design.sampling, study.seed, facts)}."
    )
    for each in facts.asked:
        yield f"For “{each.system}” we took {each}."
    if facts.unanswered:
        lost = counted(facts.unanswered, "further scenario")
        yield f"We left out {lost} for which a chat model gave no usable reply."
    architect = facts.setting.roles.architect
    world, dialogue = _shown(design.context, facts)
    yield (
        f"A scenario is a moment at which the {architect} spoke next. It showed {world}"
        f"at least the last {dialogue}, reaching back to the {architect}'s previous message."
    )
    form = ", in one lower-case surface form" if design.one_surface_form else ""
    yield (
        "Candidates appeared without their systems' names, "
        f"in an order shuffled for each evaluator{form}."
    )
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
        yield (
            f"Of these, {facts.unblinded:,} came from organisers or reviewers, "
            "who could look up the systems."
        )
    if facts.controls:
        controls = counted(facts.controls, "hidden control item")
        yield f"The study held {controls}, left out of all statistics."
    if facts.exclusions:
        reasons = "; ".join(dict.fromkeys(each.reason for each in facts.exclusions if each.reason))
        why = f" ({reasons})" if reasons else ""
        people = counted(len(facts.exclusions), "evaluator")
        lost = counted(sum(each.judgments for each in facts.exclusions), "judgment")
        yield f"This is after excluding {people} with {lost}{why}."
    if facts.replaced:
        aside = counted(sum(each.judgments for each in facts.replaced), "judgment")
        people = counted(len(facts.replaced), "evaluator")
        yield (
            f"We set aside {aside} by {people} whose exclusion was lifted "
            "after others had judged in their place."
        )


def _alphas(report: Report, kind: str) -> Iterator[str]:
    pooled = next(table for table in report.tables if table.key == "agreement")
    for row in pooled.rows:
        cells = {column.label: cell for column, cell in zip(pooled.columns, row.cells, strict=True)}
        if cell := cells.get(kind):
            why = f" ({cell.reason})" if cell.value is None else ""
            yield f"{printed(cell, 'coefficient').value}{why} for {row.labels[0]}"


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
    alphas = "; ".join(_alphas(report, ALPHA))
    yield f"Krippendorff's alpha (nominal, pooled over systems, before any review) was {alphas}."
    if of_scales := "; ".join(_alphas(report, INTERVAL_ALPHA)):
        yield f"With the interval distance, it was {of_scales}."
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
    parts = [*_design(study, report.facts), *_people(study, report.facts), *_analysis(report)]
    return " ".join([DEMO, *parts] if report.demo else parts)


def _plain(text: object) -> str:
    """Text that Markdown leaves as it is, on one line."""
    return re.sub(r"[\\`*_\[\]<>|&#~$]", r"\\\g<0>", " ".join(str(text).split()))


def _table(heading: str, header: tuple[str, ...], rows: Iterable[Iterable[object]]) -> str:
    rule = ["---" for _ in header]
    lines = [f"| {' | '.join(map(_plain, row))} |" for row in (header, rule, *rows)]
    return "\n".join([heading, "", *lines])


def _criterion(criterion: Criterion) -> str:
    heading = f"### {_plain(_asked(criterion))}\n\n{_plain(criterion.guidance)}".strip()
    options = [(option.label, option.guidance, option.example) for option in criterion.options]
    return _table(heading, ("Option", "Guidance", "Example"), options) if options else heading


def _material(record: Record, facts: Facts) -> dict[str, str]:
    design = record.study.design
    stages = Counter(scenario.stage for scenario in record.scenarios)
    origin = counted_clusters(facts.targets, facts.resampled)
    if facts.resampled != "dialogues":
        origin = f"{counted(facts.games, 'game')} and {origin}"
    world, dialogue = _shown(design.context, facts)
    spelling = "As each system wrote it"
    if design.one_surface_form:
        spelling = "One surface form for all candidates"
    shared = f"{facts.shared_items:,} came from several systems"
    return {
        "Corpus": ", ".join(facts.corpora),
        "Scenarios": f"{facts.scenarios:,}, {_sample(design.sampling, record.study.seed, facts)}",
        "By stage of the game": ", ".join(f"{stages[stage]:,} {stage}" for stage in STAGES),
        "Judged": f"{facts.judged:,}, from {origin}",
        "Context": f"{world}at least {dialogue}".capitalize(),
        "Spelling": spelling,
        "Order": "Shuffled for each evaluator, and balanced over positions",
        "Texts judged": f"{facts.items:,}, of which {shared}",
    }


def _quality_control(record: Record, facts: Facts) -> dict[str, object]:
    study = record.study
    design = study.design
    days = sorted(judgment.time.date().isoformat() for judgment in record.judgments)
    median = "None" if facts.median_seconds is None else f"{facts.median_seconds:.0f} s"
    replaced = sum(each.judgments for each in facts.replaced)
    return {
        "Evaluators": f"{facts.evaluators:,}, of whom {facts.crowd:,} came by a crowd link",
        "Judgments planned for each scenario": study.evaluators,
        "Judgments counted": f"{facts.judgments:,}, of which {facts.unblinded:,} were unblinded",
        "Scenarios skipped": facts.skipped,
        "Most scenarios for one evaluator": design.limit or "No limit",
        "Median active time for a scenario": median,
        "Dates (UTC)": f"{days[0]} to {days[-1]}" if days else "None",
        "Practice scenarios": len(design.practice),
        "Hidden control items": facts.controls,
        "Evaluators excluded": len(facts.exclusions),
        "Judgments replaced during an exclusion that was lifted": replaced,
        "Consent text": design.consent or "None",
        "Instructions": design.instructions or "None beyond the rubric's guidance",
    }


def datasheet(record: Record, report: Report) -> str:
    study = record.study
    design = study.design
    systems = [(each.name, _source(each, report.facts)) for each in design.systems]
    material = _material(record, report.facts)
    people = _quality_control(record, report.facts)
    definitions = [(table.title, table.definition) for table in report.tables]
    parts = [
        f"# Datasheet: {_plain(study.name)}",
        "\n".join(f"- {_plain(note)}" for note in report.notes),
        f"## Summary\n\n{_plain(methods(study, report))}",
        _table("## Systems", ("System", "Outputs"), systems),
        _table("## Material", ("Fact", "Value"), material.items()),
        _table("## Evaluators and quality control", ("Fact", "Value"), people.items()),
        "## Rubric",
        *map(_criterion, design.rubric.criteria),
        _table("## Statistics", ("Table", "Definition"), definitions),
        _table("## Software", ("Name", "Version"), versions().items()),
        "## For the authors to add",
        "Blocktalk does not record how evaluators were recruited and paid, their backgrounds, "
        "their relation to the authors, or any ethics approval.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
