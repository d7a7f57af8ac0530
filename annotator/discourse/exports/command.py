"""The graphs' side of the `export` command, and the options that it shares with `convert`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.template.defaultfilters import pluralize

from annotator.accounts.commands import ProjectCommand
from annotator.assignments.pools import find_pool
from annotator.discourse.corpus_forms import corpus_or_all
from annotator.discourse.exports.forms import SOURCES, SPLIT_CHOICES
from annotator.discourse.exports.selecting import NO_GRAPHS, filter_graphs, select_graphs
from annotator.discourse.models import Campaign, StoredGraph
from annotator.errors import UserError
from annotator.formats.packing import Export
from annotator.formats.registry import DEFAULT_WRITER, WRITERS
from annotator.site.commands import Command


def add_output_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        type=str.lower,
        choices=WRITERS,
        default=DEFAULT_WRITER,
        help="the format (default: %(default)s)",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="a file; for several, a folder or a .zip",
    )


def save_export(command: Command, export: Export, output: Path, count: int) -> None:
    files = export.layout(output)
    for path, pieces in files.items():
        command.write_file(path, pieces)
    where = ", ".join(map(str, files)) if len(files) <= 3 else f"{len(files):,} files in {output}"
    command.say(f"Wrote {count:,} graph{pluralize(count)} to {where}.\n{export.summary}".strip())


def add_graph_arguments(parser: ArgumentParser) -> None:
    add_output_arguments(parser)
    parser.add_argument(
        "--source", choices=SOURCES, default="", help="only graphs from this source"
    )
    parser.add_argument(
        "--label",
        default="",
        help="only graphs from the imported file, or the parser, of this name",
    )
    parser.add_argument("--corpus", default="", metavar="NAME", help="only this corpus")
    parser.add_argument("--split", choices=SPLIT_CHOICES, default="", help="only this split")
    parser.add_argument(
        "--campaign", help="a campaign's name or number; with no --source, its finished graphs"
    )


def export_graphs(command: ProjectCommand, options: dict[str, Any]) -> None:
    project = command.project
    campaigns = Campaign.objects.filter(project=project)
    campaign = find_pool(campaigns, options["campaign"]) if options["campaign"] else None
    graphs = StoredGraph.objects.filter(game__project=project)
    if corpus := corpus_or_all(project, options["corpus"]):
        graphs = graphs.filter(game__corpus=corpus)
    filters = {name: options[name] for name in ("source", "label", "split")}
    selection = select_graphs(project, filter_graphs(graphs, campaign=campaign, **filters))
    if not selection.parts:
        raise UserError(NO_GRAPHS)
    save_export(command, selection.export(options["to"]), options["output"], selection.count)
