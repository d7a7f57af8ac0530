"""The outputs that a study or a file holds, with the games that they are scored against."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from typing import TypeVar

from django.db.models import F

from annotator.accounts.models import Project
from annotator.corpus.choices import find_corpus
from annotator.corpus.models import Game
from annotator.errors import InputError, UserError
from annotator.wording import counted
from annotator.world.game import Event
from annotator.world.turns import Player
from evaluation.protocol.design import Sampling
from evaluation.protocol.outputs import Matched
from evaluation.protocol.sampling import Turn
from evaluation.protocol.setting import Setting
from evaluation.reports.review import load_inputs
from evaluation.stats.coded import Coded
from evaluation.studies.drawing import setting_of, usable_games
from evaluation.studies.models import Study
from evaluation.studies.scenarios import scenarios_with_games
from evaluation.studies.uploads import Upload

AnyCase = TypeVar("AnyCase")
MakeCase = Callable[[Game, Sequence[Event], int, Setting], AnyCase]  # from the event's index


def card_name(game: Game, setting: Setting) -> str:
    """Cards list the MDC's ids. Two other corpora may have the same ids, but not the same names."""
    return game.dialogue_id if setting.is_mdc else game.name


def target_name(game: Game) -> str:
    return game.target.name if game.target and game.target_world else ""


class StudyRows:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._with_repeats = scenarios_with_games(study)
        self._scenarios = [each for each in self._with_repeats if not each.is_repeat]
        self.is_demo = study.demo_id is not None

    def cases(self, make: MakeCase[AnyCase]) -> dict[int, AnyCase]:
        """By scenario id. A repeat for an added system has the case of its first showing."""
        setting = self._study.setting
        made = {
            each.key: make(each.item.game, each.version.events, each.item.moment, setting)
            for each in self._scenarios
        }
        return {each.pk: made[each.key] for each in self._with_repeats}

    def outputs(self, cases: Mapping[int, AnyCase]) -> dict[str, dict[AnyCase, str]]:
        """By system, in its own spelling, and without the real player."""
        rows = self._study.candidates.values_list("system", "game", "utterance", "text")
        texts = {(system, game, utterance): text for system, game, utterance, text in rows}
        return {
            system.name: {
                cases[each.pk]: texts[system.name, *each.key]
                for each in self._scenarios
                if (system.name, *each.key) in texts
            }
            for system in self._study.design.systems
            if system.source != "corpus"
        }

    def gaps(self, outputs: Mapping[str, Sized]) -> Iterator[str]:
        scenarios = counted(len(self._scenarios), "scenario")
        for name, found in outputs.items():
            if len(found) < len(self._scenarios):
                yield f"{name} has outputs for only {len(found):,} of the {scenarios}."

    def answers(self) -> tuple[Coded, Coded | None]:
        """Those that count, and everyone's if an excluded evaluator has judged."""
        inputs = load_inputs(self._study)
        coded = Coded(inputs)
        everyone = Coded(inputs, with_excluded=True)
        return coded, everyone if len(everyone.sheets) > len(coded.sheets) else None


class FileRows:
    """No row is quietly left out: one that cannot be scored refuses the file."""

    def __init__(self, project: Project, upload: Upload, corpus: str, role: Player) -> None:
        self._project = project
        self._file = upload.name
        self._role: Player = role
        self.matched, self.split = self._match(upload, corpus)
        self.is_demo = self.split == "demo"
        self._refuse_faults()
        try:
            self.setting = setting_of(project, self.matched.turns)
        except UserError as error:
            raise InputError(upload.name, str(error)) from None
        found = usable_games(project, self.split, role=role)
        found = found.select_related("current", "target", "corpus")
        if not self.is_demo:
            found = found.filter(corpus__key__in=self.setting.keys)
        self._games = {game.name: game for game in found.defer("current__chat")}

    def _match(self, upload: Upload, corpus: str) -> tuple[Matched, str]:
        """With `all` or `demo`, for the games that the rows name."""
        named = find_corpus(self._project, corpus) if corpus else None
        sampling = Sampling("all", corpus=named.key if named else None, role=self._role)
        matched = upload.match(self._project, sampling)
        if named is None:
            self._refuse_shared_ids(matched)
        if not matched.turns and (named is None or named.demo_id):
            of_demo = upload.match(self._project, Sampling("demo", role=self._role))
            if of_demo.turns:
                return of_demo, "demo"
        return matched, "all"

    def _refuse_shared_ids(self, matched: Matched) -> None:
        """Of two corpora's games with one id, the first has it as its name, and would be taken."""
        named = {turn.game: turn.corpus for turn in matched.turns}
        others = usable_games(self._project, "all", role=self._role).exclude(name=F("dialogue_id"))
        for own_id, key, corpus in others.values_list("dialogue_id", "corpus__key", "corpus__name"):
            if named.get(own_id, key) != key:
                cause = f"{own_id!r} is a game of {corpus} and of another corpus."
                raise InputError(self._file, f"{cause} Say which is meant.")

    def _refuse_faults(self) -> None:
        matched = self.matched
        builds = self._role == "builder"
        if not matched.has_text:
            raise InputError(self._file, f"it has no {'moves or ' if builds else ''}text column.")
        if not matched.turns and not usable_games(self._project, "all", role=self._role).exists():
            real = "real moves" if builds else "real utterances"
            cure = "Import a corpus first."
            raise UserError(f"There are no {real} to score {self._file} against. {cure}")
        # A Builder that does nothing is not empty, so what is left is a spreadsheet's damage.
        unread = matched.unmatched + matched.unreadable + (matched.empty if builds else [])
        if problems := unread + matched.conflicting:
            rows = counted(len(problems), "row")
            others = f" {rows} cannot be scored." if len(problems) > 1 else ""
            another = "" if unread else f" The {'outputs' if builds else 'texts'} differ."
            raise InputError(self._file, problems[0] + another + others)

    def cases(self, make: MakeCase[AnyCase]) -> dict[Turn, AnyCase]:
        cases = {}
        for turn in self.matched.turns:
            game = self._games[turn.game]
            cases[turn] = make(game, game.version.events, turn.moment, self.setting)
        return cases

    @property
    def corpora(self) -> list[str]:
        turns = () if self.is_demo else self.matched.turns
        return sorted({self._games[turn.game].corpus.name for turn in turns})

    def repeats(self) -> Iterator[str]:
        if repeated := self.matched.repeated:
            yield f"Left out: {counted(len(repeated), 'repeated row')}. {repeated[0]}"
