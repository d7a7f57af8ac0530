"""A manager's pages for inviting people, looking after accounts, and reading the audit log."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import page, public_url, url
from annotator.accounts.audit import record
from annotator.accounts.deeds import quoted, words
from annotator.accounts.forms import InviteForm, NameForm
from annotator.accounts.identity import erase, find_person, guests_called
from annotator.accounts.invitations import invite, live_invitations
from annotator.accounts.models import Membership, Role
from annotator.accounts.password_links import links_into, live_links, make_link
from annotator.accounts.projects import change_role
from annotator.errors import UserError
from annotator.site.forms import posted
from annotator.wording import counted

_GONE = "That link has already been used or revoked."

words({"erase-person": lambda deed: None})  # `erase` tells every project that knew the person


@page(Role.MANAGER, "GET", "POST")
def people(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = InviteForm(posted(request))
    if form.is_valid():
        role = Role(form.cleaned_data["role"])
        count = form.cleaned_data["count"]
        paths = [invite(project=project, role=role, by=member.user) for _ in range(count)]
        links = [public_url(request, path) for path in paths]
        # Through the session, so that reloading the page does not make the links a second time.
        request.session["invited"] = {"role": role, "links": links}
        action = f"Made {counted(count, 'invitation')} for the role of {role}"
        record(action, actor=member.user, project=project, request=request)
        return redirect(url("people", project))
    invitations = live_invitations().filter(project=project)
    context = {
        "form": form,
        "invited": request.session.pop("invited", None),
        "reset": request.session.pop("reset", None),
        "roles": Role.choices,
        "members": project.members.filter(user__crowd_id="").select_related("user").order_by("pk"),
        "invitations": invitations.select_related("created_by").order_by("pk"),
        "password_links": live_links(project),
    }
    return render(request, "accounts/people.html", context)


@page(Role.MANAGER, "POST")
def set_role(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    person = get_object_or_404(member.project.members, pk=pk)
    if "reset" in request.POST:
        link = public_url(request, make_link(member=person, by=member.user))
        request.session["reset"] = {"name": str(person.user), "link": link}
        record("Made a password link", actor=member.user, subject=person.user, request=request)
        return redirect(url("people", member.project))
    if "remove" in request.POST:
        change_role(member=person, role=None)
        action = "Removed from the project"
        messages.success(request, f"{person.user} has left the project. Their work stays.")
    elif request.POST.get("role") in Role.values:
        change_role(member=person, role=Role(request.POST["role"]))
        action = f"Set the role to {person.role}"
        messages.success(request, f"{person.user} is now {person.role}.")
    else:
        raise UserError(f"The role must be one of {', '.join(Role.values)}.")
    record(action, actor=member.user, project=member.project, subject=person.user, request=request)
    return redirect("start" if person.user == member.user else url("people", member.project))


@page(Role.MANAGER, "POST")
def erase_person(request: HttpRequest, member: Membership) -> HttpResponse:
    name = request.POST.get("name", "").strip()
    user = find_person(member.project, name)
    erase(user=user, by=member.user)
    messages.success(request, f"They are now known only as {user}. Their work stays.")
    for other in guests_called(member.project, name):
        warning = f"The participant “{other}” is stored apart, and has not been erased."
        messages.warning(request, warning)
    return redirect("start" if user == member.user else url("people", member.project))


@page(Role.MANAGER)
def audit_log(request: HttpRequest, member: Membership) -> HttpResponse:
    rows = member.project.audit_log.select_related("actor", "subject").order_by("-pk")
    entries = Paginator(rows, 100).get_page(request.GET.get("page"))
    return render(request, "accounts/audit.html", {"page": entries})


@page(Role.MANAGER, "POST")
def revoke_invitation(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    invitation = member.project.invitations.filter(pk=pk).first()
    if invitation is None:
        raise UserError(_GONE)
    invitation.delete()
    action = f"Revoked an invitation for the role of {invitation.role}"
    record(action, actor=member.user, project=member.project, request=request)
    messages.success(request, "The invitation has been revoked.")
    return redirect(url("people", member.project))


@page(Role.MANAGER, "POST")
def revoke_password_link(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    link = links_into(member.project).filter(pk=pk).first()
    if link is None:
        raise UserError(_GONE)
    link.delete()
    record("Revoked a password link", actor=member.user, subject=link.user, request=request)
    messages.success(request, f"The password link for {link.user} has been revoked.")
    return redirect(url("people", member.project))


@page(Role.MANAGER, "POST")
def rename_project(request: HttpRequest, member: Membership) -> HttpResponse:
    form = NameForm(request.POST)
    if not form.is_valid():
        raise UserError("A project's name needs 1 to 100 characters.")
    name = form.cleaned_data["name"]
    action = f"Renamed the project from {quoted(member.project)} to {quoted(name)}"
    member.project.name = name
    member.project.save(update_fields=["name"])
    record(action, actor=member.user, project=member.project, request=request)
    return redirect(url("people", member.project))
