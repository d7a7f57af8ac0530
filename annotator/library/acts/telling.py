"""What an import says of the dialogue acts in its files."""

from collections import Counter
from collections.abc import Iterator

from annotator.accounts.models import Project
from annotator.corpus.models import GameVersion
from annotator.discourse.labels_only import DIGEST
from annotator.discourse.models import StoredGraph
from annotator.discourse.reading import graphs_in_order
from annotator.discourse.standing import standing
from annotator.formats.builder_acts import CREDIT, CRITERION
from annotator.formats.material import Material
from annotator.library.acts.applying import labels_of
from annotator.library.acts.matching import builder_messages
from annotator.library.acts.pairing import Pair, pairs_of
from annotator.progress import silent
from annotator.wording import counted, listed
from annotator.world.game import BUILDER


def _file_line(material: Material) -> str:
    counts = Counter(label for acts in material.acts.values() for _, label in acts)
    each = ", ".join(f"{label} {count:,}" for label, count in counts.most_common())
    size = f"{counted(counts.total(), 'message')} of {counted(len(material.acts), 'game')}"
    return f"{CREDIT} {material.acts_file} labels {size}: {each}."


def _unit_line(project: Project, pairs: list[Pair]) -> str:
    games = {pair.game.pk for pair in pairs}
    imported = StoredGraph.objects.filter(game__project=project, source=StoredGraph.Source.IMPORT)
    counting = graphs_in_order(standing(imported).order_by("pk"), "", silent)
    units = 0
    spoken = 0
    holders = 0
    for stored in (each for each in counting if each.game_id in games):
        graph = stored.graph
        units += sum(label.criterion == CRITERION for label in graph.labels)
        spoken += sum(unit.speaker == BUILDER and not unit.is_action for unit in graph.units)
        holders += stored.digest == DIGEST
    said = f"In {counted(len(games), 'game')}, {counted(units, 'unit')} of the Builder’s "
    said += f"now carry their message’s label, as {CRITERION}."
    if spoken > units:
        said += f" The other {spoken - units:,} are of no labelled message, as when a graph gives "
        said += "the Architect’s words to the Builder."
    if holders:
        bare = counted(holders, "game")
        said += f" For {bare} with no imported graph, one with no links holds the labels."
    return said


def _gap_lines(pairs: list[Pair]) -> Iterator[str]:
    lacking = {}
    for pair in pairs:
        version = GameVersion.objects.get(pk=pair.game.current_id or 0)
        said = builder_messages(version.events)
        lacking[pair.game.name] = len(said.keys() - labels_of(pair, version).keys())
    if names := sorted(name for name, count in lacking.items() if count):
        messages = counted(sum(lacking.values()), "Builder message")
        yield f"The file has no label for {messages}, in {listed(names, 3)}."


def acts_report(project: Project, material: Material) -> list[str]:
    """Once the import has ended."""
    if not material.acts:
        return []
    pairs = [pair for pair in pairs_of(project) if pair.row.key in material.acts]
    lines = [_file_line(material)]
    if pairs:
        lines.append(_unit_line(project, pairs))
    for row, game, _ in (pair for pair in pairs if pair.by_text):
        lines.append(f"The key {listed([row.key])} names no game. Its lines are those of {game}.")
    lines += _gap_lines(pairs)
    if waiting := sorted(material.acts.keys() - {pair.row.key for pair in pairs}, reverse=True):
        lines.append(
            f"The labels of {counted(len(waiting), 'game')} that this project lacks, such as "
            f"{listed(waiting[:1])}, are kept. They are used when the MDC or the MSDC brings those."
        )
    return lines
