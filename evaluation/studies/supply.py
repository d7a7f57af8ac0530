"""How many scenarios each corpus offers, for the form that samples them."""

from collections import Counter, defaultdict

from django.db.models import Sum
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.corpus.models import split_of_game
from annotator.formats.corpora import MDC
from annotator.world.roles import Roles
from evaluation.protocol.sampling import SPLIT_ORDER, before_in_words
from evaluation.studies.drawing import usable_games, why_no_scenarios


class Supply(Struct):
    key: str
    name: str
    roles: Roles
    counts: dict[str, int]  # by split, with `all`
    before: dict[str, str]  # what can come before a scenario, in its own words
    has_world: bool
    reason: str  # why it has none, if it has none

    @property
    def split(self) -> str:
        """The one to start on."""
        held_out = (split for split in SPLIT_ORDER[:2] if self.counts.get(split))
        return next(held_out, "all")


def supplies(project: Project) -> list[Supply]:
    """The best to start on comes first: the MDC, and else the newest corpus with scenarios."""
    games = usable_games(project, "all").annotate(drawn_from=split_of_game()).order_by()
    sums = games.values_list("corpus", "drawn_from").annotate(Sum("current__architect_messages"))
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for pk, split, count in sums:
        counts[pk].update({split or "none": count, "all": count})
    found = []
    for corpus in project.corpora.filter(demo=None).order_by("-pk"):
        own = dict(+counts[corpus.pk])
        has_world = corpus.arena is not None
        before = before_in_words(corpus.roles, moves=has_world, start=corpus.key != MDC.key)
        reason = "" if own else why_no_scenarios(corpus)
        found.append(Supply(corpus.key, corpus.name, corpus.roles, own, before, has_world, reason))
    return sorted(found, key=lambda each: (not each.counts, each.key != MDC.key))
