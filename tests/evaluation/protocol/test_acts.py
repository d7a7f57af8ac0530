from hypothesis import example, given
from hypothesis import strategies as st

from annotator.world.acting import Act
from annotator.world.game import Pick, Place
from evaluation.protocol.acts import read_act, spell_act

CELLS = st.tuples(*[st.integers(-9, 9)] * 3)
COLOURS = st.sampled_from(["red", "Light blue", "odd] one"])
MOVES = st.builds(Place, COLOURS, CELLS) | st.builds(Pick, COLOURS, CELLS)


@given(st.lists(MOVES, max_size=3), st.text())
@example([], "[place red 0 1 0] is what I would do")
def test_an_act_comes_back_from_its_text(moves, text):
    act = Act(tuple(moves), text)
    assert read_act(spell_act(act)) == act
