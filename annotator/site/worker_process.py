"""The worker that `serve` runs beside the web server."""

import logging
import subprocess
import sys
import threading

logger = logging.getLogger(__name__)


class WorkerProcess(threading.Thread):
    """Keeps one worker running. The worker leaves when our end of its standard input closes, so it
    goes with us however we end."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._stopping = threading.Event()
        self._process = self._spawn()

    @staticmethod
    def _spawn() -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "annotator.site", "worker", "--until-stdin-closes"]
        return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)

    def run(self) -> None:
        while not self._stopping.wait(3):
            status = self._process.poll()
            if status is not None:
                logger.warning("The worker stopped with status %s. Starting another.", status)
                self._process = self._spawn()

    def stop(self) -> None:
        self._stopping.set()
        self.join()
        try:
            self._process.communicate(timeout=5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
