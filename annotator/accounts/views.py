"""Pages that belong to a person, not to a project."""

from functools import wraps
from typing import Any

from axes.utils import reset as forget_attempts
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordResetConfirmView
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotator.accounts import invitations
from annotator.accounts.access import View, current_user, url
from annotator.accounts.audit import record
from annotator.accounts.backends import BACKEND
from annotator.accounts.forms import ChangePasswordForm, JoinForm, NameForm, NewPasswordForm
from annotator.accounts.models import Role
from annotator.accounts.password_links import StoredLinks
from annotator.accounts.projects import create_project
from annotator.accounts.tokens import create_token, revoke_tokens
from annotator.errors import UserError
from annotator.site.forms import posted


def _not_for_guests(view: View) -> View:
    """A guest's id is all that it takes to be them, so it must open nothing but their studies."""

    @wraps(view)
    def checked(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if current_user(request).is_guest:
            status = 200 if request.method == "GET" else 403
            return render(request, "accounts/guest.html", status=status)
        return view(request, **kwargs)

    return checked


@require_safe
def start(request: HttpRequest) -> HttpResponse:
    members = list(current_user(request).memberships.select_related("project")[:2])
    return redirect(url("home", members[0].project) if len(members) == 1 else "projects")


@never_cache
@_not_for_guests
@require_http_methods(["GET", "POST"])
def projects(request: HttpRequest) -> HttpResponse:
    user = current_user(request)
    members = user.memberships.select_related("project").order_by("project__name")
    can_create = any(member.manages for member in members)
    form = NameForm(posted(request))
    if form.is_bound and not can_create:
        raise PermissionDenied(f"Only a {Role.MANAGER} can start a project.")
    if form.is_valid():
        return redirect(url("home", create_project(name=form.cleaned_data["name"], manager=user)))
    context = {"members": members, "form": form if can_create else None}
    return render(request, "accounts/projects.html", context)


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find_invitation(secret)
    if invitation is None:
        return render(request, "accounts/join.html", status=404)
    # A guest is known by a participant id alone, which must never open more than their studies.
    signed_in = request.user.is_authenticated and not current_user(request).is_guest
    belongs = signed_in and invitation.project.members.filter(user=current_user(request)).exists()
    form = None if signed_in else JoinForm(posted(request))
    if request.method == "POST" and not belongs and (form is None or form.is_valid()):
        user = form.save(commit=False) if form else current_user(request)
        try:
            invitations.accept(invitation=invitation, user=user)
        except UserError:
            return render(request, "accounts/join.html", status=404)
        record(f"Joined as {invitation.role}", actor=user, project=invitation.project, subject=user)
        login(request, user, BACKEND)
        return redirect(url("home", invitation.project))
    context = {"invitation": invitation, "form": form, "belongs": belongs}
    return render(request, "accounts/join.html", context)


@never_cache
@_not_for_guests
@require_http_methods(["GET", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    user = current_user(request)
    token_form = NameForm(request.POST if "name" in request.POST else None)
    password_data = request.POST if "old_password" in request.POST else None
    password_form = ChangePasswordForm(user, password_data)
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        record("Changed the password", actor=user, subject=user)
        said = "Your password has been changed."
        if password_form.cleaned_data.get("revoke_tokens"):
            revoke_tokens(user)
            said += " Your API tokens have been revoked."
        elif user.tokens.exists():
            said += " Your API tokens still work."
        messages.success(request, said)
        return redirect("account")
    if token_form.is_valid():
        # Through the session, so that reloading the page does not make a second token.
        request.session["token"] = create_token(user=user, name=token_form.cleaned_data["name"])
        return redirect("account")
    secret = request.session.pop("token", None)
    context = {"password_form": password_form, "token_form": token_form, "secret": secret}
    tokens = user.tokens.prefetch_related("shut_out_of").order_by("pk")
    return render(request, "accounts/account.html", context | {"tokens": tokens})


@_not_for_guests
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    user = current_user(request)
    deleted, _ = user.tokens.filter(pk=pk).delete()
    if deleted:
        record("Revoked an API token", actor=user, subject=user)
    else:
        messages.info(request, "That token had already been revoked.")
    return redirect("account")


class ResetPassword(PasswordResetConfirmView):
    form_class = NewPasswordForm
    token_generator = StoredLinks()
    template_name = "accounts/reset.html"
    success_url = reverse_lazy("start")
    post_reset_login = True
    post_reset_login_backend = BACKEND

    def form_valid(self, form: Any) -> HttpResponse:
        forget_attempts(username=form.user.username)
        form.user.password_links.all().delete()
        record("Set a new password by a link", actor=form.user, subject=form.user)
        revoke_tokens(form.user)  # whoever had the old password may have made one
        return super().form_valid(form)
