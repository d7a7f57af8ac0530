"""The names by which an import knows the parts of a release."""

GRAPHS_ENDING = ".release.jsonl"  # of its games with their graphs, which lose nothing
# This folder has the same graphs again in every format. An import enters it only if it is named.
COPIES = "release-formats"


def is_released(file: str) -> bool:
    return file.endswith(GRAPHS_ENDING)
