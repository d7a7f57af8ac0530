"""Every file format. Importing, converting, the export pages and the API follow from this list."""

from annotator.formats import (
    builder_acts,
    chat,
    dialogue_json,
    disrpt,
    glozz,
    iglu,
    keywords,
    label_table,
    mdc_log,
    own_games,
    splits,
    svg,
    target,
    transcript,
)

FORMATS = (
    mdc_log.FORMAT,
    transcript.FORMAT,
    target.FORMAT,
    splits.FORMAT,
    keywords.FORMAT,
    builder_acts.FORMAT,
    iglu.FORMAT,
    own_games.FORMAT,
    dialogue_json.FORMAT,
    glozz.FORMAT,
    disrpt.FORMAT,
    chat.MESSAGE_LISTS,
    chat.TABLE,
    svg.FORMAT,
    label_table.FORMAT,
)

READABLE = [each for each in FORMATS if each.readers]
WRITERS = {to: writer for each in FORMATS for to, writer in each.writers.items()}
DEFAULT_WRITER = "json"
