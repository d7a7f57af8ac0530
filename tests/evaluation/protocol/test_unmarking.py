import pytest

from annotator.world.game import Message
from evaluation.protocol.blinding import surface_form
from evaluation.protocol.unmarking import without_markdown
from tests.corpora import mdc_games


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Put **two red** blocks on the *left*.", "put two red blocks on the left"),
        ("Put __two__ _red_ ones ~~here~~ at `(0, 1)`", "put two red ones here at (0, 1)"),
        ("***Stop***, **the *red* one**", "stop, the red one"),
        ("## Next step\n\n- Add a **red**\n* Then a blue!\n\n---", "next step. add a red. then a blue!"),
        ("1. Add a red\n2) Add a blue", "add a red. add a blue"),
        ("- Add a red", "add a red"),
        ("> See [the plan](https://example.org/a_b_c)", "see the plan"),
        ("```text\nadd a red\n```", "add a red"),
        ("把**红色**的放上去", "把红色的放上去"),
        (r"make it 3\*4", "make it 3*4"),
    ],
)
def test_markdown_is_not_in_the_common_spelling(written, shown):
    assert surface_form(written) == shown


@pytest.mark.parametrize(
    "typed",
    ["3*4 and 5*6", "3 * 4 * 5", "2**3 or 4**5", "*red", "* red", "red*", "*red, not *blue", "r_r and _ _ _", "x__x__x",
     "#1 is red", "- 3", "2. yes", "-_-", "***", "`` l '' or `` t ''", "[red] (left)"],
)  # fmt: skip
def test_the_same_signs_in_plain_text_stay(typed):
    assert without_markdown(typed) == typed


def test_hardly_a_real_message_is_taken_for_markdown():
    texts = [" ".join(e.text.split()) for _, events, _ in mdc_games("val") for e in events if isinstance(e, Message)]
    assert sum(without_markdown(text) != text for text in texts) < len(texts) / 500
