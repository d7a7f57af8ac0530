"""The comparisons find each kind of break in a real release, and allow additions."""

import pytest

from tests.releases.breaks import command_breaks, openapi_breaks, shape_breaks, signature_breaks
from tests.releases.surface import RELEASES, parameters, recorded, shape

GONE = object()
GAMES = ("paths", "/api/v1/projects/{project}/games/")
SENT = ("components", "schemas", "ComparisonPlan")
GOT = ("components", "schemas", "ComparisonState")
TEXT = {"type": "string"}
FLAG = {"required": False, "values": 1, "repeats": False, "choices": None, "default": None}


def breaks_after(compare, name, path, value):
    changed = place = recorded(RELEASES[0], name)
    for key in path[:-1]:
        place = place[key]
    if value is GONE:
        del place[path[-1]]
    else:
        place[path[-1]] = value
    return list(compare(recorded(RELEASES[0], name), changed))


def check(found, expected):
    assert bool(found) == bool(expected), found
    assert all(each.endswith(expected) for each in found), found


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (GAMES, GONE, "games/ is gone"),
        ((*GAMES, "get", "parameters", -1), GONE, "is gone"),
        ((*GAMES, "get", "parameters", -1, "required"), True, "requires query:target"),
        ((*GAMES, "get", "responses", "200"), GONE, "200 is gone"),
        ((*GAMES, "get", "security"), [], "has lost a way to sign in"),
        ((*GAMES, "delete"), {}, None),
        ((*SENT, "properties", "cutoff"), GONE, "body.cutoff is gone"),
        ((*SENT, "properties", "cutoff", "type"), "string", "cutoff cannot be integer"),
        ((*SENT, "properties", "cutoff", "maximum"), 20, "cutoff has a lower maximum"),
        ((*SENT, "properties", "cutoff", "default"), 5, "cutoff has another default"),
        ((*SENT, "properties", "split", "enum", 0), "other", "split cannot be 'all'"),
        ((*SENT, "required"), ["split"], "body requires split"),
        ((*SENT, "required"), [], None),
        ((*SENT, "properties", "cutoff", "maximum"), GONE, None),
        ((*SENT, "properties", "more"), TEXT, None),
        ((*GOT, "properties", "url"), GONE, ".url is gone"),
        ((*GOT, "properties", "id"), TEXT, ".id may be string"),
        ((*GOT, "properties", "url", "type"), ["string", "null"], ".url may be null"),
        ((*GOT, "required"), ["id", "url", "job_url"], "may lack report"),
        ((*GOT, "properties", "job_url"), TEXT, None),
        ((*GOT, "properties", "more"), TEXT, None),
        (("components", "schemas", "GraphTable", "properties", "rows"), GONE, "[].rows is gone"),
    ],
)
def test_a_changed_schema(path, value, expected):
    check(breaks_after(openapi_breaks, "openapi", path, value), expected)


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (["backup"], GONE, "backup is gone"),
        (["export study", "--names"], GONE, "--names is gone"),
        (["parse", "--model", "required"], True, "--model is required"),
        (["parse", "--model", "default"], "bertline", "has another default"),
        (["parse", "#2"], FLAG | {"required": True}, "#2 is required"),
        (["convert", "--to", "choices"], ["json"], "has lost choices"),
        (["convert", "#1", "values"], 1, "takes another number of values"),
        (["train", "--set", "repeats"], False, "cannot be repeated"),
        (["parse", "--more"], FLAG, None),
        (["convert", "--to", "choices"], None, None),
    ],
)
def test_a_changed_command(path, value, expected):
    check(breaks_after(command_breaks, "commands", path, value), expected)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"key": "a", "n": 1.5, "more": 0}, None),
        ({"key": "a"}, ".tables[a].n is gone"),
        ({"key": "a", "n": "1"}, "was number, and is string"),
        ({"key": "b", "n": 1}, "is gone"),
    ],
)
def test_a_changed_output(table, expected):
    old = shape({"tables": [{"key": "a", "n": 1}]})
    check(list(shape_breaks(old, shape({"tables": [table]}))), expected)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda a, b=0, more=0, *, c=0: 0, None),
        (lambda a=0, b=0, c=0: 0, None),
        (lambda a, more=0, b=0, *, c=0: 0, "in another order"),
        (lambda a, b=0: 0, "f(c) is gone"),
        (lambda a, b, *, c=0: 0, "f(b) is required"),
        (lambda a, b=0, *, c=0, more: 0, "f(more) is required"),
    ],
)
def test_a_changed_function(function, expected):
    old = {"f": parameters(lambda a, b=0, *, c=0: 0)}
    check(list(signature_breaks(old, {"f": parameters(function)})), expected)
