"""Who has which role in stored games, for a parser that reads only their units."""

from collections.abc import Sequence

from annotator.corpus.models import Game
from annotator.discourse.reading import chunks
from annotator.sdrt.casting import Cast, cast_of


def casts_of(games: Sequence[int]) -> dict[int, Cast]:
    """Without those whose speakers' names say their roles, so that none of them is decoded."""
    spelt_out = Game.objects.filter(current__data__contains='"role":').select_related("current")
    found = (game for some in chunks(games) for game in spelt_out.filter(pk__in=some))
    return {game.pk: cast_of(game.version.events) for game in found}
