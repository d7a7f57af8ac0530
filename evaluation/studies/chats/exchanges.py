"""What a study's chat systems have cost, what they skipped, and how they were really asked."""

from collections import Counter

import msgspec
from django.db.models import Count, Exists, OuterRef, QuerySet, Sum
from msgspec import Struct

from annotator.errors import UserError
from annotator.world.turns import Player
from evaluation.protocol.chat import Answer, Sent, Settings, Usage
from evaluation.protocol.design import System
from evaluation.protocol.turn_fields import turn_fields
from evaluation.studies.models import Exchange, Study

Outcome = Exchange.Outcome

JUDGE = " judge "  # before a model judge's name, in the place of a system's, which never starts so


class Skip(Struct, omit_defaults=True, kw_only=True):
    """It has one of the three numbers, as a file of outputs does."""

    game: str
    utterance: int | None = None
    run: int | None = None
    message: int | None = None
    reason: str

    @classmethod
    def of(cls, role: Player, game: str, number: int, reason: str) -> "Skip":
        return cls(game=game, reason=reason, **turn_fields(role, number))

    @property
    def turn(self) -> str:
        kinds = (
            kind for kind in ("utterance", "run", "message") if getattr(self, kind) is not None
        )
        return next(f"{kind} {getattr(self, kind)}" for kind in kinds)


class ChatUse(Struct):
    """Tokens count trials, skipped scenarios and earlier settings too, since all were paid for."""

    system: str
    in_study: bool  # false if it was only tried, or has been removed
    tokens: Usage
    skipped: list[Skip]


def chat_system(study: Study, name: str) -> System:
    for system in study.design.systems:
        if system.name == name and system.chat:
            return system
    raise UserError(f"The study has no chat system called “{name}”.")


def record(
    study: Study, system: str, chat: Settings, answer: Answer, outcome: Outcome, **more: object
) -> None:
    study.exchanges.create(
        system=system,
        settings=chat.fingerprint,
        outcome=outcome,
        reason=answer.reason,
        input_tokens=answer.usage.input,
        output_tokens=answer.usage.output,
        reasoning_tokens=answer.usage.reasoning,
        **more,
    )


def _in_sample(study: Study) -> Exists:
    place = {"item__game": OuterRef("game"), "utterance": OuterRef("utterance")}
    return Exists(study.scenarios.filter(**place))


def skips(study: Study, system: System) -> QuerySet[Exchange]:
    """The scenarios that this system lacks because they failed under its present settings."""
    if system.chat is None:
        return Exchange.objects.none()
    place = {"game": OuterRef("game"), "utterance": OuterRef("utterance")}
    answered = Exists(study.outputs_of(system.name).filter(**place))
    rows = study.exchanges.filter(system=system.name, settings=system.chat.fingerprint)
    return rows.filter(_in_sample(study), ~answered, outcome=Outcome.SKIPPED)


def skipped_keys(study: Study, system: System) -> set[tuple[int, int]]:
    places = skips(study, system).values_list("game", "utterance")
    return {(game, number or 0) for game, number in places}


def tokens_by_system(study: Study) -> dict[str, Usage]:
    sums = (Sum(f"{part}_tokens") for part in Usage.__struct_fields__)
    rows = study.exchanges.values_list("system").annotate(*sums).order_by("system")
    return {system: Usage(*map(int, counts)) for system, *counts in rows}


def chat_use(study: Study) -> list[ChatUse]:
    tokens = tokens_by_system(study)
    found = []
    for system in (each for each in study.design.systems if each.chat):
        rows = skips(study, system).order_by("game__name", "utterance", "pk")
        listed = rows.values_list("game__name", "utterance", "reason")
        latest = {(game, number or 0): why for game, number, why in listed}
        skipped = [Skip.of(study.design.role, *place, why) for place, why in latest.items()]
        found.append(ChatUse(system.name, True, tokens.pop(system.name, Usage()), skipped))
    others = (name for name, used in tokens.items() if used and not name.startswith(JUDGE))
    return found + [ChatUse(name, False, tokens[name], []) for name in others]


def count_left_out(study: Study) -> int:
    """Scenarios that were taken out because a chat system gave no utterance for them."""
    rows = study.exchanges.filter(~_in_sample(study), outcome=Outcome.LEFT_OUT)
    return rows.values("game", "utterance").distinct().count()


def how_asked(study: Study) -> list[Sent]:
    """An output that came in a file does not say how it was made, and is in no entry."""
    names = [system.name for system in study.design.systems if system.chat]
    if not names:
        return []
    parts = ("model", "endpoint", "served_by", "parameters", "temperature", "max_tokens")
    made = study.candidates.filter(_in_sample(study), system__in=names)
    made = made.filter(provenance__has_key="sent")
    groups = made.values_list("system", *(f"provenance__{part}" for part in parts))
    counts: Counter[tuple[str, str, str, str, bytes]] = Counter()
    for system, model, endpoint, served, sent, temperature, limit, n in groups.annotate(
        Count("pk")
    ):
        if sent is None:  # release 0.1.0 sent these two, and no others
            sent = {"temperature": temperature, "max_tokens": limit}
        encoded = msgspec.json.encode(sent, order="sorted")
        counts[system, str(model), str(endpoint or ""), str(served or ""), encoded] += n
    return [
        Sent(system, model, endpoint, served or None, msgspec.json.decode(sent), count)
        for (system, model, endpoint, served, sent), count in sorted(counts.items())
    ]
