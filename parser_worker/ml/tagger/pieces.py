"""A unit's words as the pieces of a pretrained encoder, of which the weights keep only some."""

from collections.abc import Iterator, Sequence

FIRST, LAST, UNKNOWN = SPECIAL = ("[CLS]", "[SEP]", "[UNK]")
MOST_PIECES = 32


class Pieces:
    def __init__(self, pieces: Sequence[str]) -> None:
        self._numbers = {piece: number for number, piece in enumerate(pieces)}

    def _of_word(self, word: str) -> Iterator[int]:
        """The longest that fits, from the left."""
        mark = ""
        while word:
            ends = (end for end in range(len(word), 0, -1) if mark + word[:end] in self._numbers)
            end = next(ends, 0)
            yield self._numbers[mark + word[:end] if end else UNKNOWN]
            word = word[end:] if end else ""
            mark = "##"

    def __call__(self, words: Sequence[str]) -> list[int]:
        """A long unit keeps both ends."""
        inner = (number for word in words for number in self._of_word(word))
        numbers = [self._numbers[FIRST], *inner, self._numbers[LAST]]
        del numbers[MOST_PIECES // 2 : -MOST_PIECES // 2]
        return numbers
