"""What Blocktalk knows of the world's scripts."""

# For a character class: Thai and Lao, Burmese, Khmer, kana and Han, which have no spaces.
UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"
    r"\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
