from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.discourse.exports.command import add_output_arguments, save_export
from annotator.formats.converting import convert
from annotator.site import commands


class Command(commands.Command):
    help = "Convert graphs between formats. It works on files, and imports nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "paths", nargs="+", type=Path, metavar="PATH", help="a file, a folder or an archive"
        )
        add_output_arguments(parser)
        parser.add_argument("--dialogue", metavar="ID", help="convert only this dialogue")
        parser.add_argument(
            "--units",
            nargs=2,
            type=int,
            metavar=("FIRST", "LAST"),
            help="only this excerpt, counted from 0",
        )
        parser.add_argument(
            "--strict", action="store_true", help="write nothing if any document has a fault"
        )

    def handle(
        self,
        *,
        paths: list[Path],
        to: str,
        output: Path,
        dialogue: str | None,
        units: list[int] | None,
        strict: bool,
        **_: Any,
    ) -> None:
        excerpt = (units[0], units[1]) if units else None
        export, count = convert(
            paths, to, only=dialogue, units=excerpt, strict=strict, progress=self.progress
        )
        save_export(self, export, output, count)
