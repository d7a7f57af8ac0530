"""Exports of a set of graphs, which another process makes when the set is large."""

import json
from collections.abc import Iterator
from typing import IO, Any

from django.http import HttpResponseBase
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.discourse.exports.choices import GraphChoice, are_few, chosen_graphs, stamp_of
from annotator.discourse.exports.downloads import LEFT_OUT_HEADER
from annotator.discourse.exports.selecting import NO_GRAPHS, multiple_choices_of, select_graphs
from annotator.discourse.models import Comment, Handover, RelationSet
from annotator.errors import UserError
from annotator.formats.registry import WRITERS
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from annotator.site.downloads import download_file


class Summary(Struct):
    parts: dict[str, int]  # how many graphs each has
    left_out: dict[str, list[str]]  # by format
    has_labels: bool = False


def _summary(project: Project, progress: Progress, choice: Any) -> Summary:
    selection = select_graphs(project, chosen_graphs(project, choice), progress)
    progress("Counting what each format leaves out")
    sizes = {name: len(dialogues) for name, dialogues in selection.parts.items()}
    return Summary(sizes, selection.left_out_by_format(WRITERS), selection.has_labels)


def _file(project: Project, progress: Progress, choice: Any, to: str) -> Iterator[bytes]:
    """After a first line with what the headers need, which only writing the file can tell."""
    selection = select_graphs(project, chosen_graphs(project, choice), progress)
    if not selection.parts:
        raise UserError(NO_GRAPHS)
    progress("Writing the files")
    export = selection.export(to)
    pieces, extension = export.packed()
    yield json.dumps([extension, export.left_out]).encode() + b"\n"
    yield from pieces


def send_set(file: IO[bytes], name: str) -> HttpResponseBase:
    extension, left_out = json.loads(file.readline())
    response = download_file(file, name, extension)
    response[LEFT_OUT_HEADER] = json.dumps(left_out)
    return response


def _stamp(project: Project, choice: Any, **_: Any) -> object:
    """A handover changes which of a dialogue's graphs is the most finished."""
    graphs = chosen_graphs(project, choice)
    comments = Comment.objects.filter(graph__game__project=project)
    handovers = Handover.objects.filter(item__pool__project=project)
    vocabulary = RelationSet.of(project), multiple_choices_of(project)
    return stamp_of(graphs), comments.count(), handovers.count(), vocabulary


SUMMARY = Kind("graph-export-summary", Summary, _summary, _stamp, are_few)
FILE = Kind("graph-export", bytes, _file, _stamp, are_few)


def summary_of(project: Project, choice: GraphChoice) -> Wanted[Summary]:
    title = "Count what an export of graphs leaves out"
    return SUMMARY.of(project, title, ["export-graphs"], choice=choice.plain)


def file_of(project: Project, choice: GraphChoice, to: str) -> Wanted[bytes]:
    title = f"Export graphs as {WRITERS[to].label}"
    return FILE.of(project, title, ["export-graphs"], choice=choice.plain, to=to)
