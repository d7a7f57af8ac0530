"""Who gets which of a campaign's gold dialogues, and what they start from."""

from collections import defaultdict
from random import Random

import msgspec

from annotator.discourse.campaigns.dealing import Hand
from annotator.discourse.models import Campaign, Entry, Gold
from annotator.sdrt.graph import Graph
from annotator.sdrt.matching import same_content


def deal_gold(campaign: Campaign, annotators: int) -> dict[int, list[Hand]]:
    """By entry. Everyone gets the first training round and every check, and nobody a spare round.

    Checks start blank as often as work does, so that a blank start tells nothing.
    """
    entries = defaultdict(list)
    for pk, game in campaign.all_entries.filter(offered=False).values_list("pk", "game"):
        entries[game].append(pk)
    rounds = dict(campaign.golds.values_list("game", "round"))
    random = Random(f"gold {campaign.seed}")
    dealt = {}
    for game, own in entries.items():
        if rounds[game]:
            everyone = [Hand(each, campaign.blank_share == 1) for each in range(annotators)]
            dealt[own[0]] = everyone if rounds[game] == 1 else []
            continue
        people = random.sample(range(annotators), annotators)
        for place, entry in enumerate(own):
            blank = random.random() < campaign.blank_share
            dealt[entry] = [Hand(each, blank) for each in people[place :: len(own)]]
    return dealt


def comparable(entry: Entry, full: Graph, start: int | None) -> tuple[Graph, int | None]:
    """A start whose text is not the gold's could not be scored, so it gives way to bare units."""
    gold = Gold.objects.get(campaign=entry.pool_id, game=entry.game_id).graph
    return (full, start) if same_content(full, gold) else (Graph(gold.units), None)


def keep_start(entry: Entry, graph: Graph, start: int | None) -> None:
    """For later tries, for those who join later, and to say what the start alone would score."""
    gold = Gold.objects.filter(campaign=entry.pool_id, game=entry.game_id)
    gold.update(start_data=msgspec.json.encode(graph).decode(), start_graph=start)
