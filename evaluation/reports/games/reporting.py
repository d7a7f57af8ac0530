"""Getting a room's report and files: at once if it is small, and as stored results if not."""

from collections.abc import Iterator

from msgspec import Struct

from annotator.accounts.models import Project
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress, silent
from evaluation.play.models import Room
from evaluation.reports.files.publication import make_file
from evaluation.reports.files.room_files import RoomSource
from evaluation.reports.games.records import is_small, load_record, room_in, stamp
from evaluation.stats.games.record import RoomRecord
from evaluation.stats.games.report import RoomReport, build_room_report


class Reported(Struct, frozen=True):
    """They are stored together, so that a number and its list of games are of one moment."""

    record: RoomRecord
    report: RoomReport


def _report(project: Project, progress: Progress, room: int) -> Reported:
    record = load_record(room_in(project, room), progress)
    return Reported(record, build_room_report(record, progress))


REPORT = Kind("room-report", Reported, _report, stamp, is_small)


def report_of(room: Room) -> Wanted[Reported]:
    route = ("room-report", room.pk)
    return REPORT.of(room.project, f"Compute the report of {room}", route, room=room.pk)


def room_source(room: Room, progress: Progress = silent) -> RoomSource:
    """Up to date. It uses the stored report only while that is."""
    wanted = report_of(room)
    made = wanted.current() or wanted.compute(progress)
    return RoomSource(made.record, made.report)


def _file(project: Project, progress: Progress, room: int, file: str) -> Iterator[bytes]:
    source = room_source(room_in(project, room), progress)
    progress("Making the file")
    yield make_file(source, file)


FILE = Kind("room-file", bytes, _file, stamp, is_small)


def file_of(room: Room, file: str) -> Wanted[bytes]:
    route = ("room-report", room.pk)
    return FILE.of(room.project, f"Make {file} of {room}", route, room=room.pk, file=file)
