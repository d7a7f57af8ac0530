"""A new installation that serves the MSDC's longest dialogue, parsed and ready to edit."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from annotator.errors import InputError
from benchmarks.inputs import ROOT

LONGEST = "C140-B36-A35"


SCENE = """
import json
from django.test import Client
from annotator.accounts.models import User
from annotator.accounts.projects import first_project
from annotator.discourse.editing import copy_graph
from annotator.discourse.parsing import parse_games
member = first_project().members.create(user=User.objects.create(username="benchmark"), role="manager")
client = Client()
client.force_login(member.user)
games = list(member.project.games.values_list("pk", flat=True))
parsed = sorted(parse_games(project=member.project, games=games, model="bilstm"), key=lambda each: each.unit_count)
graphs = [copy_graph(member=member, original=each).pk for each in parsed]
print(json.dumps([{name: cookie.value for name, cookie in client.cookies.items()}, graphs]))
"""


def longest_dialogue(msdc: Path) -> dict[str, Any]:
    dialogues = (each for file in msdc.glob("*.json") for each in json.loads(file.read_bytes()))
    if not (longest := next((dialogue for dialogue in dialogues if dialogue["id"] == LONGEST), None)):
        raise InputError(str(msdc), f"no JSON file in this folder has the dialogue {LONGEST}.")
    return dict(longest)


@contextmanager
def serving(dialogues: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, str], list[int]]]:
    """A new installation's address, the cookies of its one member, and that member's copies of the parsed graphs."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        own = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "BLOCKTALK_URL")}
        environment, manage = own | {"BLOCKTALK_HOME": home}, [sys.executable, str(ROOT / "manage.py")]
        file = Path(home, "dialogues.json")
        file.write_text(json.dumps(dialogues), encoding="utf-8")
        subprocess.check_output([*manage, "import_corpus", str(file)], env=environment)
        cookies, graphs = json.loads(subprocess.check_output([*manage, "shell", "-v0", "-c", SCENE], env=environment))
        command = [*manage, "serve", "--no-worker", "--port", str(port)]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout is not None
                server.stdout.readline()  # it says where it is once it listens
                yield f"http://127.0.0.1:{port}", cookies, graphs
            finally:
                server.terminate()
