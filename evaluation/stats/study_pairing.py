"""Setting two systems side by side, though they may not have met on every screen, or on any."""

from collections.abc import Mapping

import numpy as np

from evaluation.stats.coded import Coded, Question
from evaluation.stats.resampling import Floats, Ints
from evaluation.stats.study_layout import SHORT


def outcomes(coded: Coded, question: Question, one: str, other: str) -> tuple[Ints, Floats]:
    """Each time a ranking compared the two: its scenario, and 1, 0.5 or 0 for the first.

    The same text from both is a tie, also where nobody had to be asked.
    """
    ours, theirs = (coded.sheet_scores(question, each, everywhere=True) for each in (one, other))
    asked = ~np.isnan(ours - theirs) & ~coded.layout.tied[coded.sheet_scenario]
    unasked = coded.foregone * (coded.dealt(one) & coded.dealt(other))
    ties = np.repeat(np.arange(len(coded.scenarios)), unasked)
    shares = 0.5 + 0.5 * np.sign(theirs - ours)[asked]
    scenarios = np.concatenate([coded.sheet_scenario[asked], ties])
    return scenarios, np.concatenate([shares, np.full(len(ties), 0.5)])


def levelled(coded: Coded, scores: Mapping[str, Floats], system: str) -> Floats:
    """Its scores with none on a repeat. An added system's are carried back to the first showing.

    There, it gets the old system's score plus its own lead over that system in the later wave.
    """
    layout = coded.layout
    values = np.where(layout.is_repeat, np.nan, scores[system])
    for number, wave in layout.added.items():
        if wave.system == system:
            again = np.flatnonzero(layout.wave == number)
            first = layout.origin[again]
            old = scores[wave.beside]
            values[first] = old[first] + scores[system][again] - old[again]
    return values


def corrected_scores(coded: Coded, question: Question, system: str) -> Floats:
    """Its score in each scenario, which is `levelled` if it was added."""
    beside = {wave.system: wave.beside for wave in coded.layout.added.values()}.get(system)
    if not beside:
        return coded.scenario_scores(question, system)
    both = {x: coded.scenario_scores(question, x, everywhere=True) for x in (system, beside)}
    return levelled(coded, both, system)


def paired(
    coded: Coded, scores: Mapping[str, Floats], one: str, other: str, *, ranks: bool = False
) -> tuple[Floats, Floats]:
    """The values to compare in each scenario. `scores` has every system's, from `everywhere`."""
    layout = coded.layout
    if ranks:
        both = ~np.isnan(scores[one] - scores[other]) & (layout.field != SHORT)
        both &= layout.field == layout.field[both].min(initial=len(layout.fields))
        return np.where(both, scores[one], np.nan), np.where(both, scores[other], np.nan)
    if any({wave.system, wave.beside} == {one, other} for wave in layout.added.values()):
        return scores[one], scores[other]
    return levelled(coded, scores, one), levelled(coded, scores, other)


def pairing_in_words(coded: Coded, *, ranks: bool = False) -> str:
    """For the end of a table's definition."""
    words = ""
    for number, wave in coded.layout.added.items():
        words += f" {wave.system} was added in wave {number}, and judged beside {wave.beside}."
    if not words:
        return ""
    if ranks:
        return (
            f"{words} Ranks are compared only where two systems were on the same screen, in the "
            "first wave that had them both."
        )
    return (
        f"{words} Those two are compared directly. Against any other system, the new one's outcome "
        "in a scenario is the old one's earlier outcome plus the new one's lead over it. That "
        "takes out a drift which moves both alike, and widens the interval."
    )
