"""The ready-made rubrics and practice round, in the words of a study's corpus."""

import re
from functools import cache
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from annotator.rubrics.rubric import Criterion, Rubric, chat_rubric, default_rubric, full_rubric
from annotator.world.roles import MDC_ROLES, Roles
from annotator.world.turns import Player
from evaluation.protocol.design import Design, Practice, PracticeCandidate
from evaluation.protocol.practice import fit_practice, standard_practice
from evaluation.protocol.setting import MDC_SETTING, Setting

# A and B are the initials of the MDC's roles.
_WITHOUT_INITIALS = {
    "Instruct B": "Instruct",
    "Confirm B's actions or plans": "Confirm actions or plans",
    "Correct or clarify A or B": "Correct or clarify",
}
_COMPASS = " North, south, east and west are as the view marks them."
PREFERENCE = Criterion(
    "preference",
    "Preference",
    "ranking",
    "Which of the two is the better one at this point of the dialogue?",
    ties=True,
)
# For each ready-made practice scenario, which of its first two candidates is the better.
_BETTER: dict[Player, tuple[int, ...]] = {"architect": (1, 0, 1), "builder": (1, 0, 0)}


def _named(text: str, roles: Roles) -> str:
    names = {MDC_ROLES.architect: roles.architect, MDC_ROLES.builder: roles.builder}
    return re.sub("|".join(names), lambda found: names[found[0]], text)


def _label(label: str, roles: Roles) -> str:
    return label if roles == MDC_ROLES else _WITHOUT_INITIALS.get(label, label)


def _reworded(criterion: Criterion, setting: Setting) -> Criterion:
    roles = setting.roles
    guidance = _named(criterion.guidance, roles)
    if criterion.name in ("correctness", "follows") and setting.arena and setting.arena.north:
        guidance += _COMPASS
    options = tuple(
        replace(each, label=_label(each.label, roles), guidance=_named(each.guidance, roles))
        for each in criterion.options
    )
    when = criterion.when and replace(criterion.when, option=_label(criterion.when.option, roles))
    return replace(criterion, guidance=guidance, options=options, when=when)


@cache
def builder_rubric() -> Rubric:
    """Four criteria for what a Builder does or asks. They are ours, and from no paper."""
    data = files("annotator.rubrics").joinpath("builder.json").read_bytes()
    return msgspec.json.decode(data, type=Rubric)


@cache
def stock_rubrics(setting: Setting, role: Player = "architect") -> dict[str, Rubric]:
    """The `default` one and the `full` one. With no target, nothing can be called correct."""
    size = 2
    if role == "architect":
        rubric = full_rubric() if setting.targets else chat_rubric()
    elif setting.arena:
        rubric = builder_rubric()
        size = 3
    else:  # the rubric for chat, about the other speaker
        rubric = chat_rubric()
        setting = replace(setting, roles=Roles(setting.roles.builder, setting.roles.architect))
    criteria = tuple(_reworded(criterion, setting) for criterion in rubric.criteria)
    return {"default": Rubric(criteria[:size]), "full": Rubric(criteria)}


def rubric_of(design: Design) -> Rubric:
    """A file that names no rubric has the Architect's default, which stands for the Builder's."""
    if design.rubric == default_rubric():
        return stock_rubrics(MDC_SETTING, design.role)["default"]
    return design.rubric


def instructions_of(design: Design, setting: Setting) -> str:
    """What evaluators and chat judges are told."""
    if design.instructions:
        return design.instructions
    task = _usual_task(design.role, setting)
    if design.shown and any(each.kind == "ranking" for each in design.rubric.criteria):
        return task.replace("Judge each candidate on its own,", "Compare the candidates, each")
    return task


def _usual_task(role: Player, setting: Setting) -> str:
    if role == "architect":
        return setting.task
    if setting.arena is None:
        task = (
            "Read the dialogue so far. "
            "Judge each candidate on its own, as the Builder's next message."
        )
    else:
        task = (
            "The Architect tells the Builder what to build, and the Builder cannot see the target. "
            "Judge each candidate on its own, as what the Builder does or says next."
        )
    return _named(task, setting.roles)


def stock_practice(setting: Setting, role: Player = "architect") -> tuple[Practice, ...]:
    roles = setting.roles

    def reworded(candidate: PracticeCandidate) -> PracticeCandidate:
        answers = {
            name: [_label(each, roles) for each in value] if isinstance(value, list) else value
            for name, value in candidate.answers.items()
        }
        return replace(candidate, answers=answers, feedback=_named(candidate.feedback, roles))

    return tuple(
        replace(each, candidates=tuple(map(reworded, each.candidates)))
        for each in standard_practice(role)
    )


def _preferring(pair: Practice, better: int) -> Practice:
    candidates = (
        replace(each, answers=each.answers | {PREFERENCE.name: 1 if place == better else 2})
        for place, each in enumerate(pair.candidates)
    )
    return replace(pair, candidates=tuple(candidates))


def _unranked_practice(design: Design, setting: Setting) -> tuple[Practice, ...]:
    rounds = stock_practice(setting, design.role)
    rounds = tuple(replace(each, candidates=each.candidates[: design.shown]) for each in rounds)
    return fit_practice(rounds, design.rubric)


def ready_practice(design: Design, setting: Setting) -> tuple[Practice, ...]:
    """The ready-made round for its rubric, with no more candidates than its screens have."""
    rounds = _unranked_practice(design, setting)
    if design.shown == 2 and PREFERENCE in design.rubric.criteria:
        return tuple(map(_preferring, rounds, _BETTER[design.role]))
    return rounds


def has_ready_practice(design: Design, setting: Setting) -> bool:
    """Whether it has that round, unedited, for screens of any size."""
    size = max((len(each.candidates) for each in design.practice), default=0)
    practice = fit_practice(design.practice, design.rubric)
    sized = replace(design, shown=size)
    forms = (_unranked_practice, ready_practice)  # the first, if the ranking has only now come
    return size > 1 and any(practice == form(sized, setting) for form in forms)
