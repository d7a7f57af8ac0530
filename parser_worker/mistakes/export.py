"""The likely mistakes as a CSV file."""

from collections.abc import Iterator, Sequence

from annotator.accounts.models import Membership, Project
from annotator.formats.tables import write_csv
from annotator.jobs.catalogue import ObsoleteError
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from evaluation.reports.discourse.labels import Labels
from parser_worker.mistakes.listing import Listed, Mistake, describe, doubts_of
from parser_worker.models import Doubt

SMALL = 100  # doubts

_ENDS = ("source", "target", "preferred_source", "preferred_target")


def _csv(mistakes: Sequence[Mistake]) -> bytes:
    header = ["dialogue", "graph", "type", "preferred_type", "confidence"]
    header += [f"{end}_{part}" for end in _ENDS for part in ("number", "text")]
    rows = (
        [
            *(m.doubt.graph.game.dialogue_id, m.doubt.graph.title),
            *(m.type, m.preferred_type, m.doubt.confidence),
            *(value for end in _ENDS for value in (getattr(m, end).number, getattr(m, end).text)),
        ]
        for m in mistakes
    )
    return write_csv(header, rows)


def _listed(project: Project, member: int, dismissed: bool) -> list[Listed]:
    if reader := project.members.filter(pk=member).first():
        return [each for each in doubts_of(reader) if each.dismissed == dismissed]
    raise ObsoleteError("Whoever asked for this has left.")


def _file(project: Project, progress: Progress, member: int, dismissed: bool) -> Iterator[bytes]:
    ids = [each.pk for each in _listed(project, member, dismissed)]
    yield _csv(describe(project, ids, progress))


def _stamp(project: Project, member: int, dismissed: bool) -> object:
    return _listed(project, member, dismissed), dict(Labels(project))


def _is_small(project: Project, **_: object) -> bool:
    return not Doubt.objects.filter(graph__game__project=project)[SMALL:].exists()


CSV = Kind("mistakes-csv", bytes, _file, _stamp, _is_small)


def csv_of(member: Membership, *, dismissed: bool) -> Wanted[bytes]:
    title = "Make a CSV of likely mistakes"
    return CSV.of(member.project, title, ["mistakes"], member=member.pk, dismissed=dismissed)
