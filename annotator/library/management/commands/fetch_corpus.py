from typing import Any

from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.library.fetching import MDC_URL, MSDC_URL, fetch_corpus


class Command(ProjectCommand):
    help = (
        "Download the MDC and the MSDC from their authors' repositories, at pinned commits, "
        "and import them."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--mdc-url", default=MDC_URL, help="another address for the MDC's archive"
        )
        parser.add_argument(
            "--msdc-url", default=MSDC_URL, help="another address for the MSDC's archive"
        )

    def handle(self, *, mdc_url: str, msdc_url: str, **_: Any) -> None:
        report = fetch_corpus(
            project=self.project, mdc_url=mdc_url, msdc_url=msdc_url, progress=self.progress
        )
        self.say(str(report))
