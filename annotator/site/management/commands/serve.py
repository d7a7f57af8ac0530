import os
import shutil
import signal
import socket
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import CommandParser, call_command
from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import import_string
from waitress.server import create_server

from annotator.errors import UserError
from annotator.site import commands
from annotator.site.database import prepare_database
from annotator.site.worker_process import WorkerProcess

MAX_UPLOAD_BYTES = 2 * 2**30


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = os.strerror(number) if (number := getattr(error, "errno", 0) or 0) > 0 else error
        raise UserError(f"Cannot listen on {host}:{port} ({cause}). Choose another with --port or --host.") from None


def _collect_static() -> None:
    """Copy and compress the static files, once for each version of them."""
    root = settings.STATIC_ROOT
    if not (root / "complete").exists():
        shutil.rmtree(root.parent, ignore_errors=True)
        unused = ["datasets", "templates", "widgetbundle.js", "select2", "rest_framework"]
        call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=unused)
        (root / "complete").touch()


class Command(commands.Command):
    help = "Serve Blocktalk, with one worker for its jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="the port; 0 takes a free one (default: 8000)")
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to workers that run elsewhere")

    def handle(self, *, host: str, port: int, no_worker: bool, **_: Any) -> None:
        listener = _listen(host, port)
        prepare_database()
        _collect_static()
        import_string("parser_worker.demo.load_demo_once")()
        if host in ("0.0.0.0", "::") and not settings.PUBLIC_URL:
            settings.ALLOWED_HOSTS, host = ["*"], socket.gethostname()
        settings.ALLOWED_HOSTS.append(host := f"[{host}]" if ":" in host else host)
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=8,
            ident="Blocktalk",
            max_request_body_size=MAX_UPLOAD_BYTES,
            url_prefix=settings.FORCE_SCRIPT_NAME or "",
            url_scheme=urlsplit(settings.PUBLIC_URL).scheme or "http",
        )
        address = settings.PUBLIC_URL or f"http://{host}:{listener.getsockname()[1]}"
        self.say(f"Blocktalk is at {address}/ and keeps its data in {settings.HOME}. Ctrl-C stops it.")
        if path := import_string("annotator.accounts.invitations.first_manager_path")():
            origin = address.removesuffix(settings.FORCE_SCRIPT_NAME or "")
            self.say(f"\nOpen this one-time link to become the first manager:\n\n    {origin}{path}\n")

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        worker = None if no_worker else WorkerProcess()
        try:
            if worker:
                worker.start()
            server.run()
        finally:
            if worker:
                worker.stop()
