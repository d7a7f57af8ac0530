"""What the set-up's pages say of a draft's rows. Each count is kept with its edition."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from evaluation.protocol.giveaways import mentions
from evaluation.studies.drawing import has_target
from evaluation.studies.models import Candidate, Edition, Scenario, Study

_ASCII = re.compile(r"[ -~]+")


def _tallied(edition: Edition, name: str, count: Callable[[], Any]) -> Any:
    if name not in edition.tally:
        edition.tally[name] = count()
        unchanged = Edition.objects.filter(pk=edition.pk, revision=edition.revision)
        unchanged.update(tally=edition.tally)
    return edition.tally[name]


def _outputs_for_scenario(outputs: Edition) -> QuerySet[Candidate]:
    place = {"game": OuterRef("item__game"), "utterance": OuterRef("utterance")}
    return Candidate._base_manager.filter(edition=outputs, **place)


class Tallies:
    def __init__(self, study: Study) -> None:
        self._systems = [each.name for each in study.design.systems if each.source != "corpus"]
        self._editions = {each.system: each for each in study.editions.filter(live=True)}
        self._sample = self._editions.get("") or Edition(study=study)  # it has just been deleted
        self._scenarios = Scenario._base_manager.filter(edition=self._sample.pk)
        self.size = self._sample.size

    def spread(self) -> dict[str, int]:
        """Over how many `games` and `targets`, and how many of the games are `bare` of one."""
        games = Count("item__game", distinct=True)
        targets = Count("item__game__target", distinct=True)
        bare = Count("item__game", distinct=True, filter=Q(item__game__target=None))
        count = partial(self._scenarios.aggregate, games=games, targets=targets, bare=bare)
        return {"bare": 0} | dict(_tallied(self._sample, "spread", count))  # older tallies lack it

    def without_target(self) -> int:
        bare = self._scenarios.exclude(has_target("item__game__"))
        return int(_tallied(self._sample, "without target", bare.count))

    def unanswered(self, system: str, start: int = 0, end: int | None = None) -> QuerySet[Scenario]:
        """Among the scenarios from `start` to `end`, in serving order."""
        if system not in self._editions:  # it has just been removed
            return self._scenarios.none()
        rows = self._scenarios
        if start or end is not None:
            served = rows.order_by("item__position").values("pk")[start:end]
            rows = Scenario._base_manager.filter(pk__in=served)
        return rows.filter(~Exists(_outputs_for_scenario(self._editions[system])))

    def _of_outputs(self, system: str, name: str, count: Callable[[], Any]) -> Any:
        return _tallied(self._editions[system], f"{self._sample.pk} {name}", count)

    def missing(self) -> dict[str, int]:
        """How many scenarios each system has yet to answer. The corpus answers them all."""
        return {
            system: self._of_outputs(system, "missing", self.unanswered(system).count)
            for system in self._systems
            if system in self._editions
        }

    def _naming(self, system: str, name: str) -> bool:
        # Databases differ in how they fold other letters, so they only narrow the search.
        plain = max(_ASCII.findall(name), key=len, default="")
        outputs = Candidate._base_manager.filter(edition=self._editions[system])
        rows = outputs.filter(text__icontains=plain).values_list("game", "utterance", "text")
        places = {(game, utterance) for game, utterance, text in rows if mentions(text, name)}
        sampled = self._scenarios.values_list("item__game", "utterance")
        return bool(places) and not places.isdisjoint(sampled)

    def named_in_outputs(self) -> list[tuple[str, str]]:
        """Each system, with each system that its outputs for the sample name."""
        return [
            (system, name)
            for system in self._systems
            if system in self._editions
            for name in self._systems
            if self._of_outputs(system, f"names {name}", partial(self._naming, system, name))
        ]

    def count_all(self) -> None:
        """So that no page has to."""
        self.spread()
        self.without_target()
        self.missing()
        self.named_in_outputs()
