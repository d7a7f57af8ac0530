"""A datasheet in Markdown, filled with one study's facts."""

from collections import Counter
from collections.abc import Iterable, Iterator

from annotator.rubrics.rubric import Criterion
from annotator.site.markdown import plain
from annotator.wording import counted
from evaluation.protocol.crowd import OCCASIONS
from evaluation.protocol.record import Record
from evaluation.protocol.sampling import STAGES
from evaluation.protocol.setting import counted_clusters
from evaluation.reports.files.design_prose import (
    context_in_words,
    criterion_in_words,
    sample_in_words,
    source_in_words,
)
from evaluation.reports.files.prose import judge_in_words, methods, versions
from evaluation.stats.study_facts import wave_in_words
from evaluation.stats.study_report import Facts, Report


def _table(heading: str, header: tuple[str, ...], rows: Iterable[Iterable[object]]) -> str:
    rule = ["---" for _ in header]
    lines = [f"| {' | '.join(plain(str(cell)) for cell in row)} |" for row in (header, rule, *rows)]
    return "\n".join([heading, "", *lines])


def _criterion(criterion: Criterion) -> str:
    heading = f"### {plain(criterion_in_words(criterion))}\n\n{plain(criterion.guidance)}".strip()
    options = [(option.label, option.guidance, option.example) for option in criterion.options]
    return _table(heading, ("Option", "Guidance", "Example"), options) if options else heading


def _material(record: Record, facts: Facts) -> dict[str, str]:
    design = record.study.design
    stages = Counter(each.stage for each in record.scenarios if each.repeats is None)
    origin = counted_clusters(facts.targets, facts.resampled)
    if facts.resampled != "dialogues":
        origin = f"{counted(facts.games, 'game')} and {origin}"
    world, dialogue = context_in_words(design, facts)
    spelling = "As each system wrote it"
    if design.one_surface_form:
        spelling = "One surface form for all candidates"
    sample = sample_in_words(design.sampling, record.study.seed, facts)
    shared = f"{facts.shared_items:,} came from several systems"
    return {
        "Corpus": ", ".join(facts.corpora),
        "Scenarios": f"{facts.scenarios:,}, {sample}",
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


def _additions(record: Record, facts: Facts) -> Iterator[str]:
    """The sections that only some studies have."""
    design = record.study.design
    for occasion in OCCASIONS:
        if questions := design.questionnaires.of(occasion):
            yield f"## Questionnaire {occasion} the judging"
            yield from map(_criterion, questions)
    waves = [
        (number, f"{wave.time:%Y-%m-%d}", wave_in_words(wave), "Yes" if wave.looked else "No")
        for number, wave in enumerate(design.waves, 1)
    ]
    if waves:
        yield _table("## Waves", ("Wave", "Date (UTC)", "Added", "Results seen first"), waves)
    judges = [(each.name, judge_in_words(each), each.items, each.unfit) for each in facts.judges]
    if judges:
        yield _table("## Model judges", ("Name", "What it is", "Items", "Did not fit"), judges)


def datasheet(record: Record, report: Report) -> str:
    study = record.study
    design = study.design
    systems = [(each.name, source_in_words(each, design, report.facts)) for each in design.systems]
    material = _material(record, report.facts)
    people = _quality_control(record, report.facts)
    definitions = [(table.title, table.definition) for table in report.tables]
    parts = [
        f"# Datasheet: {plain(study.name)}",
        "\n".join(f"- {plain(note)}" for note in report.notes),
        f"## Summary\n\n{plain(methods(study, report))}",
        f"## Findings\n\n{plain(' '.join(report.summary.sentences))}" if report.summary else "",
        _table("## Systems", ("System", "Outputs"), systems),
        _table("## Material", ("Fact", "Value"), material.items()),
        _table("## Evaluators and quality control", ("Fact", "Value"), people.items()),
        "## Rubric",
        *map(_criterion, design.rubric.criteria),
        *_additions(record, report.facts),
        _table("## Statistics", ("Table", "Definition"), definitions),
        _table("## Software", ("Name", "Version"), versions().items()),
        "## For the authors to add",
        "Blocktalk does not record how evaluators were recruited and paid, their backgrounds, "
        "their relation to the authors, or any ethics approval.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
