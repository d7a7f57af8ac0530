"""A system's model: whether it can play in a room, and asking it for its next turn."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus
from annotator.errors import UserError
from annotator.limits import MAX_OUTPUT
from annotator.predictors import MODELS, Entry, Run
from annotator.text import mend
from annotator.world.acting import Act
from annotator.world.game import Moment
from annotator.world.turns import Player
from evaluation.play.models import Goal
from evaluation.protocol.acts import read_act
from evaluation.protocol.chat import CHAT_MODELS, Answer, Usage
from evaluation.protocol.rooms import ROLES, Entrant, RoomDesign
from evaluation.studies.knowing import KINDS

REPLY_LIMIT_SECONDS = 120
_MOST_MOVES = 500  # in one turn


def model_of(entrant: Entrant, role: Player) -> Entry:
    model = MODELS.find(CHAT_MODELS[role] if entrant.chat else entrant.name, KINDS[role])
    if model.metered and not entrant.chat:
        raise UserError(f"{model.name} needs its chat settings.")
    return model


def obstacle_to(model: Entry, source: Corpus, *, has_start: bool) -> str:
    """Why it cannot play in this corpus's world, if it cannot."""
    reason = model.needs.obstacle(source.arena, source.language)
    if not reason and has_start and model.needs.empty_start:
        reason = "it needs an empty start"
    return reason and f"{model.name} cannot play in “{source}”: {reason}."


def require_entrants(
    project: Project, source: Corpus, design: RoomDesign, goals: Sequence[Goal]
) -> None:
    has_start = any(goal.start for goal in goals)
    for role in ROLES:
        for entrant in design.entrants(role):
            model = model_of(entrant, role)
            problem = MODELS.in_use(project.pk, model.name).problem
            if problem := problem or obstacle_to(model, source, has_start=has_start):
                raise UserError(problem)
            if chat := entrant.chat:
                chat.require_role(role)
                if chat.endpoint not in model.endpoints:
                    raise UserError(f"There is no chat endpoint called “{chat.endpoint}”.")


class Contestant:
    """A system's model, loaded. It raises `UserError` when it has no answer."""

    def __init__(self, project: int, entrant: Entrant, role: Player) -> None:
        self.name = entrant.name
        self.usage = Usage()
        self._role = role
        self._is_chat = entrant.chat is not None
        run = Run(entrant.chat)
        version = MODELS.in_use(project, model_of(entrant, role).name)
        self._loaded = version.load(run)
        self.provenance: dict[str, Any] = {"model": str(version), **run.provenance}
        if entrant.chat:  # so that a turn with no reply names the same model as the others
            self.provenance["model"] = entrant.chat.model

    def _ask_chat(self, moment: Moment, tick: Callable[[], None]) -> str:
        answers: list[Answer] = []
        began = time.monotonic()

        def keep(key: int | None, answer: Answer) -> None:
            self.usage += answer.usage
            if key is not None:
                answers.append(answer)

        def check(_: bool) -> None:
            tick()
            if time.monotonic() - began > REPLY_LIMIT_SECONDS:
                raise UserError(f"No reply came within {REPLY_LIMIT_SECONDS} seconds.")

        self._loaded.answer_all([(0, moment)], keep, check, proven=True)
        if not answers or not answers[-1].text:
            reason = answers[-1].reason if answers else "the endpoint gave none"
            raise UserError(f"There is no reply: {reason}.")
        asked = answers[-1].provenance
        self.provenance = {name: asked[name] for name in ("model", "served_by", "parameters")}
        return answers[-1].text

    def act(self, moment: Moment, tick: Callable[[], None] = lambda: None) -> Act:
        """`tick` is called while a chat model is awaited, and may raise to give it up."""
        if self._is_chat:
            text = self._ask_chat(moment, tick)
            act = read_act(text) if self._role == "builder" else Act(text=text)
        elif self._role == "builder":
            # A plug-in's malformed move must fail here, as the system's own fault.
            act = msgspec.convert(msgspec.to_builtins(self._loaded.act(moment)), Act)
        else:
            act = Act(text=str(self._loaded.generate(moment)))
        if len(act.text) > MAX_OUTPUT or len(act.moves) > _MOST_MOVES:
            limits = f"{MAX_OUTPUT:,} characters or {_MOST_MOVES} moves"
            raise UserError(f"Its turn is longer than {limits}.")
        return Act(tuple(act.moves), " ".join(mend(act.text).split()))


def failure_in_words(error: Exception) -> str:
    """A plug-in may raise anything."""
    return str(error) if isinstance(error, UserError) else mend(f"{type(error).__name__}: {error}")
