"""A room's report, the games behind its numbers, and its files."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.result_pages import download_when_ready, for_page
from evaluation.play.hosting.running import find_room
from evaluation.reports.files.room_files import RoomSource
from evaluation.reports.games.listing import ENDINGS, narrowing, selection_in, shown_games
from evaluation.reports.games.reporting import file_of, report_of
from evaluation.reports.reporting import download_name
from evaluation.reports.shown_tables import Address, downloads, show
from evaluation.stats.games.selection import VARIANTS, Games
from evaluation.stats.tables import Table

_GAMES_A_PAGE = 100
_SECTIONS = {
    "results": "Results",
    "distance": "Distance left",
    "questions": "Questionnaire",
    "differences": "Differences between systems",
    **{str(players): words.capitalize() for players, words in VARIANTS.items()},
}
_FOLDED = ("question-", "differences-")
_OPEN = ("differences-finished", "differences-turns")


def _section(table: Table) -> str:
    if players := table.items.get("players"):
        return str(players)
    if table.key.startswith("question"):
        return "questions"
    return "distance" if table.key.startswith("distance-") else table.section


def _is_folded(table: Table) -> bool:
    if table.items.get("players"):
        return not table.key.startswith("overview")
    return table.key.startswith(_FOLDED) and table.key not in _OPEN


def _sections(source: RoomSource, address: Address, games_url: str) -> Iterator[dict[str, Any]]:
    drawn = {chart.key: (chart, address(f"{chart.key}.svg")) for chart in source.document.charts}
    for key, title in _SECTIONS.items():
        if own := [table for table in source.report.tables if _section(table) == key]:
            tables = [
                show(each, address, folded=_is_folded(each), items_url=games_url) for each in own
            ]
            charts = [drawn[each.key] for each in own if each.key in drawn]
            yield {"key": key, "title": title, "tables": tables, "charts": charts}


@page(Role.REVIEWER)
def report(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    room = find_room(member.project, pk)
    found = for_page(member, report_of(room))
    context: dict[str, object] = {"room": room, "result": found}
    if found.value:
        context["report"] = found.value.report
    if found.value and found.value.record.games:
        source = RoomSource(found.value.record, found.value.report)
        address = partial(url, "room-export", member.project, pk)
        games_url = url("room-report-games", member.project, pk)
        charts = source.document.charts
        context |= {
            "overview": show(source.report.tables[0], address, items_url=games_url),
            "chart": charts[0],
            "svg": address(f"{charts[0].key}.svg"),
            "sections": list(_sections(source, address, games_url)),
            "charts": msgspec.to_builtins(charts),
            "methods": source.methods,
            "downloads": downloads(source.files, address),
        }
    return render(request, "reports/games/report.html", context)


@page(Role.REVIEWER)
def games(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    room = find_room(member.project, pk)
    found = for_page(member, report_of(room))
    context: dict[str, object] = {"room": room, "result": found, "endings": ENDINGS}
    if found.value:
        record = found.value.record
        context["systems"] = list(record.line_ups)
        try:
            wanted = selection_in(request.GET)
            among = Games(record, wanted.players)
            listed = Paginator(among.select(wanted), _GAMES_A_PAGE).get_page(
                request.GET.get("page")
            )
        except UserError as error:
            context["fault"] = str(error)
            return render(request, "reports/games/games.html", context, status=400)
        context |= {
            "selection": wanted,
            "narrowed": list(narrowing(among, wanted)),
            "page": listed,
            "rows": shown_games(room, record, list(listed)),
        }
    return render(request, "reports/games/games.html", context)


@page(Role.REVIEWER)
def export(request: HttpRequest, member: Membership, pk: int, file: str) -> HttpResponseBase:
    room = find_room(member.project, pk)
    return download_when_ready(request, member, file_of(room, file), *download_name(room, file))
