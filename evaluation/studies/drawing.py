"""Drawing scenarios from a project's games."""

from collections.abc import Collection

from annotator.accounts.models import Project
from annotator.errors import UserError
from annotator.world.game import Message
from evaluation.protocol.design import Sampling
from evaluation.protocol.outputs import Turns
from evaluation.protocol.sampling import Turn, outlined_turns, sample


def available_turns(project: Project, split: str, *, listed: bool = False) -> Turns:
    """A list may name games of any split, but never demo games beside real ones."""
    games = project.games.of_split("all" if listed and split != "demo" else split)
    rows = games.with_target().values_list(
        "name", "dialogue_id", "target__name", "current__outline"
    )
    turns = []
    for name, _, target, outline in rows:
        turns += outlined_turns(name, target, outline)
    return Turns(turns, {name: dialogue_id for name, dialogue_id, _, _ in rows})


def real_text(project: Project, turn: Turn) -> str:
    """What the Architect said."""
    message = project.games.get(name=turn.game).version.events[turn.moment]
    return message.text if isinstance(message, Message) else ""


def draw(
    project: Project, sampling: Sampling, seed: int, among: Collection[Turn] | None = None
) -> list[Turn]:
    """From the split, or else from a list, which is taken whole if it is shorter than the count."""
    turns = available_turns(project, sampling.split).all if among is None else among
    if not turns:
        raise UserError(
            f"The {sampling.split} split has no games with a target. Import the MDC first."
        )
    fitting = [
        turn
        for turn in turns
        if sampling.stage in (None, turn.stage) and sampling.before in (None, turn.before)
    ]
    if len(fitting) < (sampling.count if among is None else 1):
        raise UserError(
            f"Only {len(fitting):,} scenarios fit these choices. Ask for fewer, or widen them."
        )
    return sample(fitting, sampling.count, seed)
