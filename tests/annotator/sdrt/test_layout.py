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


def test_an_arc_that_fits_no_shared_lane_has_its_own():
    arcs = [(0, 1), (5, 6), (0, 2), (5, 7), (10, 13), (0, 4)]
    assert list(lanes(arcs, shared=1)) == [0, 0, 1, 2, 0, 3]
