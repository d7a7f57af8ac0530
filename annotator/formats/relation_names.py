"""One spelling for each relation type, whichever corpus a file comes from."""

from annotator.sdrt.relations import canonical_relation

_BEYOND_THE_MSDC = {name.lower(): name for name in ("Background", "Parallel")}  # STAC's and Molweni's


def relation_name(written: str) -> str:
    name = canonical_relation(written)
    return _BEYOND_THE_MSDC.get(name.lower(), name)
