from secrets import token_hex

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.editing import find_graph
from annotator.discourse.guidelines import examples, pictures, reading, versions
from annotator.discourse.posting import quoted_if_refused
from annotator.discourse.schemes import campaign_of
from annotator.discourse.training.forms import guidelines_field
from annotator.errors import ConflictError, UserError
from annotator.site.forms import from_fields, posted
from annotator.site.rubric_form import refused
from annotator.storage.pictures import TYPES, read_picture


class GuidelinesForm(forms.Form):
    base = forms.IntegerField(min_value=0, max_value=2**31 - 1, widget=forms.HiddenInput)
    text = guidelines_field("Saving makes a new version, and annotators are told of it.", rows=14)
    change = forms.CharField(label="What is new, if you like", max_length=300, required=False)


@page(Role.ANNOTATOR)
def guidelines(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign = reading.find_guided(member, pk)
    found = reading.find_version(campaign, request.GET.get("version"))
    shown = reading.shown_to(member, campaign, found)
    since = shown.read if 0 < shown.read < shown.version else shown.version - 1
    before = campaign.guidelines.filter(version=since).first()
    if found:
        versions.mark_read(member, found)
    context = {
        "pool": campaign,
        "shown": shown,
        "since": since,
        "changed": reading.changed_lines(before.text, shown.text) if before else [],
    }
    return render(request, "discourse/guidelines.html", context)


@page(Role.MANAGER, "GET", "POST")
def edit(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    campaign = find_campaign(member, pk)
    shown = reading.shown_to(member, campaign, versions.latest(pk))
    form = GuidelinesForm(posted(request), initial={"base": shown.version, "text": shown.text})
    drop = tuple(request.POST.getlist("drop"))
    theirs = []
    if form.is_valid():
        rewrite = versions.Rewrite(**form.cleaned_data, drop=drop)
        try:
            saved = versions.rewrite(member=member, campaign=campaign, edit=rewrite)
            messages.success(request, f"The guidelines are at version {saved.version}.")
            return redirect(url("campaign-guidelines", member.project, pk))
        except ConflictError as error:
            base = campaign.guidelines.filter(version=rewrite.base).first()
            theirs = reading.changed_lines(base.text if base else "", shown.text)
            form = GuidelinesForm(request.POST.dict() | {"base": shown.version})
            form.add_error(None, f"{error} Take their changes into your text, and save again.")
        except UserError as error:
            form.add_error("text", str(error))
    context = {"pool": campaign, "shown": shown, "form": form, "drop": drop, "changed": theirs}
    return render(request, "discourse/guidelines_edit.html", context)


@page(Role.MANAGER, "POST")
def markdown(request: HttpRequest, member: Membership) -> HttpResponse:
    """For the box in which they are written: its preview, or the name of an uploaded picture."""
    project = member.project
    if isinstance(file := request.FILES.get("picture"), UploadedFile):
        try:
            return JsonResponse({"source": pictures.upload(project, file)})
        except UserError as error:
            return refused(error)
    text = request.POST.get("text", "")[: versions.LONGEST]
    fault = pictures.picture_fault(project, text)
    return JsonResponse({"html": pictures.as_html(project, text), "fault": fault})


@page(Role.ANNOTATOR)
def picture(request: HttpRequest, member: Membership, file: str) -> HttpResponse:
    """Its name is a digest of it, so only those who were shown it can ask for it."""
    data = read_picture(pictures.folder_of(member.project_id), file)
    if data is None:
        raise Http404
    return HttpResponse(data, content_type=TYPES[file.rpartition(".")[2]])


@page(Role.REVIEWER, "GET", "POST")
def add_example(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    stored = find_graph(member, pk)
    if request.method == "POST":
        with quoted_if_refused(request.POST.get("reason", "")):
            example = from_fields(request.POST, examples.NewExample)
            saved = examples.add_example(member=member, stored=stored, example=example)
        messages.success(request, f"The example is in version {saved.version} of the guidelines.")
        return redirect(url("campaign-guidelines", member.project, saved.campaign_id))
    context = {
        "disputes": examples.settled_disputes(member, stored),
        "stored": stored,
        "pool": campaign_of(stored),
        "key": token_hex(12),
    }
    return render(request, "discourse/guidelines_examples.html", context)
