"""The page that previews an upload, and asks who has which role."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Project, Role
from annotator.formats.corpora import Casting, named_profile
from annotator.library.corpora import LONGEST_NAME
from annotator.library.previews import Preview
from annotator.library.questions import GONE, find_question
from annotator.library.tasks import answer, discard
from annotator.site.forms import posted
from annotator.spelling import caseless

_ROLES = [("other", "No role"), ("architect", "Architect"), ("builder", "Builder")]


class CastingForm(forms.Form):
    corpus = forms.CharField(
        label="Name of the corpus",
        required=False,
        max_length=LONGEST_NAME,
        widget=forms.TextInput({"dir": "auto", "autocomplete": "off"}),
    )

    def __init__(self, project: Project, preview: Preview, data: QueryDict | None) -> None:
        super().__init__(data)
        self._project = project
        self._preview = preview
        self._usual = preview.corpora[0].name if len(preview.corpora) == 1 else ""
        self.fields["corpus"].initial = self._usual
        self.fields["corpus"].help_text = (
            "To add to a corpus that you have, give its name."
            if self._usual
            else "Give a name to make one corpus of them all, or leave it empty to keep them apart."
        )
        if preview.has_others:  # a name would take those too
            del self.fields["corpus"]
        for number, speaker in enumerate(preview.speakers):
            widget = forms.Select({"aria-label": f"Role of {speaker.name}"})
            field = forms.ChoiceField(choices=_ROLES, initial=speaker.role, widget=widget)
            self.fields[f"role-{number}"] = field

    def clean_corpus(self) -> str:
        name: str = self.cleaned_data["corpus"]
        corpora = self._project.corpora.all()
        is_new = name and caseless(name) not in (caseless(each.name) for each in corpora)
        if is_new and (renamed := corpora.filter(key=named_profile(name).key).first()):
            cause = f"Files still find the corpus “{renamed}” by that name. Give another name."
            raise forms.ValidationError(cause)
        with_worlds = [each.name for each in corpora if each.arena]
        if self._preview.has_chat and caseless(name or self._usual) in map(caseless, with_worlds):
            cause = "That corpus has a world, and these dialogues have none. Give another name."
            raise forms.ValidationError(cause)
        return "" if name == self._usual else name

    def rows(self) -> list[tuple[object, forms.BoundField]]:
        return [(each, self[f"role-{n}"]) for n, each in enumerate(self._preview.speakers)]

    def _holders(self, role: str) -> tuple[str, ...]:
        numbered = enumerate(self._preview.speakers)
        return tuple(each.name for n, each in numbered if self.cleaned_data[f"role-{n}"] == role)

    def casting(self) -> Casting:
        corpus = self.cleaned_data.get("corpus", "")
        return Casting(corpus, self._holders("architect"), self._holders("builder"), is_whole=True)


@page(Role.MANAGER, "GET", "POST")
def question_page(request: HttpRequest, member: Membership, key: str) -> HttpResponse:
    project = member.project
    if not (question := find_question(project, key)):
        messages.warning(request, GONE)
        return redirect(url("import", project))
    if "discard" in request.POST:
        discard(project=project, question=question)
        messages.success(request, "The upload has been discarded.")
        return redirect(url("import", project))
    form = CastingForm(project, question.preview, posted(request))
    if form.is_valid():
        answer(member=member, question=question, casting=form.casting())
        return redirect(url("import", project))
    context = {"question": question, "preview": question.preview, "form": form}
    return render(request, "corpus/import_preview.html", context)
