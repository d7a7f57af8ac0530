"""Which games give a model what it needs."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from django.db.models import Q, QuerySet

from annotator.corpus.models import Corpus, Game
from annotator.world.needs import Needs

# For each need, the games that do not meet it, in a query and in words, and the reason.
_UNMET = {
    "target": (Q(target__blocks__isnull=True), "that have no target", "it needs one"),
    "empty_start": (
        Q(start__0__isnull=False),
        "that begin with blocks",
        "it needs an empty start",
    ),
    # Only a key has bare quotes, since texts escape theirs.
    "poses": (
        ~Q(current__data__contains='"pose":{'),
        "that have no poses",
        "it needs to know where the Builder stands",
    ),
}


class Fit:
    """Several models can be asked about the same games with no further query."""

    def __init__(self, games: QuerySet[Game], corpora: QuerySet[Corpus] | None = None) -> None:
        """Giving the games' `corpora` saves going through all the games to find them."""
        self._games = games
        found = Corpus.objects.filter(pk__in=games.values("corpus"))
        self._corpora = found if corpora is None else corpora
        self._lacking: dict[str, set[int]] = {}

    @cached_property
    def corpora(self) -> list[Corpus]:
        return list(self._corpora.order_by("name"))

    def _corpora_lacking(self, need: str) -> set[int]:
        """The games can be slow to find, so their corpora are asked first."""
        if need not in self._lacking:
            unmet = _UNMET[need][0]
            games = self._games.filter(unmet).order_by()
            if not Game.objects.filter(unmet, corpus__in=self.corpora).exists():
                games = games.none()
            self._lacking[need] = set(games.values_list("corpus", flat=True).distinct())
        return self._lacking[need]

    def _reasons(self, needs: Needs, corpus: Corpus) -> Iterator[tuple[str, str]]:
        if reason := needs.obstacle(corpus.arena, corpus.language):
            yield f"“{corpus}”", reason
        for need, (_, which, reason) in _UNMET.items():
            if getattr(needs, need) and corpus.pk in self._corpora_lacking(need):
                yield f"the games of “{corpus}” {which}", reason

    def obstacles(self, model: str, needs: Needs) -> list[str]:
        """A sentence for each corpus that has a game which the model does not know."""
        return [
            f"{model} is not for {games}: {reason}."
            for corpus in self.corpora
            for games, reason in islice(self._reasons(needs, corpus), 1)
        ]

    def known(self, needs: Needs) -> QuerySet[Game]:
        fitting = [each for each in self.corpora if not needs.obstacle(each.arena, each.language)]
        games = self._games.filter(corpus__in=fitting)
        for need, (unmet, _, _) in _UNMET.items():
            if getattr(needs, need):
                games = games.exclude(pk__in=self._games.filter(unmet).values("pk"))
        return games
