"""PostgreSQL, PgBouncer and Redis servers that the tests start for themselves, on loopback.

`python -m tests.services COMMAND…` runs a command with a database and a broker, named in DATABASE_URL and REDIS_URL.
"""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
import redis

# Below the range that the system hands out, or any connection could take a port before its server has (re)started.
_PORTS = iter(random.SystemRandom().sample(range(15_000, 32_000), 17_000))
_claims = []


def free_port():
    """Its UDP twin is held until this process ends, so that no other test takes it while its server is down."""
    claim = socket.socket(type=socket.SOCK_DGRAM)
    _claims.append(claim)
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            claim.bind(("127.0.0.1", port))
            return port
    raise AssertionError("No port is free.")


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition did not come true in time."
        time.sleep(0.1)
    return result


def program(name):
    """Without it a test skips, or fails under CI."""
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1])]
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed.")


def _has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True).stdout.strip()
    return state[:1] in (b"", b"Z")


class _Service:
    user = None

    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="blocktalk-service-")), free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command(), cwd=self.folder, user=self.user, **quiet)
        wait_for(self._answers)

    def _answers(self):
        assert self.process.poll() is None, f"{self.command()} stopped."
        with suppress(psycopg.OperationalError, redis.RedisError), self.connect():
            return True
        return False

    def kill(self):
        """As a crash would, with the processes that it started."""
        pid = self.process.pid
        self.process.send_signal(signal.SIGSTOP)
        children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
        for child in children:
            os.kill(int(child), signal.SIGKILL)
        self.process.kill()
        self.process.wait()
        wait_for(lambda: all(map(_has_ended, children)))  # and so let go of their shared memory
        time.sleep(0.5)  # for clients to meet the outage


class Redis(_Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def connect(self):
        (client := redis.Redis.from_url(self.url)).ping()
        return client


class TLSRedis(Redis):
    """Its certificate signs itself, and names 127.0.0.1 alone."""

    @property
    def url(self):
        return f"rediss://127.0.0.1:{self.port}/0"

    def prepare(self):
        self.certificate = self.folder / "cert.pem"
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
        names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        command = [program("openssl"), "req", "-x509", *key, *names, "-out", self.certificate]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def command(self):
        files = ["--tls-cert-file", "cert.pem", "--tls-key-file", "key.pem", "--tls-auth-clients", "no"]
        return [*super().command(), "--port", "0", "--tls-port", str(self.port), *files]

    def connect(self):
        (client := redis.Redis.from_url(self.url, ssl_ca_certs=str(self.certificate))).ping()
        return client


class Postgres(_Service):
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self, *options):
        self.options = options

    @property
    def url(self):
        return f"postgres://blocktalk@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["-D", "data", "-U", "blocktalk", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([program("initdb"), *options], cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        return [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", *self.options]

    def connect(self):
        return psycopg.connect(self.url)


class PgBouncer(_Service):
    """Transaction pooling at its least forgiving: each transaction gets the session that has waited longest."""

    user = Postgres.user

    def __init__(self, database):
        self.database = database

    def through(self, url):
        return url.replace(f":{self.database.port}/", f":{self.port}/")

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        (self.folder / "users.txt").write_text('"blocktalk" ""\n')
        lines = [
            "[databases]",
            f"* = host=127.0.0.1 port={self.database.port}",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {self.port}",
            "unix_socket_dir =",
            "auth_type = trust",
            "auth_file = users.txt",
            "pool_mode = transaction",
            "server_round_robin = 1",
        ]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")

    def command(self):
        return [program("pgbouncer"), "pgbouncer.ini"]

    def connect(self):
        return psycopg.connect(self.through(self.database.url))


if __name__ == "__main__":
    with Postgres("-F") as database, Redis() as broker:  # no fsync, since nothing kills this one
        status = subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": database.url, "REDIS_URL": broker.url})
    sys.exit(status)
