"""The `blocktalk` command, which is `python manage.py`."""

import gc
import io
import os
import sys
from importlib.metadata import version
from textwrap import fill

from django.core.management import ManagementUtility, get_commands, load_command_class

_OURS = ("annotator", "evaluation", "parser_worker")
_INDENT = 20


class Utility(ManagementUtility):
    def main_help_text(self, commands_only: bool = False) -> str:
        """Our commands alone. Django's still run, but they are for contributors."""
        ours = {name: app for name, app in sorted(get_commands().items()) if app.startswith(_OURS)}
        if commands_only:
            return "\n".join(ours)
        lines = [
            fill(
                load_command_class(app, name).help,
                100,
                initial_indent=f"  {name}".ljust(_INDENT),
                subsequent_indent=" " * _INDENT,
            )
            for name, app in ours.items()
        ]
        usage = f"usage: {self.prog_name} COMMAND [--help]"
        return "\n".join([usage, "", *lines, "", f"To begin, run: {self.prog_name} serve"])


def main() -> None:
    gc.set_threshold(10_000)  # by default, collecting takes a fifth of the start
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.site.settings"  # a shell may name others
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console may lack a character
    try:
        if sys.argv[1:] in (["--version"], ["version"]):
            print(f"Blocktalk {version('blocktalk')}")
        else:
            Utility(sys.argv).execute()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
