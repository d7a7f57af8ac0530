"""A crowd worker's requests, and the codes that they can earn."""

import msgspec
from django.test import Client

from evaluation.protocol.crowd import Completion, Crowd, OtherEndings
from tests.study_factories import GOOD

OTHERS = OtherEndings(*(Completion(code) for code in ("RAN0UT", "EXCL0", "N0THANKS")))
EACH = Crowd("FIN1SHED", "https://example.org/done", OTHERS)
ONE = msgspec.json.decode('{"completion_code": "FIN1SHED", "redirect": ""}', type=Crowd)
CODES = ("FIN1SHED", "RAN0UT", "EXCL0", "N0THANKS")


class Worker:
    def __init__(self, study, name="w1", client=None):
        self.study, self.name, self.client = study, name, client or Client()
        self.page = f"/p/main/judge/{study.pk}/"
        if client is None:
            self.client.post(f"/crowd/{study.crowd_secret}/", {"participant": name})

    def post(self, route, **body):
        address = f"/api/v1/projects/main/studies/{self.study.pk}/{route}/"
        return self.client.post(address, body, "application/json")

    def judge(self, count=1):
        for _ in range(count):
            sheet = self.post("next").json()["sheet"]
            work = {"key": "k", "revision": 0, "answers": [GOOD] * len(sheet["candidates"])}
            assert self.post(f"sheets/{sheet['number']}/judgments", **work).status_code == 200
        return self

    def told(self, route="next"):
        """The ending, what it amounts to, and every code that the reply holds."""
        reply = self.post(route)
        return reply.json()["ending"], reply.json()["outcome"], *codes_in(reply)


def codes_in(response):
    return [code for code in CODES if code in response.text]
