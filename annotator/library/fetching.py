"""Downloading both corpora from their authors' repositories, at pinned commits."""

from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.request import urlopen

from annotator.accounts.models import Project
from annotator.errors import InputError
from annotator.library.importing import ImportReport, import_files
from annotator.limits import MAX_UPLOAD_BYTES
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


def _download(url: str, stem: Path, progress: Progress) -> Path:
    """Save the download under the ending that its first bytes call for, since a URL need not have one."""
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(url, "only http and https addresses can be fetched. Use import_corpus for a local file.")
    try:
        with urlopen(url, timeout=60) as response:
            head = response.read(2)
            if head.startswith(b"<"):
                raise InputError(url, "it gave a web page, not an archive. Check the address and your proxy.")
            path = stem.with_suffix({b"PK": ".zip", b"\x1f\x8b": ".tar.gz"}.get(head, ".json"))
            with path.open("wb") as file:
                file.write(head)
                while piece := response.read(2**20):
                    file.write(piece)
                    progress(f"Downloading the {stem.name} (MB)", file.tell() // 2**20)
                    if file.tell() > MAX_UPLOAD_BYTES:
                        raise InputError(url, f"it is larger than the limit of {MAX_UPLOAD_BYTES // 2**30} GB.")
            if response.length:
                raise IncompleteRead(b"")
    except IncompleteRead:
        raise InputError(url, "the download was cut off. Try again.") from None
    except (OSError, HTTPException, ValueError) as error:
        cause = f"the download failed ({error}). Try again, or download it yourself and import the file."
        raise InputError(url, cause) from None
    return path


def fetch_corpus(
    *, project: Project, mdc_url: str = MDC_URL, msdc_url: str = MSDC_URL, progress: Progress = silent
) -> ImportReport:
    with scratch_folder() as folder:
        paths = [_download(url, folder / name, progress) for name, url in (("MDC", mdc_url), ("MSDC", msdc_url))]
        return import_files(project=project, files=[(path, path.name) for path in paths], progress=progress)
