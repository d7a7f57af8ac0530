"""The page and the API route that list a project's corpora."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, page, url
from annotator.accounts.models import Membership, Role
from annotator.library.corpora import LONGEST_NAME, CorpusRow, describe_corpora, rename_corpus
from annotator.site.api import PAGING, Page, paginate


@page(Role.REVIEWER)
def corpora_page(request: HttpRequest, member: Membership) -> HttpResponse:
    context = {"corpora": describe_corpora(member.project), "longest_name": LONGEST_NAME}
    return render(request, "corpus/corpora.html", context)


@page(Role.MANAGER, "POST")
def rename(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    corpus = rename_corpus(project=member.project, pk=pk, name=request.POST.get("name", ""))
    messages.success(request, f"The corpus is now called “{corpus}”.")
    return redirect(url("corpora", member.project))


class CorpusPage(Page[CorpusRow]):
    pass


class Corpora(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="The corpora, each with its world, roles and counts",
        parameters=PAGING,
        responses=CorpusPage,
    )
    def get(self, request: Request) -> Response:
        return paginate(request, describe_corpora(self.project))
