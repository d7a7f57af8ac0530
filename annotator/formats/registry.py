"""Every file format. Importing, converting, the export pages and the API follow from this list."""

from annotator.formats import (
    dialogue_json,
    disrpt,
    glozz,
    iglu,
    keywords,
    mdc_log,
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
    iglu.FORMAT,
    dialogue_json.FORMAT,
    glozz.FORMAT,
    disrpt.FORMAT,
    svg.FORMAT,
)

READABLE = [each for each in FORMATS if each.readers]
WRITERS = {to: writer for each in FORMATS for to, writer in each.writers.items()}
DEFAULT_WRITER = "json"
