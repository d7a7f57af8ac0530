import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from msgspec.structs import replace

from annotator.accounts.commands import ProjectCommand
from annotator.corpus.models import DEMO_KEY, Corpus
from annotator.discourse.corpus_forms import corpus_or_all
from annotator.errors import InputError, UserError
from annotator.formats.corpora import GameEntry, TargetEntry, named_profile
from annotator.formats.decoding import decode_json
from annotator.formats.files import read_file
from annotator.formats.own_games import writing
from annotator.formats.splits import SPLITS
from annotator.notes import note
from annotator.wording import counted, listed
from annotator.world.blocks import to_blocks
from annotator.world.turns import Player
from evaluation.play.models import Goal, backdrop_of
from evaluation.play.rooms import goals_for
from evaluation.play.systems.duets import Duet, play_duet
from evaluation.play.systems.entrants import Contestant, require_entrants
from evaluation.protocol.chat import Chat
from evaluation.protocol.game_rules import OUTCOMES, game_labels
from evaluation.protocol.rooms import ROLES, Entrant, RoomDesign
from evaluation.protocol.sampling import split_in_words


def _entrant(name: str, chat: Path | None) -> Entrant:
    return Entrant(name, decode_json(read_file(chat), str(chat), Chat) if chat else None)


def _entries(goal: Goal, duet: Duet, names: dict[Player, str]) -> tuple[TargetEntry, GameEntry]:
    """They have no split, so that importing them adds nothing to what models are scored on."""
    name = goal.target.own_name
    labels = game_labels(duet.outcome, names, "systems")
    game = GameEntry("", f"game-{name}", duet.events, start=goal.start, target=name, labels=labels)
    return TargetEntry("", name, "", to_blocks(goal.target.world)), game


def _file(source: Corpus, title: str, entries: list[tuple[TargetEntry, GameEntry]]) -> bytes:
    named = named_profile(title)
    credit = source.credit and f"Targets from: {source.credit}"
    profile = replace(source.profile, key=named.key, name=named.name, credit=credit)
    lines = writing.write_lines(writing.header_of(profile, {}), entries, writing.PART_BYTES)
    return b"".join(writing.zipped(lines, lambda part: f"games-{part:03}.jsonl"))


def _require_writable(path: Path) -> None:
    """Before the games, since a chat model's are paid for. A file that is there stays as it is."""
    is_new = not os.path.lexists(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("ab").close()
    except OSError as error:
        raise InputError(str(path), f"it cannot be written ({error.strerror}).") from None
    if is_new:
        path.unlink()


class Command(ProjectCommand):
    help = "Let two systems play each target of a split once, and write their games as a corpus."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--architect", required=True, metavar="M", help="such as grounded")
        parser.add_argument("--builder", required=True, metavar="M", help="such as literal")
        parser.add_argument("--split", required=True, choices=[*SPLITS, "none", "all", "demo"])
        about = "the corpus whose targets they play, if several have some in the split"
        parser.add_argument("--corpus", default="", metavar="NAME", help=about)
        about = "the zip to write, which import_corpus reads"
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=about)
        for role in ROLES:
            about = f"for a chat {role.title()}: its settings, as JSON"
            parser.add_argument(f"--{role}-chat", type=Path, metavar="FILE", help=about)
        about = "print the counts as JSON"
        parser.add_argument("--json", action="store_true", dest="as_json", help=about)

    def _source(self, named: str, design: RoomDesign) -> tuple[Corpus, list[Goal]]:
        """The one corpus that has such targets, in a world that both systems know."""
        corpora = self.project.corpora.filter(demo__isnull=design.split != "demo")
        if design.split == "demo":
            corpora = corpora.filter(key=DEMO_KEY)
        chosen = corpus_or_all(self.project, named) if design.split != "demo" else None
        found = []
        reasons = []
        for corpus in [chosen] if chosen else corpora.order_by("pk"):
            try:
                goals = goals_for(corpus, design)
                require_entrants(self.project, corpus, design, goals)
                found.append((corpus, goals))
            except UserError as error:
                reasons.append(str(error))
        if len(found) > 1:
            names = listed([corpus.name for corpus, _ in found])
            said = f"There are targets of {names} in {split_in_words(design.split)}."
            raise UserError(f"{said} Choose one with --corpus NAME.")
        if not found:
            cure = "Load the demo" if design.split == "demo" else "Import a corpus with targets"
            raise UserError(" ".join(dict.fromkeys(reasons)) or f"There are no targets. {cure}.")
        return found[0]

    def handle(self, *, split: Any, corpus: str, output: Path, as_json: bool, **given: Any) -> None:
        entrants = {role: _entrant(given[role], given[f"{role}_chat"]) for role in ROLES}
        design = RoomDesign((entrants["architect"],), (entrants["builder"],), split)
        source, goals = self._source(corpus, design)
        _require_writable(output)
        players = {role: Contestant(self.project.pk, entrants[role], role) for role in ROLES}
        names = {role: player.name for role, player in players.items()}
        entries = []
        outcomes: Counter[str] = Counter()
        for done, goal in enumerate(goals):
            tick = partial(self.progress, "Playing", done, len(goals))
            backdrop = backdrop_of(source, goal.start)
            duet = play_duet(players, goal.target.world, backdrop, tick)
            if duet.ended_by:
                note(f"{names[duet.ended_by]} failed on {goal}. {duet.failure}")
            outcomes[duet.outcome] += 1
            if duet.events:
                entries.append(_entries(goal, duet, names))
        if not entries:
            raise UserError("No game got past its first turn, so nothing was written.")
        title = f"{names['architect']} with {names['builder']} on {source.name} {split}"
        self.write_file(output, _file(source, title, entries))
        self._report(names, outcomes, as_json)

    def _report(self, names: dict[Player, str], outcomes: Counter[str], as_json: bool) -> None:
        games = outcomes.total()
        if as_json:
            counts = {"games": games, "finished": outcomes["finished"]}
            players = {str(role): name for role, name in names.items()}
            self.say_json({**players, **counts, "outcomes": dict(outcomes)})
            return
        others = (each for each in OUTCOMES if each != "finished" and outcomes[each])
        rest = "".join(f" {OUTCOMES[each].capitalize()}: {outcomes[each]:,}." for each in others)
        self.say(f"{outcomes['finished']:,} of {counted(games, 'game')} finished.{rest}")
