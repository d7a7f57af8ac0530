"""Every file that a room can be exported as. People appear only under their pseudonyms."""

from collections.abc import Callable
from functools import cached_property, partial

from msgspec.structs import replace

from annotator.formats.tables import write_workbook
from annotator.rubrics.rubric import chosen
from evaluation.protocol.rooms import ROLES, RoomDesign
from evaluation.reports.files.bundle import write_room_bundle
from evaluation.reports.files.catalogue import BUNDLE, METHODS_FILE, RECOMPUTING
from evaluation.reports.files.charts import Chart, bar_chart, line_chart
from evaluation.reports.files.document import Document
from evaluation.reports.files.publication import CHART_FILES, TABLE_FILES, File, Publication
from evaluation.reports.files.room_prose import room_methods
from evaluation.reports.files.sheets import Rows, csv_file, json_rows
from evaluation.stats.games.measures import scales
from evaluation.stats.games.record import GameRecord, RoomRecord
from evaluation.stats.games.report import RoomReport
from evaluation.stats.tables import Cell, Table

_GAME = ("game", "system", "target", "shape", "outcome", "counts", "set_aside", "unblinded")
_COURSE = ("turns", "messages", "moves", "start", "end")
_SYSTEM = ("model", "replies", "thinking", "late", "impossible", "tokens_in", "tokens_out")
_INTERVALS = "with 95% intervals"


def _about(record: RoomRecord, game: GameRecord) -> list[object]:
    """To go under `_GAME`."""
    aside = record.is_set_aside(game)
    names = [game.number, record.system_of(game), game.target, game.shape, game.outcome]
    return [*names, not (aside or game.is_void), aside, game.is_unblinded]


def game_rows(record: RoomRecord) -> Rows:
    systems = [(role, field) for role in record.system_roles for field in _SYSTEM]
    course = [*_COURSE[:3], "start_distance", "end_distance"]
    own = [f"{role}_{field}" for role, field in systems]
    rows: list[list[object]] = [[*_GAME, *ROLES, "ended_by", "seconds", *course, *own, "demo"]]
    for game in record.games:
        row = [*_about(record, game), game.architect.player, game.builder.player]
        row += [game.ended_by, game.seconds, *(getattr(game.course, name) for name in _COURSE)]
        row += [getattr(game.seat(role), field) for role, field in systems]
        rows.append([*row, record.demo])
    return rows


def answer_rows(record: RoomRecord) -> Rows:
    rows: list[list[object]] = [[*_GAME, "player", "role", "question", "answer", "demo"]]
    for game in record.games:
        for role in record.people_roles:
            seat = game.seat(role)
            for question in record.design.questions:
                if chosen(value := (seat.answers or {}).get(question.name)):
                    answer = "|".join(value) if isinstance(value, list) else value
                    said = [seat.player, role, question.name, answer, record.demo]
                    rows.append([*_about(record, game), *said])
    return rows


def _finished(table: Table) -> Chart:
    systems = [row.labels[0] for row in table.rows]
    cells = {"Finished": table.column("finished")}
    chart = bar_chart(table, f"% of games, {_INTERVALS}", "percent", systems, cells)
    return replace(chart, title="Games finished")


def _distance(table: Table) -> Chart:
    """Every game starts at 100%. A column is called “2 min” or “Turn 10”."""
    marks = [column.label for column in table.columns[2:]]
    first, second = marks[0].split()
    is_turns = first == "Turn"
    step = float(second if is_turns else first)
    along = "Turns" if is_turns else {"s": "Seconds", "min": "Minutes"}[second]
    played = (row for row in table.rows if row.cells[0] and row.cells[0].value)
    cells = {row.labels[0]: [Cell(100), *row.cells[2:]] for row in played}
    places = [round(step * n, 9) for n in range(len(marks) + 1)]
    return line_chart(table, f"% left, {_INTERVALS}", along, places, cells)


def _ratings(design: RoomDesign, table: Table) -> Chart | None:
    """Its axis holds the whole of every scale."""
    if not (asked := scales(design)):
        return None
    cells = {row.labels[0]: row.cells[-len(asked) :] for row in table.rows}
    chart = bar_chart(table, f"Mean, {_INTERVALS}", "mean", [each.label for each in asked], cells)
    points = [0, 1, *(int(label) for each in asked for label in each.labels)]
    return replace(chart, span=(min(points), max(points)))


def room_charts(design: RoomDesign, report: RoomReport) -> list[Chart]:
    """The summary's comes first."""
    drawers: dict[str, Callable[[Table], Chart | None]] = {
        "overview": _finished,
        "distance-time": _distance,
        "distance-turns": _distance,
        "questionnaire": partial(_ratings, design),
    }
    drawn = (drawers[table.key](table) for table in report.tables if table.key in drawers)
    return [chart for chart in drawn if chart]


def _table_files(name: str, about: str) -> dict[str, File]:
    """`name` is also the property that gives the rows."""
    return {
        f"{name}.csv": File(about, lambda s: csv_file(getattr(s, name))),
        f"{name}.json": File(about, lambda s: json_rows(getattr(s, name))),
        f"{name}.xlsx": File(about, lambda s: write_workbook({name: getattr(s, name)})),
    }


def _summary_text(report: RoomReport) -> bytes:
    return f"{' '.join([*report.sentences, *report.notes])}\n".encode()


def _bundle(source: "RoomSource") -> bytes:
    names = ("games.csv", "answers.csv", "summary.txt")
    extras = {name: source.files[name].make(source) for name in names if name in source.files}
    return write_room_bundle(source.record, source.report, extras)


_ANSWER_FILES = _table_files("answers", "Answers, one a row")
ROOM_FILES = {
    **_table_files("games", "Games, one a row"),
    **_ANSWER_FILES,
    **TABLE_FILES,
    **CHART_FILES,
    "summary.txt": File("Summary in words", lambda s: _summary_text(s.report)),
    **METHODS_FILE,
    BUNDLE: File(RECOMPUTING, _bundle),
}


class RoomSource(Publication):
    def __init__(self, record: RoomRecord, report: RoomReport) -> None:
        self.record = record
        self._report = report
        self.name = record.name[:60]
        self.demo = record.demo
        lacking = () if record.design.questions and record.people_roles else _ANSWER_FILES
        self.files = {name: file for name, file in ROOM_FILES.items() if name not in lacking}

    @property
    def report(self) -> RoomReport:
        return self._report

    @cached_property
    def document(self) -> Document:
        report = self.report
        charts = room_charts(self.record.design, report)
        return Document(
            report.room, report.notes, report.tables, charts, self.demo, report.sentences
        )

    @cached_property
    def games(self) -> Rows:
        return game_rows(self.record)

    @cached_property
    def answers(self) -> Rows:
        return answer_rows(self.record)

    @property
    def methods(self) -> str:
        return room_methods(self.record, self.report.facts)
