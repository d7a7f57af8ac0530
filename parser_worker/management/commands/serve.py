import os
import shutil
import signal
import socket
import sys
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files import locks
from django.core.management import CommandParser, call_command
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress.server import create_server

from annotator.accounts.invitations import first_manager_path
from annotator.errors import UserError
from annotator.limits import MAX_UPLOAD_BYTES
from annotator.site import commands
from annotator.site.database import prepare_database
from annotator.site.lanes import Lanes
from annotator.site.presence import Presence
from annotator.site.tuning import tune_for_serving
from annotator.site.worker_process import WorkerProcess
from parser_worker.site.demo import load_demo_once

# A browser keeps up to six connections open, so Waitress's limit of 100 would keep people waiting.
MAX_CONNECTIONS = 1000
IDLE_SECONDS = 30


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", 0) or 0
        cause = os.strerror(number) if number > 0 else error
        advice = "Choose another with --port or --host."
        raise UserError(f"Cannot listen on {host}:{port} ({cause}). {advice}") from None


def _collect_static() -> None:
    """Copy and compress the static files, once for each version of them."""
    root = settings.STATIC_ROOT
    with (settings.HOME / "static.lock").open("wb") as lock:
        locks.lock(lock, locks.LOCK_EX)  # several servers may share a home
        if not (root / "complete").exists():
            shutil.rmtree(root.parent, ignore_errors=True)
            unused = ["datasets", "templates", "select2", "rest_framework"]
            unused += ["widgetbundle.js", "*.map", "*-preset.js"]
            call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=unused)
            (root / "complete").touch()


def _connection_limit() -> int:
    """As many as the system allows: each may need a second file, for a large body."""
    if sys.platform == "win32":
        return 500  # its select() takes 512 sockets
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MAX_CONNECTIONS
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted // 2


def _proxy_options() -> dict[str, Any]:
    """With no proxy in front, anyone could claim any address, so Waitress drops the header."""
    if not settings.PROXIES:
        return {}
    return {
        "trusted_proxy": "*",
        "trusted_proxy_count": settings.PROXIES,
        "trusted_proxy_headers": {"x-forwarded-for"},
    }


class Command(commands.Command):
    help = "Serve Blocktalk, with one worker for its jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        about = "the address to listen on (default: %(default)s)"
        parser.add_argument("--host", default="127.0.0.1", help=about)
        about = "the port; 0 takes a free one (default: 8000)"
        parser.add_argument("--port", type=int, default=8000, help=about)
        about = "leave jobs to workers that run elsewhere"
        parser.add_argument("--no-worker", action="store_true", help=about)

    def handle(self, *, host: str, port: int, no_worker: bool, **_: Any) -> None:
        listener = _listen(host, port)
        prepare_database()
        presence = Presence("server")
        try:
            self._serve(listener, host, no_worker)
        finally:
            presence.leave()

    def _serve(self, listener: socket.socket, host: str, no_worker: bool) -> None:
        _collect_static()
        load_demo_once()
        if host in ("0.0.0.0", "::") and not settings.PUBLIC_URL:
            settings.ALLOWED_HOSTS = ["*"]
            host = socket.gethostname()
        if ":" in host:
            host = f"[{host}]"
        settings.ALLOWED_HOSTS.append(host)
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            _dispatcher=Lanes(settings.FORCE_SCRIPT_NAME or ""),  # type: ignore[arg-type]
            connection_limit=_connection_limit(),
            channel_timeout=IDLE_SECONDS,
            cleanup_interval=IDLE_SECONDS // 3,
            asyncore_use_poll=True,
            ident="Blocktalk",
            max_request_body_size=MAX_UPLOAD_BYTES,
            url_prefix=settings.FORCE_SCRIPT_NAME or "",
            url_scheme=urlsplit(settings.PUBLIC_URL).scheme or "http",
            **_proxy_options(),
        )
        reverse("healthz")  # loads every view, before the worker's start competes for the processor
        tune_for_serving()
        address = settings.PUBLIC_URL or f"http://{host}:{listener.getsockname()[1]}"
        home = settings.HOME
        self.say(f"Blocktalk is at {address}/ and keeps its data in {home}. Ctrl-C stops it.")
        if path := first_manager_path():
            link = address.removesuffix(settings.FORCE_SCRIPT_NAME or "") + path
            self.say(f"\nOpen this one-time link to become the first manager:\n\n    {link}\n")

        # A script's background jobs start with SIGINT ignored.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        worker = None if no_worker else WorkerProcess()
        try:
            if worker:
                worker.start()
            server.run()
        finally:
            if worker:
                worker.stop()
