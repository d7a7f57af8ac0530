"""A GLOZZ text, and the names that the reader and the writer agree on."""

from collections.abc import Iterator

from annotator.formats.decoding import unix_lines
from annotator.spelling import whole

SEGMENT = "Segment"
SCHEMA = "Complex_discourse_unit"
MOVER = "System"  # the speaker of every move
ROLE_FEATURE = "Mover"  # of a move: what its corpus calls the Builder, if not that
# A schema of moves is read as one action unit, unless it has this feature.
GROUP_FEATURE = ("Kind", "group")
_MOST_STRIPPED = 100
_MOST_LEADING = 4


def hashcode(data: bytes) -> str:
    """The `corpusHashcode` by which an `.aa` file recognises its text."""
    product = 1
    for byte in data:
        product = product * byte % 99_999_999
    return f"{len(data)}-{product}"


def originals(text: str, wanted: str) -> Iterator[str]:
    """What the text may have been when it got this hash, before an editor saved it again.

    Editors change line ends, and trim. The hash says how many bytes there were, but not in what
    order, so it cannot tell at which end a space was.
    """
    length = whole(wanted.partition("-")[0]) or 0
    plain = unix_lines(text)
    for form in dict.fromkeys((text, plain, plain.replace("\n", "\r\n"))):
        body = form.encode()
        bare = body.rstrip()
        lacking = min(length - len(bare), _MOST_STRIPPED)
        for before in range(min(lacking, _MOST_LEADING) + 1):
            after = lacking - before
            ends = (body[len(bare) :][:after], b" " * after, b" " * (after - 1) + b"\n")
            for end in dict.fromkeys(ends):
                if hashcode(restored := b" " * before + bare + end) == wanted:
                    yield restored.decode()


def java_chars(text: str) -> bytes:
    """Two bytes for each position. GLOZZ is written in Java, so an emoji takes two positions."""
    return text.encode("utf-16-le")


def java_slice(chars: bytes, start: int, end: int) -> str:
    return chars[2 * start : 2 * end].decode("utf-16-le", "replace")
