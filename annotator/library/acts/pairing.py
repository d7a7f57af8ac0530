"""Which acts an import adds, and which game each stored set of them is of."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus, Game, GameVersion
from annotator.formats.game_names import LOG_NAME, MSDC_ID, dialogue_id_of
from annotator.formats.material import Material
from annotator.library.acts.matching import are_of
from annotator.library.models import GameActs

_MOST_STRAYS = 5  # keys that are looked for by their text, which reads every game that has no acts


class Pair(NamedTuple):
    row: GameActs
    game: Game
    by_text: bool = False  # its key names no game


def new_acts(corpus: Corpus, material: Material) -> Iterator[GameActs]:
    """Unsaved rows, for the games whose acts differ from the stored ones."""
    rows = GameActs.objects.filter(corpus=corpus.pk or 0).order_by("pk")
    stored = dict(rows.values_list("key", "data"))
    for key, acts in material.acts.items():
        if (data := msgspec.json.encode(acts).decode()) != stored.get(key):
            yield GameActs(corpus=corpus, key=key, file=material.acts_file[:255], data=data)


def corpora_with_acts(project: Project) -> set[int]:
    rows = GameActs.objects.filter(corpus__project=project)
    return set(rows.values_list("corpus", flat=True).distinct())


def _by_text(row: GameActs, games: list[Game]) -> Game | None:
    """Only if exactly one of the games fits."""
    acts = row.acts
    versions = (GameVersion.objects.only("data").get(pk=game.current_id or 0) for game in games)
    fitting = [
        game for game, each in zip(games, versions, strict=True) if are_of(acts, each.events)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _pairs_of(project: Project, corpus: int) -> list[Pair]:
    rows = {row.key: row for row in GameActs.objects.filter(corpus=corpus).order_by("pk")}
    games = list(project.games.of_corpus(corpus).only("name", "dialogue_id", "current", "project"))
    # Until its log comes, a game's own name is its graph's id.
    named = {game.dialogue_id: game for game in games} | {game.own_name: game for game in games}
    bare = {game.dialogue_id: game for game in games if game.own_name == game.dialogue_id}
    found: dict[int, Pair] = {}
    strays = []
    for row in sorted(rows.values(), key=lambda each: each.pk):
        if game := named.get(row.key) or bare.get(dialogue_id_of(row.key)):
            found[game.pk] = Pair(row, game)
        elif not (LOG_NAME.fullmatch(row.key) or MSDC_ID.fullmatch(row.key)):
            strays.append(row)
    for row in strays[:_MOST_STRAYS]:
        if game := _by_text(row, [game for game in games if game.pk not in found]):
            found[game.pk] = Pair(row, game, by_text=True)
    return list(found.values())


def pairs_of(project: Project) -> list[Pair]:
    """Without the acts whose game has yet to be imported."""
    return [
        pair for each in sorted(corpora_with_acts(project)) for pair in _pairs_of(project, each)
    ]
