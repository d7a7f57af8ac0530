"""The random part of a study's scenarios that people judge, where model judges take them all."""

from collections import defaultdict
from hashlib import sha256

from evaluation.protocol.record import Record


def people_part(size: int, wanted: int | None, seed: int, wave: int = 0) -> set[int]:
    """A simple random draw of places in a wave's serving order.

    It goes by hashes, so that any later version can check it.
    """
    if wanted is None or wanted >= size:
        return set(range(size))
    lots = {n: sha256(f"people {seed} {wave} {n}".encode()).digest() for n in range(size)}
    return set(sorted(lots, key=lots.__getitem__)[:wanted])


def same_share(added: int, for_people: int, scenarios: int) -> int:
    """How many added scenarios people judge, so that their share stays as it is."""
    return max(1, round(added * for_people / scenarios))


def why_not_random(record: Record) -> str:
    """Empty if people's part is just what the study's seed draws. It needs the whole record."""
    marked = {scenario.id: scenario.for_people for scenario in record.scenarios}
    waves = defaultdict(list)
    for scenario in record.scenarios:
        if scenario.repeats is None:
            waves[scenario.wave].append(scenario.for_people)
        elif scenario.for_people != marked.get(scenario.repeats):
            return "People's scenarios for an added system are not those that were drawn for them."
    for wave, marks in waves.items():
        drawn = people_part(len(marks), sum(marks), record.study.seed, wave)
        if drawn != {place for place, mark in enumerate(marks) if mark}:
            return "People's scenarios are not those that the study's seed draws at random."
    return ""
