"""What GLOZZ's reader and writer agree on."""

SEGMENT = "Segment"
SCHEMA = "Complex_discourse_unit"
MOVER = "System"  # the speaker of every move
# A schema of moves is read as one action unit. This feature keeps a group of action units from that.
GROUP_FEATURE = ("Kind", "group")


def hashcode(data: bytes) -> str:
    """The `corpusHashcode` by which an `.aa` file recognises its text."""
    product = 1
    for byte in data:
        product = product * byte % 99_999_999
    return f"{len(data)}-{product}"


def java_chars(text: str) -> bytes:
    """Two bytes for each position. GLOZZ is written in Java, so an emoji takes two positions."""
    return text.encode("utf-16-le")
