from typing import Any

from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.errors import UserError
from annotator.library.fetching import IGLU_URL, MDC_URL, MSDC_URL, fetch_corpus, fetch_iglu


class Command(ProjectCommand):
    help = (
        "Download the MDC and the MSDC from their authors' repositories, at pinned commits, "
        "and import them. With --iglu, do that for IGLU's single-turn set instead."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--mdc-url", default=MDC_URL, help="another address for the MDC's archive"
        )
        parser.add_argument(
            "--msdc-url", default=MSDC_URL, help="another address for the MSDC's archive"
        )
        parser.add_argument(
            "--iglu", action="store_true", help="fetch IGLU's single-turn set, and not the others"
        )
        parser.add_argument("--iglu-url", help="the same, from another address")

    def handle(
        self, *, mdc_url: str, msdc_url: str, iglu: bool, iglu_url: str | None, **_: Any
    ) -> None:
        project = self.project
        if not iglu and iglu_url is None:
            report = fetch_corpus(
                project=project, mdc_url=mdc_url, msdc_url=msdc_url, progress=self.progress
            )
        elif (mdc_url, msdc_url) == (MDC_URL, MSDC_URL):
            url = IGLU_URL if iglu_url is None else iglu_url
            report = fetch_iglu(project=project, url=url, progress=self.progress)
        else:
            raise UserError("IGLU is fetched on its own. Fetch the MDC and the MSDC separately.")
        self.say(str(report))
