"""Getting the comparison of two studies, and its files."""

from annotator.accounts.models import Project
from annotator.errors import UserError
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from evaluation.reports.files.charts import Chart, bar_chart
from evaluation.reports.files.document import Document
from evaluation.reports.files.publication import Finished
from evaluation.reports.reporting import StudySource, is_small
from evaluation.reports.stamps import stamp, study_in
from evaluation.stats.coded import Coded
from evaluation.stats.study_comparison import Comparison, Side, compare_studies
from evaluation.stats.tables import Table
from evaluation.studies.growth.looking import note_look
from evaluation.studies.models import Study


def _compare(project: Project, progress: Progress, a: int, b: int) -> Comparison:
    sides = []
    for pk in (a, b):
        progress("Reading the judgments")
        source = StudySource(study_in(project, pk), progress=progress)
        sides.append(Side(Coded(source.inputs), source.report))
    return compare_studies(*sides)


def _stamp(project: Project, a: int, b: int) -> object:
    return [stamp(study_in(project, pk)) for pk in (a, b)]


def _is_small(project: Project, a: int, b: int) -> bool:
    return is_small(project, a) and is_small(project, b)


COMPARISON = Kind("study-comparison", Comparison, _compare, _stamp, _is_small)


def comparable_with(study: Study) -> list[Study]:
    others = Study.objects.filter(project=study.project).exclude(pk=study.pk)
    return list(others.exclude(state=Study.State.DRAFT).defer("listed").order_by("-pk"))


def comparison_of(study: Study, other: str) -> Wanted[Comparison]:
    """`other` is the second study's id, as a query gives it."""
    if study.state == Study.State.DRAFT:
        raise UserError("Open the study first: a draft has no results to compare.")
    found = next((each for each in comparable_with(study) if str(each.pk) == other), None)
    if found is None:
        raise UserError("Choose another study of this project that has been opened.")
    for each in (study, found):
        note_look(each)
    title = f"Compare {study} with {found}"
    return COMPARISON.of(study.project, title, ["study-compare", study.pk], a=study.pk, b=found.pk)


def _chart(comparison: Comparison, table: Table) -> Chart:
    names = (f"A: {comparison.a}", f"B: {comparison.b}")
    rows = [row for row in table.rows if row.cells[0] and row.cells[1]]
    cells = {name: [row.cells[place] for row in rows] for place, name in enumerate(names)}
    axis = f"{table.title}, with 95% intervals"
    return bar_chart(table, axis, table.columns[0].unit, [row.labels[0] for row in rows], cells)


def comparison_files(comparison: Comparison) -> Finished:
    """Every file says what differs between the designs."""
    title = f"A: {comparison.a}, and B: {comparison.b}"
    notes = [f"A is “{comparison.a}”, and B is “{comparison.b}”.", *comparison.notes]
    notes += [f"Design, {each.aspect}. A: {each.a}. B: {each.b}." for each in comparison.design]
    charts = [_chart(comparison, each) for each in comparison.tables if each.section == "results"]
    document = Document(title, notes, comparison.tables, charts, comparison.demo)
    return Finished(f"{comparison.a[:30]} and {comparison.b[:30]}", comparison, document)
