"""The list of targets, a target's page, and the editor."""

import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.corpus.models import Corpus, Target
from annotator.errors import UserError
from annotator.formats.splits import SPLITS
from annotator.library.corpora import LONGEST_NAME
from annotator.library.targets.building import corpora_to_build_in, delete_target
from annotator.library.targets.listing import TargetSearch, search_targets, shown_targets
from annotator.limits import MAX_LABEL
from annotator.world.arena import MDC_ARENA
from annotator.world.roles import MDC_ROLES


def _setting(corpus: Corpus | None, target: Target | None) -> dict[str, object]:
    arena, roles = (corpus.arena, corpus.roles) if corpus else (MDC_ARENA, MDC_ROLES)
    blocks = target.blocks if target else []
    return {**msgspec.to_builtins({"arena": arena, "roles": roles}), "blocks": blocks}


@page(Role.REVIEWER)
def targets(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = TargetSearch(request.GET)
    form.offer_corpora(project)
    found = Target.objects.none()
    try:
        if form.is_valid():
            found = search_targets(project, **form.cleaned_data)
    except UserError as error:
        form.add_error("corpus", str(error))
    # A published corpus is not offered first, since a new target could change its splits.
    built = project.targets.filter(built_here=True).order_by("-pk")
    latest = built.values_list("corpus__name", flat=True).first()
    context = {
        "likeliest": request.GET.get("corpus") or latest,
        "form": form,
        "page": Paginator(found, 50).get_page(request.GET.get("page")),
        "corpora": corpora_to_build_in(project),
    }
    return render(request, "corpus/targets.html", context)


@page(Role.REVIEWER)
def target(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    shown = get_object_or_404(shown_targets(member.project), pk=pk)
    context = {"target": shown, "games": shown.games.count(), "data": _setting(shown.corpus, shown)}
    return render(request, "corpus/target.html", context)


def _editor(
    request: HttpRequest, member: Membership, corpus: Corpus | None, model: Target | None
) -> HttpResponse:
    """With no corpus, saving starts one."""
    data = {**_setting(corpus, model), "url": url("api-targets", member.project)}
    context = {
        "corpus": corpus,
        "model": model,
        "data": data,
        "splits": SPLITS,
        "longest_name": MAX_LABEL,
        "longest_corpus_name": LONGEST_NAME,
    }
    return render(request, "corpus/target_editor.html", context)


@page(Role.MANAGER)
def new(request: HttpRequest, member: Membership) -> HttpResponse:
    wanted = request.GET.get("corpus", "")
    corpus = {str(each.pk): each for each in corpora_to_build_in(member.project)}.get(wanted)
    if wanted and not corpus:
        raise UserError("That corpus is gone, or has no world to build in.")
    return _editor(request, member, corpus, None)


@page(Role.MANAGER)
def copy(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    """The demo has the MDC's world, so a copy of one of its targets can start a corpus."""
    model = get_object_or_404(shown_targets(member.project), pk=pk)
    return _editor(request, member, None if model.demo_id else model.corpus, model)


@page(Role.MANAGER, "POST")
def delete(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    name = delete_target(project=member.project, pk=pk)
    messages.success(request, f"The target “{name}” has been deleted.")
    return redirect(url("targets", member.project))
