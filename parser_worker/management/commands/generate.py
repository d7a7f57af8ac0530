from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.corpus.fitting import Fit
from annotator.corpus.models import Game
from annotator.discourse.corpus_forms import corpus_or_all
from annotator.errors import UserError
from annotator.formats.decoding import decode_json
from annotator.formats.files import read_file
from annotator.formats.splits import SPLITS
from annotator.notes import note
from annotator.predictors import MODELS
from annotator.wording import counted, listed
from annotator.world.turns import Player
from evaluation.protocol.chat import CHAT_MODELS, Chat
from evaluation.protocol.design import System
from evaluation.protocol.sampling import split_in_words
from evaluation.studies.chats.asking import PAUSED, chat_generator, try_moment
from evaluation.studies.drawing import usable_games
from evaluation.studies.generating import Speaker, output_word
from evaluation.studies.knowing import KINDS
from parser_worker.management.split_turns import Turns
from parser_worker.ml.chat.journal import Journal, Line, Place


def _role_of(model: str) -> Player:
    """That of a model which can run here."""
    for role, kind in KINDS.items():
        if model in MODELS.entries and MODELS.entries[model].kind == kind:
            MODELS.find(model, kind)
            return role
    generators, builders = (
        ", ".join(entry.name for entry in MODELS.of_kind(kind)) for kind in KINDS.values()
    )
    choices = f"Choose from: {generators}. Or choose a Builder: {builders}."
    raise UserError(f"There is no generator {model!r}. {choices}")


def _settings(model: str, chat: Path | None) -> Chat | None:
    if MODELS.entries[model].metered != (chat is not None):
        hint = 'The file is JSON, such as {"model": "…"}.'
        name = model if MODELS.entries[model].metered else CHAT_MODELS[_role_of(model)]
        raise UserError(f"--model {name} and --chat FILE go together. {hint}")
    return decode_json(read_file(chat), str(chat), Chat) if chat else None


def _require_choice(model: str, split: str, games: Iterable[Game]) -> None:
    """Importing a corpus must not add to the bill of a script that names none."""
    if len(corpora := sorted({game.corpus.name for game in games})) > 1:
        said = f"There are games of {listed(corpora)} in {split_in_words(split)}."
        if MODELS.entries[model].metered:
            raise UserError(f"{said} Choose one with --corpus NAME.")
        note(f"{said} To keep to one, give --corpus NAME.")


class Command(ProjectCommand):
    help = (
        "Write what a generator says in place of each Architect message of a split, or what a "
        "Builder does in place of each run of moves, as JSON Lines."
    )
    turns: Turns

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", required=True, help="such as grounded, or literal")
        parser.add_argument("--split", required=True, choices=[*SPLITS, "none", "all", "demo"])
        parser.add_argument("--corpus", default="", metavar="NAME", help="only this corpus")
        about = "the file to write; needed except with --try"
        parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=about)
        about = "for a Builder: also answer the turns at which the real Builder spoke"
        parser.add_argument("--messages", action="store_true", help=about)
        about = "for a chat model: its settings, as JSON"
        parser.add_argument("--chat", type=Path, metavar="FILE", help=about)
        about = "for a chat model: ask for one moment, and show the prompt, reply and tokens"
        parser.add_argument("--try", action="store_true", dest="trial", help=about)
        about = "for a chat model: ask again for the moments that an earlier run skipped"
        parser.add_argument("--ask-again", action="store_true", dest="again", help=about)

    def handle(
        self,
        *,
        model: str,
        split: str,
        corpus: str,
        output: Path | None,
        chat: Path | None,
        trial: bool,
        again: bool,
        messages: bool,
        **_: Any,
    ) -> None:
        role = _role_of(model)
        if messages and role != "builder":
            raise UserError(f"--messages is for a Builder, and {model} plays the Architect.")
        self.turns = Turns(role, messages)
        settings = _settings(model, chat)
        games = partial(self._games, model, split, corpus)
        if (trial or again) and not settings:
            raise UserError(f"--try and --ask-again are for --model {CHAT_MODELS[role]}.")
        if trial and settings:
            self._try(settings, games())
        elif output is None:
            raise UserError("Name the file to write, with -o OUT.")
        elif settings:
            self._ask(settings, games(), output, again)
        else:
            speaker = Speaker(self.project, System(model, "generator"), role)
            self._generate(speaker, games(), output)

    def _games(self, model: str, split: str, corpus: str) -> list[Game]:
        """Those that a study could use, and that the model knows."""
        chosen = corpus_or_all(self.project, corpus)
        games = self.project.games.of_split(split).of_corpus(chosen)
        needs = MODELS.entries[model].needs
        fit = Fit(usable_games(self.project, split, chosen, self.turns.role))
        reasons = fit.obstacles(model, needs)
        if known := fit.known(needs).select_related("current", "target", "corpus").order_by("name"):
            for reason in reasons:
                note(f"{reason} Those games are left out.")
            _require_choice(model, split, known)
            return list(known)
        if reasons:
            raise UserError(" ".join(reasons))
        cure = "Import the MDC with import_corpus"
        if split == "demo":
            cure = "Load the demo from the home page"
        elif self.project.games.real().of_corpus(chosen).exists() and not games.exists():
            cure = "Give --split all for the games of any split"
        whose = f" of “{chosen}”" if chosen else ""
        kind = " with a target" if needs.target or games.exists() else ""
        raise UserError(f"The {split} split{whose} has no games{kind}. {cure}.")

    def _generate(self, speaker: Speaker, games: list[Game], output: Path) -> None:
        total = len(self.turns.places(games))
        lines = []
        for done, (place, moment) in enumerate(self.turns.moments(games)):
            self.progress("Generating", done, total)
            said = speaker.say(moment, self.turns.named(place))
            lines.append(Line(*place, speaker.model.name, said))
        self.write_file(output, self.turns.file(lines))

    def _try(self, chat: Chat, games: list[Game]) -> None:
        """The middle of a game, where a prompt has about its usual length."""
        turns = self.turns
        played = (game for game in games if turns.places([game]))
        if not (found := list(turns.moments([next(played, games[0])]))):
            idle = "Builder never moves" if turns.role == "builder" else "Architect never speaks"
            raise UserError(f"The {idle} in this split.")
        place, moment = found[len(found) // 2]
        answer = try_moment(self.project, chat, moment, lambda _: None, role=turns.role)
        total = len(turns.places(games))
        self.say(f"The prompt for {turns.named(place)}:\n\n{answer.provenance['sent']}\n")
        self.say(f"Sent with: {msgspec.json.encode(answer.provenance['parameters']).decode()}")
        self.say(f"Tokens: {answer.usage}. The split has {counted(total, 'moment')}.")
        if not answer.text:
            raise UserError(f"There is no {output_word(turns.role)}: {answer.reason}.")
        self.say(f"Reply: {answer.text}")

    def _ask(self, chat: Chat, games: list[Game], output: Path, again: bool) -> None:
        journal = Journal(Path(f"{output}.partial"), chat, self.turns.role)
        places = self.turns.places(games)
        if again:
            journal.skipped.clear()
        wanted = set(places) - journal.lines.keys() - journal.skipped.keys()
        others = len(journal.lines.keys() - set(places))  # of another split

        def report(is_paused: bool) -> None:
            stage = PAUSED if is_paused else "Generating"
            self.progress(stage, len(journal.lines) - others, len(places))

        asked = (each for each in self.turns.moments(games) if each[0] in wanted)
        generator = chat_generator(self.project, chat, self.turns.role)
        try:
            with journal:
                generator.answer_all(asked, journal.keep, report, proven=bool(journal.lines))
            report(False)
        finally:
            self._sum_up(journal, places)
        lines = [journal.lines[place] for place in places if place in journal.lines]
        if places and not lines:
            raise UserError("Every moment was skipped. Change the settings, or add --ask-again.")
        self.write_file(output, self.turns.file(lines))
        if len(lines) == len(places):
            journal.path.unlink(missing_ok=True)
        else:
            self._show_note(
                f"{output} lacks {counted(len(places) - len(lines), 'moment')}. With --ask-again, "
                f"this command asks for them alone, as long as {journal.path} is there."
            )

    def _sum_up(self, journal: Journal, places: list[Place]) -> None:
        """Also after a failure, since what came before it was paid for."""
        self._end_stage()
        for place in places:
            if place in journal.skipped:
                self._show_note(f"Skipped {self.turns.named(place)}: {journal.skipped[place]}.")
        if done := sum(place in journal.lines for place in places):
            noun = output_word(self.turns.role)
            self.say(f"{done:,} of {counted(len(places), 'moment')} have an {noun}.")
        if done or journal.usage:
            self.say(f"Tokens used: {journal.usage}.")
