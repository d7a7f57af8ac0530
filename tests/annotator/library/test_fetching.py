"""`fetch_corpus`, always against a server on the loopback address."""

from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from django.core.management import CommandError, call_command

from annotator.accounts.access import url
from annotator.library import tasks
from annotator.library.selectors import corpus_stats
from tests.corpus_files import MDC, MSDC, archive
from tests.factories import client_for, make_member, run_jobs
from tests.iglu_files import IGLU

_MSDC = archive(MSDC, ".zip")
BODIES = {"/mdc": archive(MDC, ".tar.gz"), "/msdc": _MSDC, "/page": b"<html>Sign in</html>"}
# Its repository holds other things too, some of which look like the MDC's.
BODIES["/iglu"] = archive({f"iglu-datasets/datasets/{name}": data for name, data in (IGLU | MDC).items()}, ".tar.gz")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        head, body = {
            "/moved": ("302 Found\r\nLocation: /msdc", b""),
            "/cut": (f"200 OK\r\nContent-Length: {len(_MSDC)}", _MSDC[:50]),
            "/cut-chunks": ("200 OK\r\nTransfer-Encoding: chunked", b"ff\r\n" + _MSDC[:50]),
            "/cut-silently": ("200 OK", BODIES["/mdc"][:-9]),
            **{path: ("200 OK", content) for path, content in BODIES.items()},
        }.get(self.path, ("404 Not Found", b""))
        self.wfile.write(f"HTTP/1.1 {head}\r\nConnection: close\r\n\r\n".encode() + body)


@pytest.fixture
def base(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def fetch(project, base):
    return lambda path: call_command("fetch_corpus", mdc_url=f"{base}/mdc", msdc_url=base + path)


def test_both_corpora_are_fetched_through_a_redirect(project, fetch):
    fetch("/moved")
    stats = corpus_stats(project)
    assert (stats.games, stats.targets, stats.links) == (1, 1, 3)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/gone", "/gone: the download failed .*404"),
        ("/cut", "/cut: the download was cut off"),
        ("/cut-chunks", "/cut-chunks: the download was cut off"),
        ("/cut-silently", r"MSDC\.tar\.gz: the archive is damaged or cut off"),
        ("/page", "/page: it gave a web page"),
    ],
)
def test_a_failed_download_is_named_and_imports_neither_corpus(project, fetch, path, message):
    with pytest.raises(CommandError, match=message):
        fetch(path)
    assert not project.targets.exists()


def test_iglu_is_fetched_on_request_and_nothing_else_of_its_repository(project, base, monkeypatch):
    monkeypatch.setattr("annotator.library.management.commands.fetch_corpus.IGLU_URL", f"{base}/iglu")
    call_command("fetch_corpus", "--iglu")
    assert sorted(project.games.values_list("corpus__name", "name")) == [("IGLU", "CQ-game-1"), ("IGLU", "CQ-game-2")]


def test_a_download_without_iglu_is_refused(project, base):
    with pytest.raises(CommandError, match="nothing here is IGLU's single-turn set"):
        call_command("fetch_corpus", iglu_url=f"{base}/mdc")
    with pytest.raises(CommandError, match="IGLU is fetched on its own"):
        call_command("fetch_corpus", iglu_url=f"{base}/iglu", mdc_url=f"{base}/mdc")


def test_the_import_page_fetches_iglu(project, base, monkeypatch):
    monkeypatch.setattr(tasks, "fetch_iglu", partial(tasks.fetch_iglu, url=f"{base}/iglu"))
    monkeypatch.setattr(tasks, "fetch_corpus", partial(tasks.fetch_corpus, mdc_url=base, msdc_url=base))
    client_for(make_member(project, "manager")).post(url("import", project), {"fetch-iglu": ""})
    run_jobs()
    assert (project.jobs.get().title, project.games.count()) == ("Fetch IGLU", 2)


def test_a_local_path_is_not_fetched(project, tmp_path):
    with pytest.raises(CommandError, match="only http and https"):
        call_command("fetch_corpus", mdc_url=str(tmp_path), msdc_url=str(tmp_path))
