"""A summary's sentences. They claim no difference that Holm's correction has not left standing."""

from collections.abc import Iterator, Sequence
from math import inf

from annotator.wording import counted, series
from evaluation.protocol.setting import Resampled, counted_clusters
from evaluation.stats.analysis import outside_order
from evaluation.stats.coded import Coded
from evaluation.stats.outcomes import LEVEL, Outcome
from evaluation.stats.preferences import UNCONNECTED
from evaluation.stats.printing import written
from evaluation.stats.resampling import FEW_CLUSTERS
from evaluation.stats.study_facts import Facts

# Krippendorff's bounds for relying on data, and for drawing tentative conclusions from them.
RELIABLE = 0.8
TENTATIVE = 0.667
UNEVEN = 20  # points between two systems' percentages of N/A
_FIRST = {
    "share": "highest",
    "rating": "highest",
    "rank": "best",
    "strength": "highest",
    "marked": "lowest",
}


def _named(systems: Sequence[str]) -> str:
    return series([f"“{name}”" for name in systems], most=12)


def _figure(outcome: Outcome, system: str, *, interval: bool) -> str:
    cell = outcome.systems[system]
    assert cell.value is not None
    value = written(cell.value, outcome.unit) + "%" * (outcome.unit == "percent")
    if not interval or cell.low is None or cell.high is None:
        return value
    low, high = (written(end, outcome.unit) for end in (cell.low, cell.high))
    return f"{value} (95% interval {low} to {high})"


def _standing(lead: Outcome) -> Iterator[str]:
    order = lead.in_order()
    if not order:
        reasons = {cell.reason for cell in lead.systems.values()}
        why = "some won or lost every comparison with the rest"
        if lead.kind != "strength" or UNCONNECTED in reasons:
            why = UNCONNECTED if lead.kind == "strength" else "there are no answers"
        yield f"The systems cannot be put in order of {lead.heading}: {why}."
        return
    top = next(iter(order))
    level = [system for system in order if order[system] == order[top]]
    if order[top] == inf:
        yield f"On {lead.label}, {_named(level)} won every comparison, beyond any finite strength."
        return
    figure = _figure(lead, top, interval=len(level) == 1)
    if len(level) == len(order):
        both = " each" if len(level) > 1 else ""
        yield f"On {lead.heading}, {_named(level)}{both} had {figure}."
    else:
        verb = "had" if len(level) == 1 else "shared"
        first = _FIRST[lead.kind]
        yield f"On {lead.heading}, {_named(level)} {verb} the {first} figure, {figure}."
    if lacking := [system for system in lead.systems if system not in order]:
        yield f"There is no figure for {_named(lacking)}."


def _of_the_first(lead: Outcome) -> str:
    """What the tests say of the system that comes first, against each of the others."""
    top, *rest = lead.in_order()
    behind = {each.other for each in lead.held if each.leader == top}
    before = {each.leader for each in lead.held if each.other == top}
    tested = {frozenset((each.leader, each.other)) for each in lead.contrasts}
    met = [system for system in rest if frozenset((top, system)) in tested]
    if len(behind) == len(lead.systems) - 1 > 1:
        return f"“{top}” is {lead.relation} every other system"
    groups = {
        f"is {lead.relation} {{}}": [system for system in met if system in behind],
        "cannot be told apart from {}": [each for each in met if each not in behind | before],
        "trails {} in the paired test": [system for system in met if system in before],
        "was not tested against {}": [system for system in rest if system not in met],
    }
    clauses = [words.format(_named(systems)) for words, systems in groups.items() if systems]
    return f"“{top}” {', and '.join(clauses)}"


def _tests(lead: Outcome, resampled: Resampled) -> Iterator[str]:
    tested, held = len(lead.contrasts), len(lead.held)
    if len(lead.systems) < 2:
        return
    if not tested:
        yield "No two systems have been judged on the same scenario, so no difference was tested."
    elif not held:
        corrected = " after Holm's correction" if tested > 1 else ""
        none = f"No difference between systems holds at p < {LEVEL:g}{corrected}"
        if lead.most_shared < lead.fewest_needed:
            shared = counted_clusters(lead.most_shared, resampled)
            yield (
                f"{none}, and none could, however large: a test needs two systems to share "
                f"{lead.fewest_needed} {resampled}, and no two share more than {shared}."
            )
        else:
            yield f"{none}, so their order may be chance. That does not show that they are equal."
    else:
        count = f"The difference holds at p < {LEVEL:g}"
        if tested > 1:
            verb = "holds" if held == 1 else "hold"
            count = (
                f"Of the {tested} differences between systems, {'all' if held == tested else held} "
                f"{verb} at p < {LEVEL:g} after Holm's correction"
            )
        yield f"{count}: {_of_the_first(lead)}." if len(lead.in_order()) > 1 else f"{count}."


def _other_tests(others: Sequence[Outcome]) -> Iterator[str]:
    counts = [
        f"{len(each.held) or 'none'} of {len(each.contrasts)} on {each.label}"
        for each in others
        if each.contrasts
    ]
    if counts:
        yield f"Differences that hold on the other criteria: {series(counts, most=20)}."


def _is_low(outcome: Outcome) -> bool:
    alpha = outcome.agreement.value if outcome.agreement and outcome.kind != "marked" else None
    return alpha is not None and alpha < TENTATIVE


def _agreement(coded: Coded, featured: Sequence[Outcome]) -> Iterator[str]:
    lead, *others = featured
    about = f"Agreement between evaluators on {lead.label}"
    added = [wave.system for wave in coded.layout.added.values()]
    if added and lead.kind == "strength":  # the later screens have rows of their own
        about += f", before “{added[0]}” was added,"
    cell = lead.agreement
    if cell is None or cell.value is None:
        why = f" ({cell.reason})" if cell and cell.reason else ""
        yield f"{about} is undefined{why}."
    else:
        figure = f"{cell.note} {written(cell.value, 'coefficient')}"
        if lead.kind == "marked":  # F1 has no customary bounds
            yield f"{about} is: {figure}."
        elif cell.value < TENTATIVE:
            yield f"{about} is low ({figure}, below the customary {TENTATIVE})."
        elif cell.value < RELIABLE:
            yield f"{about} supports only tentative conclusions ({figure}, below {RELIABLE})."
        elif cell.low is not None and cell.low < TENTATIVE:
            low = written(cell.low, "coefficient")
            yield f"{about} looks high ({figure}), but its interval reaches down to {low}."
        else:
            yield f"{about} is high ({figure})."
    if poor := [each.label for each in others if _is_low(each)]:
        yield f"It is {'also ' * _is_low(lead)}low on {series(poor, most=20)}."


def _held(outcomes: Sequence[Outcome], among: set[str]) -> set[tuple[str, str, str]]:
    kept = (each for each in outcomes if each.criterion in among)
    return {(each.criterion, pair.leader, pair.other) for each in kept for pair in each.held}


def _uneven_abstentions(coded: Coded, lead: Outcome) -> Iterator[str]:
    """A Builder that asks gets N/A, which its percentage cannot tell from building wrongly."""
    question = next((x for x in coded.questions if x.criterion.name == lead.criterion), None)
    if question is None or lead.kind != "share" or not question.criterion.ordered:
        return
    outside = outside_order(question.criterion, coded.analysis.rules) - {question.outcome}
    columns = [number for number, label in enumerate(question.labels) if label in outside]
    abstains = question.picks[:, columns]
    rows = {x: question.given & coded.of_system[x][coded.item] for x in coded.systems}
    shares = {x: 100 * abstains[own].any(1).mean() for x, own in rows.items() if own.any()}
    if shares and max(shares.values()) - min(shares.values()) >= UNEVEN:
        least, *_, most = sorted(shares, key=shares.__getitem__)
        yield (
            f"{_named(sorted(outside))} counts against a system, and is {shares[most]:.0f}% of the "
            f"answers on “{most}” but {shares[least]:.0f}% of those on “{least}”"
        )


def _cautions(
    coded: Coded, facts: Facts, featured: Sequence[Outcome], with_excluded: Sequence[Outcome]
) -> Iterator[str]:
    waves = coded.study.design.waves
    if coded.inputs.record.demo:
        yield "these are demo data, and not results"
    if facts.complete < facts.planned:
        scenarios = counted(facts.planned, "scenario")
        yield f"the study is unfinished ({facts.complete:,} of {scenarios} complete)"
    clusters = [cell.clusters for cell in featured[0].systems.values() if cell.clusters]
    if (fewest := min([facts.targets, *clusters])) < FEW_CLUSTERS:
        which = "it rests" if fewest == facts.targets else "a system's figure rests"
        few = counted_clusters(fewest, facts.resampled)
        yield f"{which} on only {few}, too few for reliable intervals and tests"
    if any(wave.looked for wave in waves):
        yield "it grew after its results had been looked at, which the tests do not allow for"
    for wave in coded.layout.added.values():
        cause = f"its place rests on how it fared beside “{wave.beside}”"
        if featured[0].kind == "marked":
            cause = "the order may reflect drift between the waves"
        yield f"“{wave.system}” joined later, so {cause}"
    if facts.unblinded:
        yield f"{facts.unblinded:,} of {counted(facts.judgments, 'judgment')} were not blind"
    if facts.knew_target:
        yield f"in {counted(facts.knew_target, 'judgment')} the evaluator knew the hidden target"
    yield from _uneven_abstentions(coded, featured[0])
    names = {each.criterion for each in featured}
    if with_excluded and _held(featured, names) != _held(with_excluded, names):
        yield "which differences hold changes if the excluded evaluators are counted"


def sentences(
    coded: Coded, facts: Facts, featured: Sequence[Outcome], with_excluded: Sequence[Outcome]
) -> list[str]:
    lead, *others = featured
    parts = (
        _standing(lead),
        _tests(lead, coded.resampled),
        _other_tests(others),
        _agreement(coded, featured),
    )
    said = [words for part in parts if (words := " ".join(part))]
    if cautions := list(_cautions(coded, facts, featured, with_excluded)):
        said.append(f"Read this with care: {'; '.join(cautions)}.")
    if facts.judges:
        said.append("These figures are people's alone. Model judges are reported apart.")
    return said
