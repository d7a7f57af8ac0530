"""Opening a campaign: its assignments are written while it is a draft, which hides them."""

from collections.abc import Iterator, Mapping, Sequence

from django.db import transaction
from django.db.models import Case, When

from annotator.assignments.models import Assignment, Item, Pool
from annotator.discourse.campaigns.dealing import Hand, deal
from annotator.discourse.campaigns.drafts import lock_draft, take_back
from annotator.discourse.campaigns.gifts import Gift, give, make_gift, still_anchored
from annotator.discourse.campaigns.starts import Starts
from annotator.discourse.models import Campaign, Entry, StoredGraph
from annotator.discourse.parsing import Units
from annotator.discourse.reading import chunks
from annotator.discourse.standing import counting_import
from annotator.discourse.training.dealing import comparable, deal_gold, keep_start
from annotator.progress import Progress, silent
from annotator.sdrt.graph import Graph
from annotator.site.batches import write_in_batches


class _Dealer:
    def __init__(self, campaign: Campaign, parsed: Mapping[int, int], progress: Progress) -> None:
        self._campaign = campaign
        self._parsed = parsed
        self._progress = progress
        self._units = Units(campaign.project)
        self._starts = Starts(campaign)
        self._people = sorted(campaign.annotators.all(), key=lambda user: user.username)
        entries = list(campaign.entries.values_list("pk", flat=True))
        shape = {"dialogues": len(entries), "annotators": len(self._people)}
        dealt = deal(
            **shape, overlap=campaign.overlap, blank_share=campaign.blank_share, seed=campaign.seed
        )
        self._hands: dict[int, list[Hand]] = dict(zip(entries, dealt, strict=True))
        self._hands |= deal_gold(campaign, len(self._people))

    def _gifts(self, entry: Entry, full: Graph, start: int | None) -> list[Gift]:
        """A graph that started blank is based on no other, which is how reports tell them apart."""
        full, start = self._starts.of(entry, full, start)
        if not entry.offered:
            full, start = comparable(entry, full, start)
        blank = (self._starts.blank(full), None)
        if not entry.offered:
            keep_start(entry, *(blank if self._campaign.blank_share == 1 else (full, start)))
        gifts = []
        for slot, hand in enumerate(self._hands[entry.pk]):
            assignment = Assignment(
                item_id=entry.pk, user_id=self._people[hand.annotator].pk, slot=slot
            )
            given = blank if hand.blank else (full, start)
            gifts.append(make_gift(assignment, entry.game, *given))
        if not gifts:  # a spare round of training
            Item.objects.filter(pk=entry.pk).update(full=True)
        return gifts

    def gifts(self, entries: Sequence[int]) -> Iterator[list[Gift]]:
        """For each entry, all its annotators'."""
        done = len(self._hands) - len(entries)
        for some in chunks(entries):
            rows = (
                Entry.objects.filter(pk__in=some)
                .select_related("game__corpus")
                .order_by("position")
            )
            found = list(rows.annotate(imported=counting_import("game")))
            starts = [self._parsed.get(each.game_id, each.start_graph_id) for each in found]
            sources = [start or each.imported for start, each in zip(starts, found, strict=True)]
            graphs = StoredGraph.objects.only("data").in_bulk(filter(None, sources))
            for entry, start, source in zip(found, starts, sources, strict=True):
                self._progress("Dealing the dialogues", done, len(self._hands))
                done += 1
                full = graphs[source].graph if source else Graph(self._units.of(entry.game))
                yield self._gifts(entry, full, start)

    def write(self, batch: list[list[Gift]]) -> None:
        anchored = still_anchored(self._campaign, [gift for gifts in batch for gift in gifts])
        lock_draft(self._campaign)
        items = Item.objects.filter(pk__in={each.assignment.item_id for each in anchored})
        games = dict(items.filter(full=False).values_list("pk", "game"))
        give([each for each in anchored if each.assignment.item_id in games])
        Item.objects.filter(pk__in=games).update(taken=self._campaign.overlap, full=True)
        if self._parsed and games:
            starts = (When(pk=entry, then=self._parsed[game]) for entry, game in games.items())
            Entry.objects.filter(pk__in=games).update(start_graph=Case(*starts))


@transaction.atomic
def _publish(campaign: Campaign) -> bool:
    lock_draft(campaign)
    if campaign.items.filter(full=False).exists():
        return False
    campaign.state = Pool.State.OPEN
    campaign.save(update_fields=["state"])
    return True


def open_campaign(
    *, campaign: Campaign, parsed: Mapping[int, int] = {}, progress: Progress = silent
) -> None:
    """Deal the dialogues and give everyone their graphs. `parsed` has the parser's, by game."""
    take_back(campaign)
    dealer = _Dealer(campaign, parsed, progress)
    waiting = campaign.items.filter(full=False).order_by("position")
    # A dialogue to which an import gave a new version meanwhile is left for another pass.
    while True:
        write_in_batches(dealer.gifts(list(waiting.values_list("pk", flat=True))), dealer.write)
        progress("Opening")
        if _publish(campaign):
            return
