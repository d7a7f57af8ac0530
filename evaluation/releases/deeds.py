"""What the audit log says about releases."""

from annotator.accounts.deeds import Deed, called, names, quoted, words


def _freezing(deed: Deed) -> str:
    if deed.by_api:
        return f"Started to {deed.reply.title[0].lower()}{deed.reply.title[1:]}"
    return f"Started to freeze the release {quoted(deed.field('name').strip())}"


names("releases", lambda project, pk: called("release", project.releases.filter(pk=pk)))
words({"new-release": _freezing, "api-releases": _freezing})
