"""A player's requests around a game, as a member or by the crowd link."""

from uuid import uuid4

from django.test import Client

from annotator.accounts.access import url
from evaluation.play.models import Match
from tests.factories import client_for, make_member
from tests.play_factories import match_url


def towers(number):
    """Targets that all differ."""
    return [{(0, y, 0): "red" for y in range(1, height + 2)} for height in range(number)]


class Player:
    def __init__(self, room, member=None, guest=None):
        self.room, self.page = room, url("room-work", room.project, room.pk)
        if guest:
            self.client = Client()
            self.arrival = self.client.post(f"/crowd/{room.crowd_secret}/", {"participant": guest})
        else:
            self.member = member or make_member(room.project, "evaluator")
            self.client = client_for(self.member)

    def send(self, address, **body):
        return self.client.post(address, body, "application/json")

    def do(self, *actions):
        """Returns where they stand afterwards."""
        for action in actions:
            reply = self.send(url("api-room-visit", self.room.project, self.room.pk), action=action)
            assert reply.status_code == 200, reply.text
        return reply.json()

    @property
    def standing(self):
        return self.client.get(url("api-room-visit", self.room.project, self.room.pk)).json()

    @property
    def match(self):
        return Match.objects.get(pk=self.standing["match"])

    def say(self, text="Hello"):
        assert self.send(match_url(self.match, "steps"), key=uuid4().hex, kind="message", text=text).status_code == 200

    def build(self):
        """As the Builder, who has somehow been told everything."""
        match = self.match
        for cell, colour in sorted(match.goal.target.world.items(), key=lambda block: block[0][1]):
            move = {"key": uuid4().hex, "kind": "place", "colour": colour, "cell": cell}
            assert self.send(match_url(match, "steps"), **move).status_code == 200
        match.refresh_from_db()
        return match

    def give_up(self):
        self.send(match_url(self.match, "give-up"))


def pair(first, second):
    """Returns them as the Architect and the Builder."""
    first.do("warmed", "start")
    second.do("warmed", "start")
    assert first.do("wait")["stage"] == "playing"
    return (
        (first, second) if first.client.get(match_url(first.match)).json()["role"] == "architect" else (second, first)
    )
