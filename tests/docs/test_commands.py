"""Every command in the manual's `sh` blocks.

Each page's are run in order, on an installation with small stand-ins for the files that they name. Those in `NOT_RUN`
are checked as far as they can be: by the command's own parser, or against the Makefile.
"""

import argparse
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from tests.docs.stand_ins import SCENE, write_stand_ins
from tests.server import ROOT, Server
from tests.services import program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NOT_RUN = re.compile(
    r"blocktalk (serve|worker|check)"  # other tests start these, as one machine and as a team
    r"|blocktalk train|python -m benchmarks|--model bertline"  # minutes each, or they need what those make
    r"|blocktalk fetch_corpus|--model chat|export \w+=|git clone|docker|createdb"  # other hosts
    r"|\bmake\b|pip install|-m venv|^cd |^for |^done$|--model (colour-counter|tower-builder)"  # installing
)
OURS = re.compile(r"(^| )(blocktalk|make) |-m benchmarks")
DEFAULT_ADDRESS = "http://127.0.0.1:8000"


def commands(page):
    blocks = re.findall(r"^ *```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    lines = (
        re.sub(r"(^|\s+)# .*", "", line).strip() for block in blocks for line in block.replace("\\\n", "").splitlines()
    )
    return list(filter(None, lines))


RUN = {page: lines for page in PAGES if (lines := [line for line in commands(page) if not NOT_RUN.search(line)])}
CHECKED = sorted({line for page in PAGES for line in commands(page) if NOT_RUN.search(line)})


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A home and a folder of files, for each page to copy, and a manager's token."""
    base = tmp_path_factory.mktemp("manual")
    files, server = base / "files", Server(base / "home", DATABASE_URL="")
    files.mkdir()
    write_stand_ins(files)
    server.copy_used_home()
    server.run("import_corpus", files / "mdc.tar.gz", files / "msdc")
    server.run("convert", files / "gold.json", "--to", "glozz", "-o", files / "annotated_games")
    server.run("load_study", files / "study.json", "--open")
    return base, server.python(SCENE)


@pytest.mark.parametrize("page", RUN, ids=lambda page: page.name)
def test_a_pages_commands_run(page, prepared, tmp_path):
    base, token = prepared
    shutil.copytree(base, tmp_path, dirs_exist_ok=True)
    server = Server(tmp_path / "home", "--no-worker", DATABASE_URL="")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = server.environment | {"PATH": path, "TOKEN": token, "no_proxy": "*"}

    def run(line):
        shell = [program("bash"), "-eo", "pipefail", "-c", line]
        result = subprocess.run(shell, cwd=tmp_path / "files", env=environment, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, f"{line}\n{result.stderr}"

    for line in RUN[page]:
        assert "://" not in line.replace(DEFAULT_ADDRESS, ""), f"This would contact another host: {line}"
        if DEFAULT_ADDRESS in line:
            program("curl")
            with server:
                run(line.replace(DEFAULT_ADDRESS, server.url))
        else:
            run(line)


class ParsedError(Exception):
    pass


def _parse_benchmark(module, arguments, monkeypatch):
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        raise ParsedError(parse(parser, arguments))

    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    try:
        with pytest.raises(ParsedError):
            runpy.run_module(module, run_name="__main__")
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        pytest.skip(f"{module} needs the `train` extra.")


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("line", [line for line in CHECKED if OURS.search(line)])
def test_the_others_are_understood(line, monkeypatch):
    words = [word for word in shlex.split(line.partition(" && ")[0]) if not re.match(r"[A-Z_]+=", word)]
    if words[0] == "make":
        rules = re.findall(r"^([\w -]+):(?!=)", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
        assert words[1] in " ".join(rules).split()
    elif words[0] == "python":
        _parse_benchmark(words[2], words[3:], monkeypatch)
    else:
        name, *arguments = words[words.index("blocktalk") + 1 :]
        load_command_class(get_commands()[name], name).create_parser("blocktalk", name).parse_args(arguments)
