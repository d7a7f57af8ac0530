"""What the audit log says about the corpus."""

from annotator.accounts.deeds import Deed, called, names, quoted, words


def _import(deed: Deed) -> str:
    if deed.pressed("fetch"):
        return "Started fetching the MDC and the MSDC"
    if deed.pressed("fetch-iglu"):
        return "Started fetching IGLU"
    place = deed.response.get("Location", "")
    if "/import/" in place and not place.endswith("/import/"):
        return f"Uploaded {deed.uploads}, to be previewed"
    return f"Started importing {deed.uploads}"


def _answer(deed: Deed) -> str:
    if deed.pressed("discard"):
        return "Discarded an upload after its preview"
    return "Gave the speakers of an upload their roles, and started importing it"


def _renaming(deed: Deed) -> str:
    return f"Renamed {deed.thing} to {quoted(deed.field('name').strip())}"


names("corpora", lambda project, pk: called("corpus", project.corpora.filter(pk=pk)))
names("games", lambda project, pk: called("game", project.games.filter(pk=pk)))
words({"import": _import, "api-imports": _import})
words({"rename-corpus": _renaming, "import-preview": _answer})
names("targets", lambda project, pk: called("target", project.targets.filter(pk=pk)))
words({"api-targets": "Built {}", "api-target": "Deleted {}", "delete-target": "Deleted {}"})
