from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from annotator.sdrt.layout import lanes


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=40))
def test_each_arc_takes_the_first_lane_in_which_it_touches_no_shorter_one(arcs):
    arcs.sort(key=lambda arc: abs(arc[0] - arc[1]))
    expected = []
    for arc in arcs:
        earlier = zip(arcs, expected, strict=False)
        taken = {lane for other, lane in earlier if min(other) <= max(arc) and min(arc) <= max(other)}
        expected.append(next(lane for lane in count() if lane not in taken))
    assert list(lanes(arcs)) == expected
