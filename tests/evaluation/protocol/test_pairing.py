"""Simulated rooms, in which people come, play and leave in a seeded order."""

from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from evaluation.protocol.pairing import PATIENCE_SECONDS, VOID, Deal, Ledger, Played, Waiting
from evaluation.protocol.rooms import Entrant, RoomDesign


class Simulation:
    def __init__(self, targets, systems="", seed=0, shapes=None, **design):
        self.design = RoomDesign(architects=tuple(map(Entrant, systems)), **design)
        self.shapes, self.seed, self.games = shapes or [f"s{n}" for n in range(targets)], seed, []

    @property
    def ledger(self):
        return Ledger(self.design, self.seed, self.shapes, self.games)

    def own(self, person):
        return [game for game in self.games if person in game.deal[1:]]

    def waiting(self, person, seconds=0):
        return Waiting(person, {self.shapes[game.deal.goal] for game in self.own(person)}, seconds)

    def play_systems(self, people, leaving=0):
        rng, people = Random(self.seed), list(people)
        while people:
            person = rng.choice(people[:5])  # a few are in the room at a time
            if deal := self.ledger.with_system(self.waiting(person)):
                self.games.append(Played(deal, rng.choice(VOID) if rng.random() < leaving else "finished"))
            else:
                people.remove(person)
        return self

    @property
    def counted(self):
        return [game.deal for game in self.games if game.outcome not in VOID]


def spread(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("systems", "each"), [("AB", 1), ("AB", 4), ("ABC", 2), ("ABC", 3), ("ABCD", 4)])
def test_systems_are_in_balance_over_people_targets_and_order(systems, each, seed):
    room = Simulation(20, systems, seed, games_each=each, repeats=3).play_systems(range(1, 25))
    assert len(room.games) == 24 * each
    for person in range(1, 25):
        own = [game.deal for game in room.own(person)]
        assert spread(Counter(deal.architect for deal in own), systems) <= 1
        assert len({deal.goal for deal in own}) == each
    for nth in range(each):
        assert spread(Counter(room.own(person)[nth].deal.architect for person in range(1, 25)), systems) <= 2
    cells = Counter((deal.goal, deal.architect) for deal in room.counted)
    assert max(spread(cells, [(goal, name) for name in systems]) for goal in range(20)) <= 1
    assert spread(Counter(deal.architect for deal in room.counted), systems) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_broken_games_are_dealt_again_until_every_place_is_filled_and_no_further(seed):
    room = Simulation(6, "ABC", seed, games_each=3, repeats=2).play_systems(range(1, 40), leaving=0.3)
    assert len(room.games) > 36
    assert Counter((deal.goal, deal.architect) for deal in room.counted) == {(g, s): 2 for g in range(6) for s in "ABC"}
    assert max(Counter(deal.builder for deal in room.counted).values()) == 3
    assert max(Counter((game.deal.builder, game.deal.goal) for game in room.games).values()) == 1


def test_a_system_that_fails_keeps_its_game_and_an_excluded_persons_is_dealt_again():
    room = Simulation(1, "A")
    for game, is_dealt_again in [
        (Played(Deal(0, "A", 1), "system_failed"), False),
        (Played(Deal(0, "A", 1), ""), False),
        (Played(Deal(0, "A", 1), "finished", is_set_aside=True), True),
    ]:
        room.games = [game]
        assert room.ledger.has_game_for(room.waiting(2)) == is_dealt_again


def test_the_seed_decides_and_the_first_system_is_not_the_first_listed():
    def dealt(seed):
        return Simulation(8, "AB", seed, games_each=2).play_systems(range(1, 9)).counted

    assert dealt(1) == dealt(1)
    assert {dealt(seed)[0].architect for seed in range(12)} == {"A", "B"}


def test_one_shape_under_two_names_is_met_once_and_small_first_ignores_balance():
    room = Simulation(0, "A", shapes=["a", "b", "a"], games_each=3, repeats=9, small_first=True).play_systems([1, 2])
    assert [[game.deal.goal for game in room.own(person)] for person in (1, 2)] == [[0, 1], [0, 1]]
    assert room.ledger.task == 2


def play_people(room, number):
    """Ten seconds a step. Games last from one to five minutes."""
    rng, since, ends = Random(room.seed), dict.fromkeys(range(1, number + 1), 0), {}
    for now in range(0, 4000, 10):
        for index in [index for index, end in ends.items() if end <= now]:
            room.games[index] = room.games[index]._replace(outcome="finished")
            since |= dict.fromkeys(room.games[index].deal[1:], now)
            del ends[index]
        for person in rng.sample(sorted(since), len(since)):
            queue = {each: room.waiting(each, now - began) for each, began in since.items()}
            if person in queue and (deal := room.ledger.with_partner(queue[person], queue.values())):
                ends[len(room.games)] = now + rng.randrange(60, 300)
                room.games.append(Played(deal))
                del since[deal.architect], since[deal.builder]


@pytest.mark.parametrize(("people", "seed"), [(2, 0), (3, 1), (7, 2), (12, 3)])
def test_people_change_roles_and_never_meet_a_target_twice(people, seed):
    room = Simulation(30, seed=seed, games_each=6, repeats=2)
    play_people(room, people)
    assert len(room.games) >= 3 * (people - 1)
    assert max(Counter(deal.goal for deal in room.counted).values()) <= 2
    changes = []
    for person in range(1, people + 1):
        own = [game.deal for game in room.own(person)]
        assert len({deal.goal for deal in own}) == len(own) <= 6
        assert all(deal.architect != deal.builder for deal in own)
        roles = [deal.architect == person for deal in own]
        assert abs(2 * sum(roles) - len(roles)) <= 2
        changes += [before != after for before, after in pairwise(roles)]
    assert sum(changes) / len(changes) >= (1 if people == 2 else 0.7)


def test_a_new_partner_is_preferred_and_is_awaited_only_while_one_may_come():
    room = Simulation(9)
    room.games = [Played(Deal(0, 1, 2), "finished")]
    ann, old, new = room.waiting(1), room.waiting(2, 300), room.waiting(3)
    assert room.ledger.with_partner(ann, [old, new])[1:] == (3, 1)
    assert room.ledger.with_partner(ann, [room.waiting(2)])[1:] == (2, 1)
    assert room.ledger.with_partner(ann, [ann]) is None
    room.games.append(Played(Deal(1, 4, 5)))
    assert room.ledger.with_partner(ann, [room.waiting(2, PATIENCE_SECONDS - 1)]) is None
    assert room.ledger.with_partner(ann, [room.waiting(2, PATIENCE_SECONDS)]) == (2, 2, 1)


@pytest.mark.parametrize("outcome", VOID)
def test_a_broken_game_is_no_turn_at_a_role(outcome):
    room = Simulation(9)
    room.games = [Played(Deal(0, 1, 2), "finished"), Played(Deal(1, 2, 1), outcome)]
    assert room.ledger.with_partner(room.waiting(1), [room.waiting(2)]) == (2, 2, 1)
