"""How many planted slips the queue of likely mistakes finds: `python -m benchmarks.mistakes TRAIN.json VAL.json`.

Half of the slips give a link another type, drawn as often as the corpus uses it. Half move its source by one unit.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random

from msgspec.structs import replace

from annotator.formats.game_names import MSDC_ID
from annotator.sdrt.graph import Graph, Link
from benchmarks.inputs import read_gold, run
from parser_worker.interfaces import Training, TrainingGame
from parser_worker.ml.bilstm.parser import BilstmParser
from parser_worker.ml.bilstm.training.trainer import train
from parser_worker.ml.parsing.disputes import EPOCHS, FOLDS, find_disputes
from parser_worker.ml.training.holding_out import deal_folds, find_kin

SLIPS = 0.02  # of the links


def plant(graph: Graph, types: Sequence[str], random: Random) -> tuple[Graph, dict[Link, Link]]:
    """The graph with slips, and for each slip the link that it replaced."""
    ids, links, slips = [unit.id for unit in graph.units], {link.key: link for link in graph.links}, {}
    for link in (link for link in graph.links if random.random() < SLIPS):
        source, target = ids.index(link.source), ids.index(link.target)
        moved = [replace(link, source=ids[near]) for near in (source - 1, source + 1) if 0 <= near < target]
        retyped = replace(link, type=random.choice([name for name in types if name != link.type]))
        slip = random.choice(moved) if moved and random.random() < 0.5 else retyped
        if slip.key not in links:
            del links[link.key]
            links[slip.key], slips[slip] = slip, link
    return replace(graph, links=tuple(links.values())), slips


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("files", type=Path, nargs="+", help="dialogue JSON with gold links")
    dialogues = [dialogue for path in arguments.parse_args().files for dialogue in read_gold(path)]
    types, random = [link.type for each in dialogues for link in each.graph.links], Random(0)
    planted = {each.id: plant(each.graph, types, random) for each in dialogues}
    listed = []
    targets = {each.id: msdc[1] for each in dialogues if (msdc := MSDC_ID.fullmatch(each.id))}
    for fold in deal_folds(find_kin({each.id: each.graph for each in dialogues}, targets), FOLDS):
        games = [TrainingGame(name, graph=graph) for name, (graph, _) in planted.items() if name not in fold]
        parser = BilstmParser(train(Training(games, settings={"epochs": str(EPOCHS)})))
        for graph, slips in (planted[name] for name in sorted(fold)):
            for link, preferred in find_disputes(graph, parser.alternatives(graph.units)):
                listed.append(
                    (preferred.confidence or 0, link in slips, link in slips and slips[link].key == preferred.key)
                )
    listed.sort(key=lambda each: -each[0])
    total = sum(len(slips) for _, slips in planted.values())
    print(f"{total} slips among {len(types)} links. {time.process_time():.0f} s of CPU time.")
    for rows in (listed[:100], listed):
        found, mended = (sum(row[column] for row in rows) for column in (1, 2))
        print(f"The first {len(rows)} items hold {found} slips, and propose the original link for {mended}.")


if __name__ == "__main__":
    run(main)
