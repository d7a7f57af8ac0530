"""What a manager asks of a campaign, and the games that this comes to."""

from collections import defaultdict
from collections.abc import Collection
from random import Random
from typing import Annotated, Any, Literal

from django.db.models import Exists, OuterRef, Q, QuerySet
from msgspec import Meta, Struct

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus, Game
from annotator.corpus.selectors import search_games
from annotator.discourse.campaigns.passes import results_of
from annotator.discourse.campaigns.starts import takes_imported_labels
from annotator.discourse.corpus_forms import corpus_or_all
from annotator.discourse.guidelines.versions import LONGEST
from annotator.discourse.labels_only import LABELS_ONLY
from annotator.discourse.models import Campaign, Prediction, StoredGraph, UploadedParser
from annotator.discourse.standing import counting_import
from annotator.discourse.training.plans import Training
from annotator.errors import UserError
from annotator.rubrics.scheme import Scheme
from annotator.wording import series

MOST_ROUNDS = 5
MOST_OVERLAP = 9  # a dispute is settled with the digit of an annotator
LARGEST_SEED = 2**31 - 1
Key = Annotated[str, Meta(min_length=1, max_length=64)]
Text = Annotated[str, Meta(max_length=200)]
Count = Annotated[int, Meta(ge=1, le=10**6)]


class CampaignPlan(Struct, forbid_unknown_fields=True):
    """`dialogues` names games or dialogue ids, and then takes the place of the split and the
    filters. `corpus` is a name, and narrows either."""

    key: Key
    name: Text
    annotators: list[Text]
    dialogues: list[Text] = []
    split: Literal["all", "train", "val", "test", "none", "demo"] = "all"
    search: Text = ""
    shortest: Count | None = None
    longest: Count | None = None
    number: Count | None = None
    overlap: Annotated[int, Meta(ge=1, le=MOST_OVERLAP)] = 1
    start: Literal["blank", "parser", "import", "campaign"] = "blank"
    parser: Text = ""
    blank_share: Annotated[float, Meta(ge=0, le=1)] = 0
    rounds: Annotated[int, Meta(ge=0, le=MOST_ROUNDS)] = 1
    seed: Annotated[int, Meta(ge=0, le=LARGEST_SEED)] = 1
    corpus: Text = ""
    scheme: Scheme = Scheme()
    tagger: Text = ""
    follows: int | None = None  # a campaign's id, for the start `campaign`
    training: Training = Training()
    guidelines: Annotated[str, Meta(max_length=LONGEST)] = ""
    feedback: bool = True


def _of_one_corpus(name: str, games: list[Any]) -> list[Any]:
    """Ids recur between corpora, but names do not."""
    if len({game.corpus for game in games}) == 1:
        return games
    if named := [game for game in games if game.name == name]:
        return named
    raise UserError(f"Several corpora have a dialogue {name}. Choose one, or give the game's name.")


def _named_games(project: Project, names: Collection[str], corpus: Corpus | None) -> list[int]:
    columns = ("pk", "name", "dialogue_id", "demo", "corpus")
    wanted = set(names)
    found = defaultdict(list)
    usable = project.games.real() | project.games.of_split("demo")
    for game in usable.of_corpus(corpus).values_list(*columns, named=True):
        for name in wanted & {game.name, game.dialogue_id}:
            found[name].append(game)
    if unknown := sorted(wanted - found.keys()):
        owner = f"The corpus “{corpus}”" if corpus else "This project"
        raise UserError(f"{owner} has no dialogue named {', '.join(unknown[:5])}.")
    chosen = {game for name, games in found.items() for game in _of_one_corpus(name, games)}
    if len({game.demo for game in chosen}) > 1:
        raise UserError("A campaign takes demo games or real ones, not both.")
    return [game.pk for game in chosen]


def has_imported_graph() -> Exists:
    graphs = StoredGraph.objects.filter(game=OuterRef("pk"), source=StoredGraph.Source.IMPORT)
    return Exists(graphs.exclude(LABELS_ONLY))


def _has_imported_labels(scheme: Scheme) -> Exists:
    """Found in the stored JSON, where a text's own quotation marks are escaped."""
    holds = Q()
    for criterion in scheme.asked:
        holds |= Q(data__contains=f'"criterion":"{criterion.name}"')
    graphs = StoredGraph.objects.filter(game=OuterRef("pk"), pk=counting_import("game"))
    return Exists(graphs.filter(holds))


def _needs(
    plan: CampaignPlan, uploaded: UploadedParser | None, earlier: Campaign | None
) -> dict[str, Exists]:
    """What a game must have to be started from, by the words for it."""
    needs = {}
    if plan.start == "import" and plan.scheme.links:
        needs["imported graph"] = has_imported_graph()
    if uploaded:
        predicted = Prediction.objects.filter(game=OuterRef("pk"), parser=uploaded)
        needs[f"graph by {uploaded}"] = Exists(predicted)
    if earlier:
        approved = results_of(earlier).filter(game=OuterRef("pk"))
        needs[f"approved graph in “{earlier}”"] = Exists(approved)
    labels_alone = not plan.scheme.links and takes_imported_labels(
        plan.scheme, plan.start, plan.tagger
    )
    if plan.scheme.imported_labels or labels_alone:
        needs["imported labels for these questions"] = _has_imported_labels(plan.scheme)
    return needs


def choose_games(
    project: Project,
    plan: CampaignPlan,
    uploaded: UploadedParser | None = None,
    earlier: Campaign | None = None,
) -> list[int]:
    """In a seeded order, which depends on the games' names and not on when they were imported."""
    needs = _needs(plan, uploaded, earlier)
    corpus = corpus_or_all(project, plan.corpus)
    games: QuerySet[Game]
    if plan.dialogues:
        games = project.games.filter(pk__in=_named_games(project, plan.dialogues, corpus))
        for what, needed in needs.items():
            if bare := games.filter(~needed).first():
                raise UserError(f"{bare} has no {what} to start from.")
    else:
        split = "demo" if earlier and earlier.demo_id and plan.split == "all" else plan.split
        games = search_games(
            project, q=plan.search, split=split, shortest=plan.shortest, longest=plan.longest
        )
        games = games.filter(corpus=corpus) if corpus else games
        games = games.filter(*needs.values())
    found = [pk for _, pk in sorted(games.values_list("name", "pk"))]
    having = f", these filters and any {series(list(needs))}" if needs else " and these filters"
    if not found:
        whose = f" of “{corpus}”" if corpus else ""
        raise UserError(f"No dialogue{whose} has this split{having}.")
    if plan.number and plan.number > len(found):
        raise UserError(
            f"You asked for {plan.number:,} dialogues, and the choice holds {len(found):,}."
        )
    return Random(plan.seed).sample(found, plan.number or len(found))
