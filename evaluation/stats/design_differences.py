"""What differs between the designs of two studies, in words."""

from collections.abc import Iterator

from msgspec import Struct

from annotator.rubrics.rubric import Criterion
from annotator.wording import counted, series
from evaluation.protocol.sampling import before_in_words, split_in_words
from evaluation.stats.coded import Coded
from evaluation.stats.study_facts import Facts, wave_in_words

_TURNS = {"moves": "runs of moves", "message": "messages", "either": "moves and messages"}


class Difference(Struct, frozen=True):
    aspect: str
    a: str
    b: str


def _yes(is_so: object) -> str:
    return "Yes" if is_so else "No"


def _all(names: list[str]) -> str:
    return series(names, most=len(names)) or "None"


def _aspects(coded: Coded, facts: Facts) -> dict[str, str]:
    study = coded.study
    design = study.design
    sampling = design.sampling
    roles = facts.setting.roles
    is_builder = design.role == "builder"
    screening = design.screening
    turns = f"{roles.builder}'s {_TURNS[sampling.turns]}"
    return {
        "What is judged": turns if is_builder else f"{roles.architect}'s messages",
        "Corpus": _all(facts.corpora),
        "Drawn from": "a list" if sampling.listed_in else split_in_words(sampling.split),
        "Stage": sampling.stage or "Any",
        "Just after": before_in_words(roles)[sampling.before] if sampling.before else "Anything",
        "Scenarios left to model judges": f"{facts.models_only:,}",
        "Systems": _all(sorted(coded.systems)),
        "Systems on a screen": str(design.shown or "All"),
        "Criteria": _all(sorted(each.label for each in design.rubric.criteria)),
        "Evaluators for each scenario": str(study.evaluators),
        "Evaluators": f"{facts.evaluators:,}, of whom {facts.crowd:,} came by a crowd link",
        "Most scenarios for one evaluator": str(design.limit or "No limit"),
        "Context": f"At least {counted(design.context, 'event')}",
        "Earlier context can be opened": _yes(design.earlier_context),
        "Target shown": _yes(facts.setting.targets and (design.show_target or not is_builder)),
        "Moves shown as their net effect": _yes(is_builder and design.net_effects),
        "One surface form": _yes(design.one_surface_form),
        "Practice scenarios": str(len(design.practice)),
        "Pass mark": f"{screening.pass_mark}%" if screening.pass_mark else "None",
        "Scenarios with a control": f"{design.controls}%",
        "Failed controls that end a part": str(screening.failed_controls or "No limit"),
        "Added after opening": _all([wave_in_words(wave) for wave in design.waves]),
        "Recoding": "; ".join(facts.recoding) or "None",
        "Instructions": design.instructions or "None",
    }


def _of_criterion(criterion: Criterion) -> dict[str, str]:
    when = criterion.when
    guidance = [criterion.guidance]
    guidance += [f"{each.label}: {each.guidance} {each.example}" for each in criterion.options]
    return {
        "kind": criterion.kind + ", with ties" * criterion.ties + ", ordered" * criterion.ordered,
        "options": "; ".join(criterion.labels) or "None",
        "asked": f"After “{when.option}”" if when else "Always",
        "guidance": " ".join(" ".join(guidance).split()) or "None",
    }


def _differing(one: dict[str, str], other: dict[str, str], of: str = "") -> Iterator[Difference]:
    return (
        Difference(of + name, one[name], other[name]) for name in one if one[name] != other[name]
    )


def design_differences(a: Coded, a_facts: Facts, b: Coded, b_facts: Facts) -> list[Difference]:
    """The scenarios come first, if they are not the very same ones."""
    moments = [
        {(side.study.design.role, each.game, each.utterance) for each in side.scenarios}
        for side in (a, b)
    ]
    found = []
    if moments[0] != moments[1]:
        both = len(moments[0] & moments[1])
        sizes = [f"{len(each):,}, of which {both:,} are in both studies" for each in moments]
        found.append(Difference("Scenarios", *sizes))
    found += _differing(_aspects(a, a_facts), _aspects(b, b_facts))
    theirs = {each.name: each for each in b.study.design.rubric.criteria}
    for each in a.study.design.rubric.criteria:
        if other := theirs.get(each.name):
            found += _differing(_of_criterion(each), _of_criterion(other), f"{each.label}: ")
    chats = {each.name: each.chat for each in b.study.design.systems}
    for system in a.study.design.systems:
        if system.name in chats and system.chat != chats[system.name]:
            aspect = f"How “{system.name}” was asked"
            found.append(
                Difference(aspect, "See its study file", "With another prompt or settings")
            )
    return found
