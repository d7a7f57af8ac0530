"""What other programs see of Blocktalk, as plain data. A release records it, and tests compare."""

import argparse
import ast
import inspect
import io
import json
from collections import defaultdict
from importlib import import_module
from pathlib import Path

from django.apps import apps
from django.core.files.base import ContentFile
from django.core.management import call_command, get_commands, load_command_class
from django.test import Client
from drf_spectacular.generators import SchemaGenerator

FOLDER = Path(__file__).parent
RELEASES = sorted(path.parent for path in FOLDER.glob("*/openapi.json"))
OURS = ("annotator", "evaluation", "parser_worker")
PROSE = {"description", "summary", "title", "tags"}
TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text(encoding="utf-8"))


def _without_prose(node, names=False):
    """`names` says that the keys are the names of fields, one of which may be `title`."""
    if isinstance(node, list):
        return [_without_prose(each) for each in node]
    if not isinstance(node, dict):
        return node
    return {
        key: _without_prose(value, names=key == "properties" and not names)
        for key, value in node.items()
        if names or key not in PROSE
    }


def openapi():
    schema = SchemaGenerator().get_schema(public=True)
    return _without_prose(json.loads(json.dumps(schema)))


def _argument(action):
    plain = isinstance(action.default, str | int) and action.default != argparse.SUPPRESS
    return {
        "required": action.required,
        "values": 1 if action.nargs is None else action.nargs,
        "repeats": isinstance(action, argparse._AppendAction),
        "choices": action.choices and list(action.choices),
        "default": action.default if plain else None,
    }


def _arguments(name, parser):
    """Positional arguments are named by their place, as `#1`."""
    positional = [action for action in parser._actions if not action.option_strings]
    actions = {f"#{place}": action for place, action in enumerate(positional, 1)}
    listed = (action for action in parser._actions if action.help != argparse.SUPPRESS)
    actions |= {flag: action for action in listed for flag in action.option_strings}
    yield name, {flag: _argument(action) for flag, action in actions.items()}
    for action in positional:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                yield from _arguments(f"{name} {word}", inner)


def commands():
    found = {}
    for name, app in get_commands().items():
        if app.startswith(OURS) or name in ("changepassword", "check"):
            parser = load_command_class(app, name).create_parser("blocktalk", name)
            found.update(_arguments(name, parser))
    return found


def imported_names(examples):
    """Those of ours that the examples import, and all that `parser_worker.public` offers."""
    names = {f"parser_worker.public.{name}" for name in import_module("parser_worker.public").__all__}
    for file in examples.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith(OURS):
                names |= {f"{node.module}.{each.name}" for each in node.names}
    return sorted(names)


def parameters(value):
    if not (inspect.isclass(value) or inspect.isfunction(value)):
        return []
    return [
        {"name": each.name, "required": each.default is each.empty, "by_place": each.kind < each.KEYWORD_ONLY}
        for each in inspect.signature(value).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD) and not each.name.startswith("_")
    ]


def signatures(names):
    """Of those names that still exist."""
    found = {}
    for name in names:
        module, _, last = name.rpartition(".")
        if hasattr(import_module(module), last):
            found[name] = parameters(getattr(import_module(module), last))
    return found


def _places(value, path):
    yield path, TYPES.get(type(value), "number")
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _places(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            # Each table has columns of its own, so tables are told apart.
            name = inner.get("key") or inner.get("name") if path.endswith(".tables") else ""
            yield from _places(inner, f"{path}[{name}]")


def shape(value):
    """The types that stand at each place in a JSON value."""
    found = defaultdict(set)
    for path, kind in _places(value, ""):
        found[path].add(kind)
    return {path: " ".join(sorted(kinds)) for path, kinds in found.items()}


def run(line):
    """A command's JSON, as `--json` printed it, or else from the file after `-o`."""
    words = line.split()
    printed = io.StringIO()
    call_command(*words, stdout=printed)
    if "--json" in words:
        return json.loads(printed.getvalue())
    file = Path(words[words.index("-o") + 1])
    if file.suffix == ".jsonl":
        return [json.loads(row) for row in file.read_bytes().splitlines()]
    return json.loads(file.read_bytes()) if file.suffix == ".json" else None


def get(token, route):
    headers = {"Authorization": f"Bearer {token}", "Host": "localhost"}
    response = Client().get(f"/api/v1/projects/main/{route}", headers=headers)
    assert response.status_code == 200, (route, response.content)
    return response.json()


def said(line):
    """What a model said in a command's output, without confidences, which vary by processor."""
    rows = run(line)
    if line.startswith("generate"):
        return [row.get("moves") or row["text"] for row in rows]
    if line.startswith("label"):
        return [unit.get("labels") for row in rows for unit in row["edus"]]
    if line.startswith("segment"):
        return [unit["text"] for row in rows for unit in row["edus"]]
    return ["{x} {y} {type}".format(**link) for row in rows for link in row["relations"]]


def command_with_weights(model, content):
    """A command that runs these weights. An Architect's or a Builder's are stored as a project's own."""
    Path("weights").write_bytes(content)
    if model == "segmenter":
        return "segment dialogues.json --weights weights -o out.json"
    if model == "tagger":
        return "label dialogues.json --weights weights --architect maya --builder omar -o out.json"
    if model in ("bilstm", "bertline"):
        return f"parse dialogues.json --model {model} --weights weights -o out.json"
    project = apps.get_model("accounts.Project").objects.get()
    stored = apps.get_model("parser_worker.TrainedWeights").objects
    file = ContentFile(content, f"{model}.onnx")
    stored.create(project=project, model=model, file=file, card={}, in_use=True)
    return f"generate --model {model} --split val -o out.jsonl"
