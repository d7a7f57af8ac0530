"""A real installation for tests: `serve` and its Celery worker as processes, in a home of their own."""

import atexit
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

import psycopg
from django.core.files import locks

from tests.forking import CAN_FORK, Fork
from tests.services import free_port, wait_for

ROOT = Path(__file__).resolve().parents[1]
INSTALLED = os.environ.get("BLOCKTALK_TEST_COMMAND")  # an installed `blocktalk`, to test in place of the checkout
COMMAND = [INSTALLED] if INSTALLED else [sys.executable, "manage.py"]
PASSWORD = "a long test password"
# Blocktalk reads these itself. Any other variable may matter to Python's start, or to a library's.
OUR_VARIABLES = ("BLOCKTALK_", "DATABASE_URL", "REDIS_URL")


def new_database(url):
    """The address of a new, empty database on the same server."""
    name = f"blocktalk_test_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return urlsplit(url)._replace(path=f"/{name}").geturl()


def _drop_database(url, ours):
    with suppress(psycopg.OperationalError), psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {urlsplit(ours).path[1:]} WITH (FORCE)")


def _used_home():
    """A home that has served once, to copy. All the processes of a test run share it.

    A first start migrates, compresses the scripts and loads the demo.
    """
    shared = Path(os.environ["BLOCKTALK_TEST_SHARED"])
    home = shared / "home"
    with (shared / "home.lock").open("wb") as lock:
        locks.lock(lock, locks.LOCK_EX)
        if not home.exists():
            with Server(shared / "unfinished", "--no-worker", fresh=True, DATABASE_URL="") as first:
                pass
            first.home.rename(home)
    return home


class Server:
    """As a context manager it serves, by default under a sub-path, where an unreversed URL breaks.

    When the tests run on PostgreSQL it gets a database of its own there, unless it is given a DATABASE_URL.
    A `fresh` one starts from nothing, and each of its commands in a new interpreter, as a user's would.
    """

    launcher = ()  # what each command is run through

    def __init__(self, home, *flags, prefix="/lab", fresh=False, **environment):
        self.home, self.flags, self.port = Path(home), flags, free_port()
        self.url = f"http://127.0.0.1:{self.port}{prefix}"
        self.project_url = f"{self.url}/p/main"
        self.api_url = f"{self.url}/api/v1/projects/main"
        inherited = {k: v for k, v in os.environ.items() if k not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")}
        self.environment = inherited | {"BLOCKTALK_HOME": str(home), "BLOCKTALK_URL": self.url} | environment
        if (shared := os.environ.get("DATABASE_URL")) and "DATABASE_URL" not in environment:
            self.environment["DATABASE_URL"] = new_database(shared)
            atexit.register(_drop_database, shared, self.environment["DATABASE_URL"])
        self.home.mkdir(parents=True, exist_ok=True)
        self._fresh = fresh
        ours_only = all(name.startswith(OUR_VARIABLES) for name in environment)
        self._forks = CAN_FORK and ours_only and not fresh and not INSTALLED
        self._log = self.home / "output.log"

    def _start(self, arguments, stdout, stderr, fork):
        arguments = [str(each) for each in arguments]
        place = {"cwd": self.home if INSTALLED else ROOT, "env": self.environment}
        if fork and self._forks and not self.launcher:
            return Fork(["manage.py", *arguments], stdout=stdout, stderr=stderr, **place)
        command = [*self.launcher, *COMMAND, *arguments]
        with stdout.open("ab") as out, stderr.open("ab") as errors:
            return subprocess.Popen(command, stdout=out, stderr=errors, **place)

    def start(self, *arguments, fork=True):
        """Start a command of this installation, whose output goes to `output`."""
        self._log.touch()
        return self._start(arguments, self._log, self._log, fork)

    def run(self, *arguments):
        """Run a command to its end, and return what it printed."""
        with tempfile.TemporaryDirectory() as folder:
            stdout, stderr = Path(folder, "out"), Path(folder, "errors")
            status = self._start(arguments, stdout, stderr, fork=True).wait()
            assert status == 0, stderr.read_text(encoding="utf-8")
            return stdout.read_text(encoding="utf-8")

    def python(self, code):
        """Run code inside the installation, to set a scene with `tests.factories` or to see what is stored."""
        return self.run("shell", "--no-imports", "-c", code).strip()

    def give_cookies(self, page, cookies):
        """With the server's own path, so that signing out or in replaces them."""
        place = {"domain": "127.0.0.1", "path": urlsplit(self.url).path or "/"}
        page.context.add_cookies([{"name": name, "value": value, **place} for name, value in cookies.items()])

    @property
    def output(self):
        return self._log.read_text(encoding="utf-8")

    @property
    def first_link(self):
        return re.findall(r"http\S+/join/\S+", self.output)[-1]

    def is_ready(self):
        assert self.process.poll() is None, self.output
        try:
            return build_opener(ProxyHandler({})).open(f"{self.url}/healthz", timeout=60).status == 200
        except (URLError, ConnectionError, TimeoutError):
            return False

    def copy_used_home(self):
        """Its static files, and its database unless this installation has one or keeps it elsewhere."""
        if not self._fresh and not (self.home / "static").exists():
            shutil.copytree(_used_home() / "static", self.home / "static")
            if not self.environment.get("DATABASE_URL") and not (self.home / "blocktalk.sqlite3").exists():
                for file in _used_home().glob("blocktalk.sqlite3*"):
                    shutil.copy(file, self.home)

    def serve(self):
        self.copy_used_home()
        self.process = self.start("serve", "--port", self.port, *self.flags)
        try:
            wait_for(self.is_ready, 300)  # a first start takes long on a busy machine
        except AssertionError:
            self.process.kill()
            raise

    def __enter__(self):
        self.serve()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)
        print(self.output)
        assert "Traceback" not in self.output
