"""Carrying out the plain things that people type, wherever they have only one reading.

The checks of the Architects do not use this, so they stay as strict as `following`.
"""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import takewhile

from parser_worker.ml.literal.following import Hands
from parser_worker.ml.literal.orders import SHAPE, Order, clauses, order_in
from parser_worker.ml.literal.reading import (
    COLOUR,
    COUNT,
    WHICH,
    LastMove,
    RefusalError,
    Spot,
    Stance,
    UnreadableError,
    count,
    go,
)

_SIDE_QUESTION = 'which side: "left", "right", "behind", "on your side" or "on top"?'
_THE_LAST = "that one|this one|the (?:last|previous)(?: block| one)?"
_IT = f"|it|that|this|(?:that|this|the) block|the {SHAPE}"
_THEM = "(?:them|those|these)(?: blocks)?"
_NAME = re.compile(rf"the ((?:(?!{COLOUR})\w+ )*?)({COLOUR} )?(?:one|block)")
_UP = (0, 1, 0)


def newest(run: Sequence[LastMove]) -> list[Spot]:
    """What "it" can mean: the blocks of one colour whose placing ended a run, latest first."""
    alike = takewhile(lambda move: move.placed and move.colour == run[-1].colour, reversed(run))
    return [move.spot for move in alike]


def follow_freely(
    words: str,
    earlier: Sequence[str],
    world: Mapping[Spot, str],
    run: Sequence[LastMove],
    stance: Stance,
) -> list[LastMove]:
    """`earlier` holds the sentences that it has asked about, which the words may complete.

    `run` holds its latest moves.
    """
    hands = Hands(dict(world), run[-1] if run else None, stance)
    for clause in clauses(words):
        done = len(hands.moves)
        _Listener(hands, run).obey(clause, [] if done else earlier)
        if run_now := hands.moves[done:]:
            run = run_now
            hands.read.last = run[-1]
    if not hands.moves:
        raise UnreadableError("there is nothing to do")
    return hands.moves


class _Listener:
    def __init__(self, hands: Hands, run: Sequence[LastMove]) -> None:
        self.hands = hands
        self.read = hands.read
        self.run = run

    def obey(self, clause: str, earlier: Sequence[str]) -> None:
        hands = self.hands
        asked = [parts[0] if len(parts) == 1 else "?" for parts in map(clauses, earlier)]
        orders = [*takewhile(lambda order: order is not None, map(order_in, reversed(asked)))]
        before = reduce(Order.completed_by, filter(None, reversed(orders)), Order())
        if _NAME.fullmatch(clause) and before.whole:
            self._place(before._replace(anchor=_named(before.anchor or "it", clause)))
            return
        if _NAME.fullmatch(clause) and asked:
            clause = _named(asked[-1], clause)
        if re.fullmatch("undo(?: that| it)?", clause):
            self._undo()
        elif re.fullmatch("start (?:over|again)|(?:remove|clear) (?:everything|it all)", clause):
            hands.obey("remove all the blocks")
        elif found := re.fullmatch(rf"remove (?:({_THEM})|(?!all |both )(.+))", clause):
            for spot in self._blocks(found[1]) if found[1] else [self._block(found[2])]:
                hands.pick(spot)
        elif found := re.fullmatch(rf"(.+) should be ({COLOUR})", clause):
            hands.pick(spot := self._block(found[1]))
            hands.place(found[2], spot)
        elif found := re.fullmatch(
            rf"move (.+?) (?:({COUNT}) (?:(?:block|space)s? )?)?(?:to the )?(left|right|up|down)",
            clause,
        ):
            spot = self._block(found[1])
            steps = count(found[2] or "one")
            hands.place(hands.pick(spot), go(spot, self.read.way(found[3], spot), steps))
        elif order := order_in(clause):
            self._place(before.completed_by(order))
        else:
            hands.obey(clause)

    def _undo(self) -> None:
        if not self.run:
            raise RefusalError("nothing was done", "I haven't done anything yet. what comes first?")
        for placed, colour, spot in reversed(self.run):
            if placed:
                self.hands.pick(spot)
            else:
                self.hands.place(colour, spot)

    def _blocks(self, words: str) -> list[Spot]:
        if re.fullmatch(f"{_IT}|{_THEM}", words):
            if spots := newest(self.run):
                return spots
            if len(self.hands.world) == 1:
                return list(self.hands.world)
            raise RefusalError("no block has just been placed", WHICH)
        if re.fullmatch(_THE_LAST, words):
            return [self.read.block("the last block you placed")]
        if (found := re.fullmatch(rf"the ({COLOUR}) {SHAPE}", words)) and (
            spots := self.read.coloured(found[1])
        ):
            return spots
        words = re.sub(rf"^(?:that |this )?(?={COLOUR}\b)", "the ", words)
        words = re.sub(rf"\b{COLOUR}$", r"\g<0> block", words)
        words = re.sub(rf"^the last {COLOUR} (?:block|one)$", r"\g<0> you placed", words)
        return [self.read.block(words)]

    def _block(self, words: str) -> Spot:
        first, *others = self._blocks(words)
        if others:
            question = 'that could be several blocks. do you mean "the last one", or which?'
            raise RefusalError(f"several blocks fit '{words}'", question)
        return first

    def _place(self, order: Order) -> None:
        if not order.whole:
            raise UnreadableError("the words ask for no blocks")
        if not order.size:
            raise RefusalError("no number is named", "how many?")
        start, way, anchor = self._site(order)
        if order.grounded and start[1] != 1:
            raise RefusalError(
                "that is in the air", "that's not on the ground. where should it go?"
            )
        colour = order.colour or self._colour_again(order, anchor)
        for steps in range(order.size):
            self.hands.place(colour, go(start, way, steps))

    def _colour_again(self, order: Order, anchor: Spot | None) -> str:
        """That of "another one", unless the last block and the one that is named differ."""
        last = self.read.last
        if order.more and last and anchor and self.read.colour_of(anchor) == last.colour:
            return last.colour
        raise RefusalError("no colour is named", "which colour?")

    def _site(self, order: Order) -> tuple[Spot, Spot, Spot | None]:
        """Where a line starts, which way it runs, and the block that it touches."""
        size = order.size
        read = self.read
        if order.side == "grid" or not (self.hands.world or order.anchor):
            # The first blocks may go anywhere, since a structure may be turned and shifted.
            middle = read.place("in the middle of the grid")
            if order.shape == "column" or order.side == "up" or size == 1:
                return middle, _UP, None
            if not order.shape:
                raise RefusalError("no shape is named", "in a row or in a column?")
            way = read.way("right")
            return go(middle, way, -((size - 1) // 2)), way, None
        side = order.side or ("up" if order.shape == "column" and order.more else "")
        if side in ("", "middle"):
            question = 'where should it go: "on top", say, or "left of the last block"?'
            raise RefusalError("no place is named", question)
        if side == "front":
            question = 'in front can mean two things. is it "on your side" or "behind"?'
            raise RefusalError("people read it both ways", question)
        if side == "beside":
            raise RefusalError("no side is named", _SIDE_QUESTION)
        spots = self._blocks(order.anchor)
        way = read.way(side, *spots)
        ends = [end for end in spots if {go(end, way, -n) for n in range(len(spots))} == set(spots)]
        if not ends:
            self._block(order.anchor)  # which asks
        if size > 1 and order.shape == "row" and way[1]:
            raise RefusalError("the row has no direction", "which way should the row run?")
        return go(ends[0], way), _UP if order.shape == "column" and not way[1] else way, ends[0]


def _named(asked: str, answer: str) -> str:
    """The words that it asked about, with an answer such as "the top one" put in."""
    name = _NAME.fullmatch(answer)
    vague = re.search(rf"\b(?:the (?:\w+ )*?({COLOUR})(?: block| one)?|it|that)\b", asked)
    if not name or not vague:
        return answer
    colour = name[2] or (f"{vague[1]} " if vague[1] else "")
    return f"{asked[: vague.start()]}the {name[1]}{colour}block{asked[vague.end() :]}"
