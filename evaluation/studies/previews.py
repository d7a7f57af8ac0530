"""What a file of outputs would do to a study, shown before anything is stored."""

from msgspec import Struct

from evaluation.protocol.outputs import Matched
from evaluation.studies.models import Study


class Preview(Struct):
    """What a file of outputs would do to a study."""

    rows: int
    scenarios: int
    answered: dict[str, int]  # of the study's scenarios, by system
    outside: int  # outputs for scenarios that are not in the sample
    unmatched: list[str]
    missing: list[str]
    repeated: list[str]
    conflicting: list[str]
    empty: list[str]
    reserved: list[str]  # systems' names that belong to the real utterances


def preview_of(study: Study, matched: Matched) -> Preview:
    columns = ("item__game__name", "utterance")
    scenarios = list(study.scenarios.order_by(*columns).values_list(*columns))
    wanted = set(scenarios)
    answered = {
        name: sum((turn.game, turn.utterance) in wanted for turn in texts)
        for name, texts in matched.outputs.items()
    }
    return Preview(
        rows=matched.rows,
        scenarios=len(scenarios),
        answered=answered,
        outside=sum(map(len, matched.outputs.values())) - sum(answered.values()),
        unmatched=matched.unmatched,
        missing=matched.missing(scenarios),
        repeated=matched.repeated,
        conflicting=matched.conflicting,
        empty=matched.empty,
        reserved=[name for name in matched.outputs if study.design.reserves(name)],
    )
