"""Downloading the published corpora from their authors' repositories, at pinned commits."""

from http.client import HTTPException, HTTPResponse, IncompleteRead
from pathlib import Path
from urllib.request import urlopen

from annotator.accounts.models import Project
from annotator.errors import InputError
from annotator.formats import iglu
from annotator.library.importing import import_files
from annotator.library.report import ImportReport
from annotator.limits import MAX_UPLOAD_BYTES, MB
from annotator.progress import Progress, silent
from annotator.site.leftovers import scratch_folder

MDC_URL = (
    "https://github.com/prashant-jayan21/minecraft-dialogue-models"
    "/archive/9becd5cc53d60be4d93b0581aed3ad48db635f47.tar.gz"
)
MSDC_URL = (
    "https://github.com/linagora-labs/MinecraftStucturedDialogueCorpus"  # sic
    "/archive/8a02832add319006fbed72284ebc4930b28adfe4.tar.gz"
)
IGLU_URL = (
    "https://github.com/microsoft/iglu-datasets"
    "/archive/7342931ad6ee598c5a20b0563ff0c94594f2addc.tar.gz"
)
_ENDINGS = {b"PK": ".zip", b"\x1f\x8b": ".tar.gz"}


def _save(response: HTTPResponse, url: str, stem: Path, progress: Progress) -> Path:
    """The file's ending follows from its first bytes, since a URL need not have one."""
    head = response.read(2)
    if head.startswith(b"<"):
        cause = "it gave a web page, not an archive. Check the address and your proxy."
        raise InputError(url, cause)
    path = stem.with_suffix(_ENDINGS.get(head, ".json"))
    with path.open("wb") as file:
        file.write(head)
        while piece := response.read(MB):
            file.write(piece)
            progress(f"Downloading {stem.name} (MB)", file.tell() // MB)
            if file.tell() > MAX_UPLOAD_BYTES:
                cause = f"it is larger than the limit of {MAX_UPLOAD_BYTES // 2**30} GB."
                raise InputError(url, cause)
    if response.length:
        raise IncompleteRead(b"")
    return path


def _download(url: str, stem: Path, progress: Progress) -> Path:
    """`urlopen` follows the system's proxy and certificates, which an institute's network needs."""
    if not url.lower().startswith(("http://", "https://")):
        cause = "only http and https addresses can be fetched. Use import_corpus for a local file."
        raise InputError(url, cause)
    try:
        with urlopen(url, timeout=60) as response:
            return _save(response, url, stem, progress)
    except IncompleteRead:
        raise InputError(url, "the download was cut off. Try again.") from None
    except (OSError, HTTPException, ValueError) as error:
        cure = "Try again, or download it yourself and import the file."
        raise InputError(url, f"the download failed ({error}). {cure}") from None


def fetch_corpus(
    *,
    project: Project,
    mdc_url: str = MDC_URL,
    msdc_url: str = MSDC_URL,
    progress: Progress = silent,
) -> ImportReport:
    with scratch_folder() as folder:
        mdc = _download(mdc_url, folder / "MDC", progress)
        msdc = _download(msdc_url, folder / "MSDC", progress)
        files = [(mdc, mdc.name), (msdc, msdc.name)]
        return import_files(project=project, files=files, progress=progress)


def fetch_iglu(
    *, project: Project, url: str = IGLU_URL, progress: Progress = silent
) -> ImportReport:
    """Its repository also holds code and other data sets, whose files must not be taken."""
    with scratch_folder() as folder:
        archive = _download(url, folder / "IGLU", progress)
        files = [(archive, archive.name)]
        return import_files(project=project, files=files, only=iglu.FORMAT, progress=progress)
