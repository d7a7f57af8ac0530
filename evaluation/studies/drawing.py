"""Drawing scenarios from a project's games."""

from collections.abc import Collection, Iterable

from django.db.models import Q

from annotator.accounts.models import Project
from annotator.corpus.choices import find_corpus
from annotator.corpus.models import Corpus, GameQuerySet
from annotator.errors import UserError
from annotator.formats.corpora import MDC
from annotator.wording import listed
from annotator.world.outline import INSTRUCTION, QUESTION, REMARK, RUN
from annotator.world.turns import Player
from evaluation.protocol.design import Sampling
from evaluation.protocol.outputs import Turns
from evaluation.protocol.sampling import Turn, outlined_turns, sample, split_in_words
from evaluation.protocol.setting import MDC_SETTING, Setting
from evaluation.protocol.shown_texts import real_output

# The MSDC alone brings the MDC's games without their targets, against which they are judged.
USABLE = Q(target__blocks__isnull=False) | ~Q(corpus__key=MDC.key)
# Those of an outline that are scenarios, for each `Sampling.kind`.
LETTERS = {
    "architect": INSTRUCTION,
    "moves": RUN,
    "message": QUESTION + REMARK,
    "either": RUN + QUESTION + REMARK,
}

_KEEP_TO_ONE = "Give each corpus's games a file of their own."
_CHOOSE_ONE = "Choose one corpus. A study file names it as `corpus` in `sampling`."


def has_target(path: str = "") -> Q:
    """One with no blocks cannot be shown or aligned. `path` leads to the game, as `game__` does."""
    blocks = f"{path}target__blocks"
    return Q(**{f"{blocks}__isnull": False}) & ~Q(**{blocks: []})


def corpus_of(project: Project, sampling: Sampling) -> Corpus | None:
    """A stored design holds a key, which must win over a name that another corpus took later."""
    if not (wanted := sampling.corpus_named):
        return None
    return project.corpora.filter(key=wanted).first() or find_corpus(project, wanted)


def usable_games(
    project: Project, split: str, corpus: Corpus | None = None, role: Player = "architect"
) -> GameQuerySet:
    """The Builder never saw a target, so its turns need none."""
    games = project.games.of_split(split).of_corpus(corpus)
    return games.filter(USABLE) if role == "architect" else games


def available_turns(
    project: Project,
    split: str,
    corpus: Corpus | None = None,
    *,
    listed: bool = False,
    role: Player = "architect",
) -> Turns:
    """A list may name games of any split, but never demo games beside real ones."""
    games = usable_games(project, "all" if listed and split != "demo" else split, corpus, role)
    targets = dict(games.filter(has_target()).values_list("name", "target__name"))
    rows = games.values_list("name", "dialogue_id", "corpus__key", "current__outline")
    turns = []
    for name, _, key, outline in rows:
        key = MDC.key if split == "demo" else key
        turns += outlined_turns(name, targets.get(name, ""), outline, key, role)
    ids = {name: dialogue_id for name, dialogue_id, _, _ in rows}
    return Turns(turns, ids, corpus.profile if corpus else None, role)


def listable_turns(project: Project, sampling: Sampling) -> Turns:
    """All of its role's, whatever their kind."""
    corpus = corpus_of(project, sampling)
    return available_turns(project, sampling.split, corpus, listed=True, role=sampling.role)


def real_text(project: Project, turn: Turn) -> str:
    """What the real player said or did."""
    return real_output(turn.role, project.games.get(name=turn.game).version.events, turn.moment)


def setting_of(project: Project, turns: Collection[Turn], cure: str = _KEEP_TO_ONE) -> Setting:
    """Raises if their corpora cannot share a rubric and a screen."""
    keys = sorted({turn.corpus for turn in turns})
    if keys in ([], [MDC.key]):
        return MDC_SETTING
    first, *others = corpora = list(project.corpora.filter(key__in=keys).order_by("name"))
    if any((each.arena, each.roles) != (first.arena, first.roles) for each in others):
        raise UserError(
            f"The games are of {listed(each.name for each in corpora)}, which differ in their "
            f"worlds or their roles. {cure}"
        )
    language = first.language if len({each.language for each in corpora}) == 1 else ""
    targets = first.arena is not None and any(turn.target for turn in turns)
    return Setting(tuple(keys), first.arena, first.roles, language, targets)


def why_no_scenarios(corpus: Corpus, kind: str = "architect") -> str:
    """For one that has none of this `Sampling.kind`."""
    if corpus.demo_id:
        return "Its games are in the split “demo”."
    if kind == "moves":
        lack = "It has no world" if corpus.arena is None else "Its games have no moves"
        return f"{lack}, so only the {corpus.builder}'s messages can be judged."
    if kind != "architect":
        return f"Nobody in it writes in the {corpus.builder}'s role."
    if corpus.key == MDC.key and not corpus.games.with_target().exists():
        return "Its targets have not been imported. Import the MDC first."
    return (
        f"Nobody in it has the {corpus.architect}'s role, whose messages a study replaces. "
        "Say who has that role when you import it."
    )


def _splits_with_scenarios(
    project: Project, sampling: Sampling, corpus: Corpus | None
) -> Iterable[str]:
    has_some = Q(current__outline__regex=f"[{LETTERS[sampling.kind]}]")
    for split in ("test", "val", "train", "none"):
        if usable_games(project, split, corpus, sampling.role).filter(has_some).exists():
            yield split


def _nothing_in(project: Project, sampling: Sampling, corpus: Corpus | None) -> UserError:
    split = sampling.split
    if split == "demo":
        return UserError("The demo has not been loaded.")
    where = f"{split_in_words(split)} of {corpus}" if corpus else split_in_words(split)
    if others := list(_splits_with_scenarios(project, sampling, corpus)):
        return UserError(f"There are no scenarios in {where}. There are some in {listed(others)}.")
    corpora = [corpus] if corpus else project.corpora.filter(demo=None).order_by("name")[:3]
    reasons = " ".join(f"{each}: {why_no_scenarios(each, sampling.kind)}" for each in corpora)
    return UserError(f"There are no scenarios in {where}. {reasons or 'Import a corpus first.'}")


def draw(
    project: Project, sampling: Sampling, seed: int, among: Collection[Turn] | None = None
) -> list[Turn]:
    """From the split, or else from a list, which is taken whole if it is shorter than the count."""
    corpus = corpus_of(project, sampling)
    if among is None:
        offered = available_turns(project, sampling.split, corpus, role=sampling.role).all
    turns = [turn for turn in (offered if among is None else among) if sampling.is_of_kind(turn)]
    if among and not turns:
        has = "messages" if sampling.turns == "moves" else "runs of moves"
        raise UserError(f"The list has only the Builder's {has}. Choose that kind of turn.")
    if not turns:
        raise _nothing_in(project, sampling, corpus)
    # Before sampling, so that whether they clash does not hang on the seed.
    setting_of(project, turns, _CHOOSE_ONE if among is None else _KEEP_TO_ONE)
    fitting = [turn for turn in turns if sampling.admits(turn)]
    if len(fitting) < (sampling.count if among is None else 1):
        raise UserError(
            f"Only {len(fitting):,} scenarios fit these choices. Ask for fewer, or widen them."
        )
    return sample(fitting, sampling.count, seed)
