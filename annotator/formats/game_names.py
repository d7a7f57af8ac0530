"""The MDC's names. Its game `B13-A30-C28-<time>` is the MSDC's `C28-B13-A30`. C28 is the target."""

import re

from annotator.spelling import composed, spelt_as
from annotator.world.game import ARCHITECT, BUILDER

LOG_NAME = re.compile(r"(B\d+)-(A\d+)-(C\d+)-\d+")
MSDC_ID = re.compile(r"(C\d+)-B\d+-A\d+")
OTHER_JSON = r"(?!(raw|aligned)-observations).*\.json"  # those are large, and only look like logs
_LOG_NAME_WITHIN = re.compile(rf"(?<![^\W_]){LOG_NAME.pattern}")  # but not as the end of a word
_ANY_NAME = re.compile(rf"{LOG_NAME.pattern}|{MSDC_ID.pattern}|C\d+")


def dialogue_id_of(name: str) -> str:
    parts = LOG_NAME.fullmatch(name)
    return f"{parts[3]}-{parts[1]}-{parts[2]}" if parts else name


def own_name(name: str, dialogue_id: str) -> str:
    """A stored game's name in its own files. Only the MDC's logs have one that is not their id."""
    logged = LOG_NAME.match(name)
    return logged[0] if logged and dialogue_id_of(logged[0]) == dialogue_id else dialogue_id


def usual_name(written: str) -> str:
    """The name of a game, a dialogue or a target; in capitals if it is of the MDC's kind."""
    name = composed(written.strip())
    return name.upper() if _ANY_NAME.fullmatch(name.upper()) else name


def log_name_in(text: str) -> str | None:
    return found[0] if (found := _LOG_NAME_WITHIN.search(text.upper())) else None


def speaker_name(written: str) -> str:
    """Only the two roles have a fixed spelling."""
    return spelt_as(composed(written), (ARCHITECT, BUILDER))
