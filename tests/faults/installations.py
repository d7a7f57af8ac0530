"""Installations whose every process can be killed."""

import http.client
import json
import os
import random
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager

from tests.server import Server, new_database
from tests.services import Postgres, Redis, wait_for

KILLS = int(os.environ.get("BLOCKTALK_KILLS", "0"))  # for each installation. By default, one of each kind.
SHORT_SILENCE = {"BLOCKTALK_SILENCE_SECONDS": "8"}
ONE_MACHINE = {"DATABASE_URL": "", "REDIS_URL": "", **SHORT_SILENCE}


def health(server):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request("GET", "/lab/healthz?all")
        response = connection.getresponse()
        return response.status, json.loads(response.read())


class Installation:
    """Each web process and worker has its own home, unless they share SQLite."""

    def __init__(self, webs, worker_hosts, database=None, broker=None):
        self.webs, self.database, self.broker = webs, database, broker
        self.hosts = worker_hosts
        self.workers = [host.start("worker") for host in worker_hosts]

    def kill_web(self, crowd):
        web = random.choice(self.webs)
        web.process.kill()
        web.process.wait()
        web.serve()

    def kill_workers(self, crowd):
        wait_for(lambda: crowd.start_job(200))
        wait_for(lambda: "running" in crowd.job_states())
        for number, host in enumerate(self.hosts):
            self.workers[number].kill()
            self.workers[number].wait()
            self.workers[number] = host.start("worker")

    def kill_redis(self, crowd):
        self.broker.kill()
        wait_for(crowd.start_job)
        self.broker.start()

    def empty_redis(self, crowd):
        for _ in range(3):
            wait_for(crowd.start_job)
        self.broker.connect().flushall()

    def kill_postgres(self, crowd):
        wait_for(lambda: crowd.start_job(200))
        wait_for(lambda: "running" in crowd.job_states())
        self.database.kill()
        self.database.start()

    def suffer(self, crowd):
        """Faults in turn, each while people are at work. Returns a line on what happened."""
        faults = [self.kill_workers, self.kill_web]
        faults += [self.kill_postgres, self.kill_redis, self.empty_redis] if self.database else []
        dealt = [faults[number % len(faults)] for number in range(max(KILLS, len(faults)))]
        with crowd.at_work():
            for fault in dealt:
                time.sleep(random.random() / 5)
                fault(crowd)
                crowd.wait_for_work()
        crowd.wait_for_jobs()
        jobs = Counter(state for _, state, *_ in crowd.check()["jobs"])
        assert crowd.outages
        counts = f"{len(crowd.judgments)} judgments, {len(crowd.edits)} edits, {len(crowd.outages)} retries"
        return f"{dict(Counter(fault.__name__ for fault in dealt))}: {counts}, jobs {dict(jobs)}"

    def stop(self):
        for worker in self.workers:
            worker.terminate()
            worker.wait(30)


@contextmanager
def _running(webs, *rest):
    with ExitStack() as stack:
        for web in webs:
            web.copy_used_home()
            web.process = web.start("serve", "--port", web.port, "--no-worker")  # together, as hosts would start
            stack.callback(lambda web=web: (web.process.terminate(), web.process.wait(30), print(web.output)))
        installation = Installation(webs, *rest)
        stack.callback(installation.stop)
        for web in webs:
            wait_for(web.is_ready)
        yield installation


@contextmanager
def one_machine(folder):
    web = Server(folder, "--no-worker", **ONE_MACHINE)
    with _running([web], [web]) as installation:
        yield installation


@contextmanager
def team(folder, **environment):
    with Postgres() as database, Redis() as broker:
        shared = {
            "DATABASE_URL": new_database(database.url),
            "REDIS_URL": broker.url,
            "BLOCKTALK_SECRET_KEY": "k3" * 30,
            **SHORT_SILENCE,
        }
        hosts = [Server(folder / name, "--no-worker", **shared, **environment) for name in "abcd"]
        with _running(hosts[:2], hosts[2:], database, broker) as installation:
            yield installation
