"""The words of made-up instructions. `(a|b)` is either, and a new line starts a new message.

Directions are (right, up, forward). "In front of" a block is the Builder's side of it.
"""

LEFT = (-1, 0, 0)
RIGHT = (1, 0, 0)
UP = (0, 1, 0)
DOWN = (0, -1, 0)
NEARER = (0, 0, -1)
FURTHER = (0, 0, 1)
LEVEL = (LEFT, RIGHT, NEARER, FURTHER)
WAYS = (*LEVEL, UP, DOWN)

OPENING = "(|||(ok|okay|good|great|perfect|yes|yep|nice|cool|alright)(, |\n|\n|! |. ))"
OPENING += "(|||now |now |then |next |and |now, )"
JOINT = "( and | and |, then |, and then |. then |\nthen |\nand |\nnow |, )"

_PUT = "(put|put|place|place|add|add|build||)"
_BLOCK = "(block|block|one|)"
_BLOCKS = "(blocks|blocks|ones|)"
_PLACED = "you (just |just |)(placed|placed|put down|put|added|built)"

# By whether there are several, and whether the last block had their colour
BLOCKS = {
    (False, False): "(a|a|one|1) {colour} (block|block|one||)",
    (True, False): "{count} ({colour} blocks|{colour} blocks|{colour}|{colour}s|{colour} ones)",
    (False, True): f"(another|one more) ({{colour}}|) {_BLOCK}",
    (True, True): "{count} (more|more|more {colour}|more {colour} blocks|more blocks|blocks)",
}
BESIDE = {
    LEFT: "(to the left of|to the left of|on the left of|on the left side of|left of)",
    RIGHT: "(to the right of|to the right of|on the right of|on the right side of)",
    UP: "(on top of|on top of|on top of|above|on|directly above)",
    DOWN: "(under|below|underneath|beneath|on the bottom of)",
    NEARER: "(in front of|in front of|on the front of|on your side of|on the near side of)",
    FURTHER: "(behind|behind|on the back of|on the far side of|on the other side of)",
}
GOING = {
    LEFT: "(to the left|to your left|left)",
    RIGHT: "(to the right|to your right|right)",
    UP: "(up|up|upwards|higher)",
    DOWN: "(down|down|downwards|lower)",
    NEARER: "(towards you|toward you|closer to you|towards yourself)",
    FURTHER: "(away from you|away from you|further from you|back)",
}

THAT = f"(that|that|it|that one|that block|the last {_BLOCK}|that {{colour}} {_BLOCK})"
LAST = f"(that|it|that (one|block)|the (last |)({{colour}} |)(block|one) {_PLACED}|the last one)"
ONLY = f"(the|the|that) {{colour}} {_BLOCK}"
BY_AGE = {
    0: f"the (first|original) {{colour}} {_BLOCK} (|{_PLACED})",
    1: f"the second {{colour}} {_BLOCK} (|{_PLACED})",
    -1: f"the (last|most recent) {{colour}} {_BLOCK} (|{_PLACED})",
}
OUTERMOST = {
    way: f"the ({before} {{colour}} {_BLOCK}|{{colour}} {_BLOCK} {after})"
    for way, before, after in (
        (LEFT, "(leftmost|left most|left|far left)", "(on the left|on your left)"),
        (RIGHT, "(rightmost|right most|right|far right)", "(on the right|on your right)"),
        (UP, "(top|top|highest|topmost|upper)", "(at the top|on top)"),
        (DOWN, "(bottom|bottom|lowest|lower)", "(at the bottom|on the bottom)"),
        (NEARER, "(closest|nearest|front)", "(closest to you|nearest you)"),
        (FURTHER, "(furthest|farthest|back|far)", "(furthest|farthest) (from you|away)"),
    )
}
THOSE = f"(those|them|these|those {{count}}|those blocks|the ({{count}}|) blocks {_PLACED})"
ALL = f"(the|the|those|the {{count}}) ({{colour}} {_BLOCKS}|{{colour}}s)"

LINE = (
    f"({_PUT} {{blocks}} {{beside}} {{block}}|{_PUT} {{blocks}} {{beside}} {{block}}"
    f"|{_PUT} {{blocks}} {{beside}} {{block}}|{{beside}} {{block}}(,|) {_PUT} {{blocks}}"
    f"|{_PUT} {{blocks}} (going|extending|coming out|in a (row|line)) {{going}} from {{block}}"
    f"|(from|starting from|on) {{block}}(,|) {_PUT} {{blocks}} (going|) {{going}}"
    f"|(attach|add|connect) {{blocks}} to {{block}}(,|\n|) (going|) {{going}})"
)
GAP = (
    f"((leave|skip) {{gap}} (space|spaces|empty space) {{beside}} {{block}} and {_PUT} {{blocks}}"
    f"|{_PUT} {{blocks}} {{beside}} {{block}}(,|\n|) (with|leaving) "
    "({gap} (space|spaces|empty spaces)|a gap of {gap}) (between|in between|between them))"
)
DIAGONAL = (
    f"{_PUT} {{blocks}} (diagonally {{going}} and|diagonal {{going}} and|{{going}} and"
    "|on a diagonal, {going} and) {beside} {block}"
)
COLUMN = (
    "(build|make|put|add) (a (column|stack|tower|pillar) of {count} {colour} (blocks|)"
    "|a {count} (block|) (tall|high) {colour} (column|stack|tower)) {beside} {block}"
)
BY_EACH = (
    f"({_PUT} {{blocks}} {{beside}} (each of|each of|each one of|all of) {{group}}"
    f"|{{beside}} each of {{group}}(,|) {_PUT} {{blocks}})"
)
AROUND = (
    ((LEFT, RIGHT), f"{_PUT} {{blocks}} on (either side|both sides|each side) of {{block}}"),
    ((LEFT, RIGHT), f"{_PUT} {{blocks}} (to|on) the left and right of {{block}}"),
    ((UP, DOWN), f"{_PUT} {{blocks}} (above and below|on the top and bottom of) {{block}}"),
    ((NEARER, FURTHER), f"{_PUT} {{blocks}} in front of and behind {{block}}"),
    (LEVEL, f"{_PUT} {{blocks}} (on all (4|) sides of|on every side of|around) {{block}}"),
)
EXTENSION = (
    "((extend|continue) (that|it|the line|that row) (with|by) {blocks}"
    f"|{_PUT} {{blocks}} (in the same direction|continuing the line|(at|to) the end|after that))"
)
REMOVAL = "((remove|remove|delete|get rid of|break|take out|destroy) {some}|take {some} away)"
REPLACEMENT = (
    "(replace {some} with {colour}|(make|change) {some} (to|) {colour} (instead|)"
    "|{some} should be {colour}(|, not {old}))"
)
SHIFT = (
    "(move|move|shift) {some} (over|) "
    "({count} (space|block|square|) {going}|{going} (by|) {count} (space|block|))"
)
