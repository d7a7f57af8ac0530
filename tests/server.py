"""A real installation for tests: `serve` and its Celery worker as processes, in a home of their own."""

import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]
PASSWORD = "a long test password"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition did not come true in time."
        time.sleep(0.1)
    return result


class Server:
    """As a context manager it serves, by default under a sub-path, where an unreversed URL breaks."""

    def __init__(self, home, *flags, prefix="/lab", **environment):
        self.home, self.flags, self.port = Path(home), flags, free_port()
        self.url = f"http://127.0.0.1:{self.port}{prefix}"
        self.project_url = f"{self.url}/p/main"
        self.api_url = f"{self.url}/api/v1/projects/main"
        inherited = {k: v for k, v in os.environ.items() if k not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")}
        self.environment = inherited | {"BLOCKTALK_HOME": str(home), "BLOCKTALK_URL": self.url} | environment
        self.home.mkdir(parents=True, exist_ok=True)
        self._log = self.home / "output.log"

    def start(self, *arguments):
        """Start a command of this installation, whose output goes to `output`."""
        with self._log.open("ab") as log:
            command = [sys.executable, "manage.py", *map(str, arguments)]
            return subprocess.Popen(command, cwd=ROOT, env=self.environment, stdout=log, stderr=log)

    def run(self, *arguments):
        """Run a command to its end, and return what it printed."""
        command = [sys.executable, "manage.py", *map(str, arguments)]
        result = subprocess.run(command, cwd=ROOT, env=self.environment, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        return result.stdout

    def python(self, code):
        """Run code inside the installation, to set a scene with `tests.factories` or to see what is stored."""
        return self.run("shell", "--no-imports", "-c", code).strip()

    @property
    def output(self):
        return self._log.read_text(encoding="utf-8")

    @property
    def first_link(self):
        return re.findall(r"http\S+/join/\S+", self.output)[-1]

    def _is_ready(self):
        assert self.process.poll() is None, self.output
        try:
            return build_opener(ProxyHandler({})).open(f"{self.url}/healthz", timeout=60).status == 200
        except (URLError, ConnectionError, TimeoutError):
            return False

    def __enter__(self):
        self.process = self.start("serve", "--port", self.port, *self.flags)
        wait_for(self._is_ready)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)
        print(self.output)
        assert "Traceback" not in self.output
