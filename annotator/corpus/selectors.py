"""Searching the games."""

from django.db.models import F, Q, QuerySet

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus, Game
from annotator.searching import search_terms, searchable


def search_games(
    project: Project,
    *,
    q: str = "",
    corpus: Corpus | None = None,
    split: str = "",
    target: str = "",
    shortest: int | None = None,
    longest: int | None = None,
    order: str = "",
) -> QuerySet[Game]:
    """Games whose name or chat holds each word and quoted phrase of `q`. Length is in messages."""
    games = project.games.of_split(split) if split else project.games.all()
    games = games.of_corpus(corpus)
    if target:
        games = games.filter(Q(target__name__iexact=target) | Q(target__own_name__iexact=target))
    for term in search_terms(q):
        named = Q(name__icontains=term) | Q(dialogue_id__icontains=term)
        games = games.filter(named | Q(current__chat__contains=searchable(term)))
    wanted = {
        "current__messages__gte": shortest,
        "current__messages__lte": longest,
    }
    first = {"longest": ["-current__messages"], "shortest": ["current__messages"]}.get(order, [])
    given = {lookup: value for lookup, value in wanted.items() if value is not None}
    return (
        games.filter(**given)
        .select_related("current", "target", "corpus")
        .defer("current__data", "current__chat", "target__blocks", "start")
        .order_by(*first, F("demo").asc(nulls_first=True), "name")
    )
