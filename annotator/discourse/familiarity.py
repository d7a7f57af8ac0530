"""What a parser or the segmenter has learned from, and what to say where that is not enough."""

from collections.abc import Collection, Iterable

from annotator.corpus.models import Corpus, Game
from annotator.formats.corpora import MDC
from annotator.predictors import MODELS, SHIPPED, Version
from annotator.wording import listed
from annotator.world.needs import MDC_NEEDS
from annotator.world.roles import MDC_ROLES


def card_id(game: Game) -> str:
    """How a card lists a game. Ids recur between corpora, but names do not."""
    return game.dialogue_id if game.corpus.key == MDC.key else game.name


def card_key(corpus: Corpus) -> str:
    """How a card lists a corpus. One with the MDC's world, roles and language counts as the MDC."""
    is_alike = corpus.roles == MDC_ROLES and not MDC_NEEDS.obstacle(corpus.arena, corpus.language)
    return MDC.key if is_alike else corpus.key


def saw(version: Version, game: Game) -> bool:
    """The cards of release 0.1.0 name no corpora, and list dialogue ids."""
    return (card_id(game) if "corpora" in version.card else game.dialogue_id) in version.seen


def _has_learned(version: Version, corpus: Corpus) -> bool:
    key = card_key(corpus)
    if "corpora" in version.card:
        return key in version.card["corpora"]
    if key == MDC.key or version.provenance == "shipped":
        return key == MDC.key
    return not version.seen.isdisjoint(corpus.games.values_list("dialogue_id", flat=True))


def caution(version: Version | None, corpora: Iterable[Corpus]) -> str:
    """Empty if it was trained on each of these, or is an uploaded parser."""
    if version is None or not (new := [c.name for c in corpora if not _has_learned(version, c)]):
        return ""
    if version.provenance == "shipped":
        return f"The shipped {version} {SHIPPED} Expect it to do worse on {listed(new)}."
    return f"{version} was not trained on {listed(new)}, so expect it to do worse there."


def parser_cautions(project: int, corpora: Collection[Corpus]) -> list[str]:
    """Of the parsers that are ready for use."""
    versions = (MODELS.in_use(project, model.name) for model in MODELS.of_kind("parser"))
    return [said for each in versions if not each.problem and (said := caution(each, corpora))]


def segmenter_in_use(project: int) -> Version:
    return MODELS.in_use(project, MODELS.of_kind("segmenter")[0].name)
