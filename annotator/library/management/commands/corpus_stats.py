from typing import Any

from django.core.management import CommandParser
from msgspec.structs import asdict

from annotator.accounts.commands import ProjectCommand
from annotator.corpus.choices import find_corpus
from annotator.formats.splits import SPLITS
from annotator.library.selectors import corpus_stats


class Command(ProjectCommand):
    help = "Count what has been imported. The demo is not counted."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--corpus", metavar="NAME", help="count this corpus alone")
        parser.add_argument("--split", choices=[*SPLITS, "none"], help="count this split alone")
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(self, *, corpus: str | None, split: str | None, json: bool, **_: Any) -> None:
        chosen = find_corpus(self.project, corpus) if corpus else None
        stats = asdict(corpus_stats(self.project, chosen, split or ""))
        if json:
            self.say_json(stats)
        else:
            for name, number in stats.items():
                self.say(f"{name.replace('_', ' '):<20}{number:>8,}")
