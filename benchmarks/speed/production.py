"""Both tools as a team deploys them: under a production server, on PostgreSQL."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import psycopg

from benchmarks.speed import api_times
from benchmarks.speed.blocktalk import Blocktalk
from benchmarks.speed.client import HOST
from benchmarks.speed.databases import scratch_database
from benchmarks.speed.label_studio import LabelStudio
from benchmarks.speed.results import Row
from benchmarks.speed.workload import Workload

PROCESSES = 4


class DeployedLabelStudio(LabelStudio):
    """Under uWSGI, as in its Docker image. The image's nginx is left out, which can only make it quicker."""

    def __init__(self, home: Path, workload: Workload, environment: Path, database_url: str) -> None:
        super().__init__(home, workload, environment)
        self._virtual = environment
        [self.folder] = environment.glob("lib/*/site-packages/label_studio")
        with psycopg.connect(database_url) as connection:
            info = connection.info
            self.environment |= {
                "DJANGO_SETTINGS_MODULE": "core.settings.label_studio",
                "LABEL_STUDIO_BASE_DATA_DIR": str(home),
                "DJANGO_DB": "default",
                "POSTGRE_NAME": info.dbname,
                "POSTGRE_USER": info.user,
                "POSTGRE_PASSWORD": info.password,
                "POSTGRE_HOST": info.host,
                "POSTGRE_PORT": str(info.port),
            }

    def command(self) -> Sequence[str | Path]:
        return [
            self._virtual / "bin" / "uwsgi",
            *("--http-socket", f"{HOST}:{self.port}"),
            *("--add-header", "Connection: close"),
            *("--module", "core.wsgi:application"),
            *("--processes", str(PROCESSES)),
            *("--buffer-size", "65535"),
            *("--master", "--need-app", "--enable-threads", "--die-on-term", "--disable-logging"),
        ]

    def set_up(self) -> None:
        migrate = [str(self._virtual / "bin" / "python"), "manage.py", "migrate"]
        subprocess.run(migrate, cwd=self.folder, env=self.environment, capture_output=True, check=True)
        super().set_up()


def measure(workload: Workload, folder: Path, label_studio: Path, server: str) -> Iterator[Row]:
    with ExitStack() as running:
        ours, theirs = (running.enter_context(scratch_database(server)) for _ in range(2))
        blocktalk = running.enter_context(Blocktalk(folder / "deployed", workload, ours))
        peer = running.enter_context(DeployedLabelStudio(folder / "deployed-peer", workload, label_studio, theirs))
        for row in api_times.measure(blocktalk, peer, together_times=15):
            yield replace(row, what=f"On PostgreSQL: {row.what}")
