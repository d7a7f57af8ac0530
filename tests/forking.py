"""Commands in processes that are forked from one which has already imported the libraries.

That saves three quarters of a start. Each still reads its settings and imports Blocktalk itself.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys

# None of these reads the settings, or starts a thread that a fork would lose.
LIBRARIES = [
    "celery.app.base",
    "chardet",
    "django.contrib.admin",
    "django.core.management",
    "django.db.migrations.executor",
    "django.test",
    "environ",
    "jinja2",
    "msgspec",
    "numpy",
    "openpyxl",
    "psycopg",
    "redis",
    "requests",
    "sacrebleu",
    "tqdm",
    "waitress",
    "yaml",
]
CAN_FORK = sys.platform == "linux"


def _run(arguments, cwd, env, stdout, stderr):
    for number, file in enumerate((stdout, stderr), 1):
        with file.open("ab") as opened:
            os.dup2(opened.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    multiprocessing.set_start_method("fork", force=True)  # or a killed one's locks count as leaks
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")


class Fork:
    """Runs a script, and stands in for a `Popen`. `stdout` and `stderr` are files to append to."""

    def __init__(self, arguments, *, cwd, env, stdout, stderr):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(LIBRARIES)
        self.args = arguments
        given = (arguments, cwd, env, stdout, stderr)
        self._process = context.Process(target=_run, args=given, daemon=True)
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
