"""Records the small installation, the bundles and the corpus file that every later version must open.

Run it once for each release, on the released code, and never change what it wrote:

    BLOCKTALK_HOME=$(mktemp -d) python -m tests.installations.make
"""

import hashlib
import json
import os
from importlib.metadata import version
from pathlib import Path

import django

FOLDER = Path(__file__).parent


def request(token, route, body=None):
    from django.test import Client

    client = Client(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})
    address = f"/api/v1/projects/main/{route}"
    response = client.get(address) if body is None else client.post(address, body, "application/json")
    content = response.getvalue()
    assert response.status_code in (200, 201), (route, content)
    return content


def read(token, route):
    return json.loads(request(token, route))


def digest(token, route):
    return hashlib.sha256(request(token, route)).hexdigest()


def record(release):
    from django.core.management import call_command

    from annotator.site.backups import write_backup
    from tests.installations.scene import fill

    known = fill()
    token = known["token"]
    write_backup(FOLDER / f"{release}.zip")
    known["replies"] = {route: read(token, route) for route in known.pop("routes")}
    known["files"] = {route: digest(token, route) for route in known["files"]}
    for name, route in known["bundles"].items():
        (FOLDER / f"{release}-{name}.bundle").write_bytes(request(token, f"{route}exports/bundle.zip"))
    call_command("export_corpus", "--corpus", "Cubes", "-o", str(FOLDER / f"{release}.jsonl"))
    (FOLDER / f"{release}.json").write_text(json.dumps(known) + "\n")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.site.settings"
    django.setup()
    from annotator.site.database import prepare_database

    prepare_database()
    record(version("blocktalk"))
