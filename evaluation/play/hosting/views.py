"""The Play section."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, public_url, url
from annotator.accounts.models import Membership, Role
from annotator.errors import UserError
from annotator.jobs.models import Job, Worker
from annotator.site.forms import posted
from annotator.site.markdown import render_markdown
from annotator.site.rubric_form import editor_data, refused, rows_of
from annotator.wording import counted
from evaluation.play.hosting import running
from evaluation.play.hosting.board import game_row, games_in, room_rows
from evaluation.play.hosting.forms import CHAT_REPLY_SECONDS, CodesForm, RoomForm, picture_fault
from evaluation.play.hosting.offers import offers_in
from evaluation.play.hosting.roster import roster, roster_download
from evaluation.play.hosting.running import find_room
from evaluation.play.lobby.waiting import waiting_in
from evaluation.play.models import Room
from evaluation.play.rooms import targets_of
from evaluation.protocol.game_questions import USUAL_QUESTIONS
from evaluation.protocol.rooms import MAX_GOALS
from evaluation.studies.doors import crowd_link
from evaluation.studies.rubric_forms import QUESTION_KINDS

_GAMES_A_PAGE = 50
_PEOPLE_A_PAGE = 200
_MOST_FAILURES = 5


@page(Role.REVIEWER)
def rooms(request: HttpRequest, member: Membership) -> HttpResponse:
    found = Room.objects.filter(project=member.project).select_related("project", "source")
    listed = list(found.order_by("-pk"))
    rows = list(zip(listed, room_rows(listed), strict=True))
    return render(request, "play/rooms.html", {"rows": rows})


def _create(request: HttpRequest, member: Membership, form: RoomForm) -> HttpResponse:
    """The form is sent by a script, which stays on the page if it is refused."""
    try:
        design = form.design()
        data = form.cleaned_data
        source = form.chosen.corpus
        made = running.open_room(
            member=member, name=data["name"], source=source, design=design, seed=data["seed"]
        )
    except UserError as error:
        return refused(error)
    if left_out := targets_of(source, design).count() - made.goals.count():
        said = f"The room leaves out {counted(left_out, 'target')}."
        causes = f"It takes only those that can be built in its world, and at most {MAX_GOALS:,}."
        messages.warning(request, f"{said} {causes}")
    address = url("room", member.project, made.pk)
    return JsonResponse({"next": address}, status=201, headers={"Location": address})


@page(Role.MANAGER, "GET", "POST")
def new_room(request: HttpRequest, member: Membership) -> HttpResponse:
    offers = offers_in(member.project)
    form = RoomForm(offers, posted(request))
    if form.is_bound:
        return _create(request, member, form)
    editor = editor_data(
        USUAL_QUESTIONS["people"],
        QUESTION_KINDS,
        usual={cast: rows_of(questions) for cast, questions in USUAL_QUESTIONS.items()},
        systems={each.key: each.systems for each in offers},
        chat_seconds=CHAT_REPLY_SECONDS,
    )
    return render(request, "play/new_room.html", {"form": form, "editor": editor})


@page(Role.MANAGER, "POST")
def markdown(request: HttpRequest, member: Membership) -> HttpResponse:
    text = request.POST.get("text", "")[:20_000]
    return JsonResponse({"html": render_markdown(text), "fault": picture_fault(text)})


def _board(request: HttpRequest, found: Room) -> dict[str, object]:
    games = games_in(found).reverse()
    ended = Paginator(games.exclude(outcome=""), _GAMES_A_PAGE).get_page(request.GET.get("page"))
    job = running.jobs_of(found).order_by("pk").last()
    return {
        "room": found,
        "design": found.design,
        "roles": found.source.roles,
        "row": room_rows([found])[0],
        "waiting": waiting_in(found).select_related("user").order_by("waiting_since"),
        "under_way": [game_row(each) for each in games.filter(outcome="")],
        "failures": [game_row(each) for each in games.exclude(failure="")[:_MOST_FAILURES]],
        "page": ended,
        "games": [game_row(each) for each in ended],
        "job": job,
        "can_be_deleted": not running.was_played_in(found),
        "is_playing": job and job.state in Job.ACTIVE,
        "has_worker": Worker.objects.alive().exists(),
    }


def _room_page(request: HttpRequest, found: Room, form: CodesForm) -> HttpResponse:
    secret = found.crowd_secret
    members = public_url(request, url("room-work", found.project, found.pk))
    context = _board(request, found) | {
        "link": crowd_link(request, secret) if secret else members,
        "form": form,
    }
    return render(request, "play/room.html", context)


@page(Role.REVIEWER)
def room(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_room(member.project, pk)
    if "live" in request.GET:
        return render(request, "play/board.html", _board(request, found))
    return _room_page(request, found, CodesForm(found.design.crowd, None))


@page(Role.MANAGER, "POST")
def codes(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_room(member.project, pk)
    form = CodesForm(found.design.crowd, request.POST)
    if not form.is_valid():
        messages.error(request, "The codes have not been saved. See “Completion codes”, below.")
        return _room_page(request, found, form)
    running.set_codes(room=found, crowd=form.crowd())
    messages.success(request, "The codes have been saved.")
    return redirect(url("room", member.project, pk))


@page(Role.MANAGER, "POST")
def stop(request: HttpRequest, member: Membership, pk: int, number: int) -> HttpResponse:
    match = get_object_or_404(find_room(member.project, pk).matches, number=number)
    running.stop_game(match=match)
    messages.success(request, f"Game {number} has been stopped. Its target will be dealt again.")
    return redirect(url("room", member.project, pk))


@page(Role.MANAGER, "POST")
def delete(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_room(member.project, pk)
    running.delete_room(room=found)
    messages.success(request, f"“{found}” has been deleted.")
    return redirect(url("rooms", member.project))


@page(Role.REVIEWER)
def people(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    found = find_room(member.project, pk)
    entries = roster(found)
    approved = (each.name for each in entries if each.crowd and each.status == "finished")
    context = {
        "room": found,
        "page": Paginator(entries, _PEOPLE_A_PAGE).get_page(request.GET.get("page")),
        "approved": "\n".join(approved),
    }
    return render(request, "play/people.html", context)


@page(Role.MANAGER)
def people_file(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    return roster_download(find_room(member.project, pk))


@page(Role.MANAGER, "POST")
def exclusion(request: HttpRequest, member: Membership, pk: int, number: int) -> HttpResponse:
    visitor = get_object_or_404(find_room(member.project, pk).visitors, number=number)
    if "reinstate" in request.POST:
        running.reinstate(visitor=visitor)
        messages.success(request, f"{visitor.user} counts again.")
    else:
        running.exclude(visitor=visitor, reason=request.POST.get("reason", ""))
        messages.success(request, f"{visitor.user} is excluded, and their targets go to others.")
    return redirect(url("room-people", member.project, pk))
