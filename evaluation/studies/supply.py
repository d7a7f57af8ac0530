"""How many scenarios each corpus offers, for the form that samples them."""

from collections import Counter, defaultdict

from django.db.models import Expression, F, Sum, Value
from django.db.models.functions import Length, Replace
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.corpus.models import split_of_game
from annotator.formats.corpora import MDC
from annotator.world.roles import Roles
from evaluation.protocol.sampling import SPLIT_ORDER, before_in_words
from evaluation.studies.drawing import LETTERS, USABLE, why_no_scenarios


class Supply(Struct):
    """Its counts and reasons go by `Sampling.kind`."""

    key: str
    name: str
    roles: Roles
    counts: dict[str, dict[str, int]]  # and then by split, with `all`
    before: dict[str, str]  # what can come before a scenario, in its own words
    has_world: bool
    reasons: dict[str, str]  # why it has none, for the kinds of which it has none

    @property
    def kind(self) -> str:
        """The one to start on."""
        return next((kind for kind in LETTERS if self.counts[kind]), "architect")

    @property
    def split(self) -> str:
        """The one to start on."""
        held_out = (split for split in SPLIT_ORDER[:2] if self.counts[self.kind].get(split))
        return next(held_out, "all")


def _turns(kind: str) -> Sum:
    """The database counts the outlines' letters, so that none has to be fetched."""
    rest: Expression | F = F("current__outline")
    for letter in LETTERS[kind]:
        rest = Replace(rest, Value(letter))
    found = Length("current__outline") - Length(rest)
    return Sum(found, filter=USABLE if kind == "architect" else None, default=0)


def supplies(project: Project) -> list[Supply]:
    """The best to start on comes first: the MDC, and else the newest corpus with scenarios."""
    games = project.games.real().annotate(drawn_from=split_of_game()).order_by()
    totals = {kind: _turns(kind) for kind in LETTERS}
    sums = games.values_list("corpus", "drawn_from").annotate(**totals)
    counts: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for pk, split, *numbers in sums:
        for kind, count in zip(LETTERS, numbers, strict=True):
            counts[pk, kind].update({split or "none": count, "all": count})
    found = []
    for corpus in project.corpora.filter(demo=None).order_by("-pk"):
        own = {kind: dict(+counts[corpus.pk, kind]) for kind in LETTERS}
        has_world = corpus.arena is not None
        before = before_in_words(corpus.roles, moves=has_world, start=corpus.key != MDC.key)
        reasons = {kind: why_no_scenarios(corpus, kind) for kind in LETTERS if not own[kind]}
        found.append(Supply(corpus.key, corpus.name, corpus.roles, own, before, has_world, reasons))
    return sorted(found, key=lambda each: (not each.counts["architect"], each.key != MDC.key))
