"""What a study showed and asked, in words, for its methods paragraph and its datasheet."""

from collections.abc import Iterable, Iterator

from annotator.rubrics.rubric import Criterion
from annotator.wording import counted
from evaluation.protocol.design import Design, Sampling, StudyFile, System
from evaluation.protocol.sampling import before_in_words, split_in_words
from evaluation.stats.study_facts import Facts

_KINDS = {
    "single": "one of",
    "multiple": "any of",
    "scale": "a scale of",
    "ranking": "a ranking of the candidates",
    "text": "free text",
    "spans": "marked words, each labelled as one of",
}
_TURNS = {"moves": "moved blocks", "message": "spoke", "either": "moved blocks or spoke"}
_SOURCES = {
    "corpus": "what the {}",
    "generator": "generated in Blocktalk",
    "chat": "asked of a chat model, as the summary says, with the prompt in the study file",
    "upload": "uploaded",
}


def _listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def source_in_words(system: System, design: Design, facts: Facts) -> str:
    roles = facts.setting.roles
    deed = f"{roles.builder} did" if design.role == "builder" else f"{roles.architect} said"
    return _SOURCES[system.source].format(deed)


def context_in_words(design: Design, facts: Facts) -> tuple[str, str]:
    """What stood beside the dialogue, and how much of the dialogue there was."""
    context = design.context
    if facts.setting.arena is None:
        return "", f"{context} messages"
    target = "the target where there was one, " if facts.without_target else "the target, "
    has_target = facts.setting.targets and (design.role == "architect" or design.show_target)
    world = f"{target}the world, and " if has_target else "the world and "
    return world, f"{context} messages and moves"


def sample_in_words(sampling: Sampling, seed: int, facts: Facts) -> str:
    corpus = "" if facts.setting.is_mdc else f" of {_listed(facts.corpora or ['a corpus'])}"
    if sampling.listed_in:
        return f"taken from a list{corpus and f' of moments{corpus}'}"
    limits = []
    if sampling.stage:
        limits.append(f"in the {sampling.stage} third of a game")
    if sampling.before:
        limits.append(f"just after {before_in_words(facts.setting.roles)[sampling.before]}")
    if sampling.with_target is True:
        limits.append("in games with a target")
    among = f", among the moments {_listed(limits)}" if limits else ""
    return f"sampled with seed {seed} from {split_in_words(sampling.split)}{corpus}{among}"


def criterion_in_words(criterion: Criterion) -> str:
    labels = criterion.labels
    options = f"{labels[0]} to {labels[-1]}" if criterion.kind == "scale" else "; ".join(labels)
    answer = f"{_KINDS[criterion.kind]} {options}".strip()
    if criterion.ties:
        answer += ", with ties allowed"
    when = f", asked only after “{criterion.when.option}”" if criterion.when else ""
    return f"{criterion.label} ({answer}{when})"


def _scene(design: Design, facts: Facts) -> Iterator[str]:
    architect, builder = facts.setting.roles.architect, facts.setting.roles.builder
    is_builder = design.role == "builder"
    turn = f"{builder} {_TURNS[design.sampling.turns]}" if is_builder else f"{architect} spoke"
    world, dialogue = context_in_words(design, facts)
    yield (
        f"A scenario is a moment at which the {turn} next. It showed {world}"
        f"at least the last {dialogue}, reaching back to the {architect}'s previous message."
    )
    if design.earlier_context:
        yield "Evaluators could open all that came before."
    if not is_builder or facts.setting.arena is None:
        return
    if facts.setting.targets and not design.show_target:
        yield f"The target was hidden, as it was from the {builder}."
    if facts.knew_target:
        knowing = counted(facts.knew_target, "judgment")
        yield f"In {knowing}, the evaluator had met it in other work."
    if design.net_effects:
        yield "A candidate's moves were shown in 3D as their net effect, without slips or undoing."
    else:
        yield "A candidate's moves were shown in 3D, and could be played as they were made."


def _screens(design: Design, facts: Facts) -> Iterator[str]:
    first = len(design.systems) - sum(bool(wave.system) for wave in design.waves)
    if design.shown and design.shown < first:
        which = f"{first} systems" if first == len(design.systems) else f"first {first} systems"
        yield (
            f"Each scenario showed {design.shown} of the {which}, dealt so "
            "that every two of them met about equally often."
        )
    if facts.tied:
        yield (
            f"In {counted(facts.tied, 'scenario')} the systems gave the same output, which "
            "counted as a tie and was shown to nobody."
        )


def design_sentences(study: StudyFile, facts: Facts) -> Iterator[str]:
    design = study.design
    systems = [
        f"“{each.name}” ({source_in_words(each, design, facts)})"
        if each.source == "corpus"
        else f"“{each.name}”"
        for each in design.systems
    ]
    yield (
        f"We evaluated {_listed(systems)} on {counted(facts.scenarios, 'scenario')}, "
        f"{sample_in_words(design.sampling, study.seed, facts)}."
    )
    noun = "output" if design.role == "builder" else "utterance"
    for each in facts.asked:
        yield f"For “{each.system}” we took {each.in_words(noun)}."
    if facts.unanswered:
        lost = counted(facts.unanswered, "further scenario")
        yield f"We left out {lost} for which a chat model gave no usable reply."
    if design.for_people and facts.models_only:
        yield (
            f"People were given a random {facts.scenarios - facts.models_only:,} of the scenarios, "
            f"and the other {facts.models_only:,} were left to model judges."
        )
    yield from _scene(design, facts)
    yield from _screens(design, facts)
    form = ", in one lower-case surface form" if design.one_surface_form else ""
    yield (
        "Candidates appeared without their systems' names, "
        f"in an order shuffled for each evaluator{form}."
    )
    if facts.shared_items:
        cases = counted(facts.shared_items, "case")
        same = "An output" if design.role == "builder" else "A text"
        yield f"{same} that several systems gave ({cases}) was shown once and credited to each."
    criteria = _listed(map(criterion_in_words, design.rubric.criteria))
    yield f"Evaluators judged each candidate on {criteria}."
