"""Downloading a corpus, from a page and through the API."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from annotator.accounts.access import ProjectAPI, page
from annotator.accounts.models import Membership, Role
from annotator.jobs.result_pages import download_when_ready
from annotator.library.exporting import file_of


@page(Role.REVIEWER)
def download_corpus(request: HttpRequest, member: Membership, pk: int) -> HttpResponseBase:
    corpus = get_object_or_404(member.project.corpora, pk=pk)
    return download_when_ready(request, member, file_of(member.project, corpus), corpus.name, "zip")


class ExportCorpus(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="Download a corpus, as a zip of files in Blocktalk's game format",
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        corpus = get_object_or_404(self.project.corpora, pk=pk)
        return file_of(self.project, corpus).download(corpus.name, "zip")
