"""The API, the commands, their JSON and the Python names keep all that each release had."""

from tests.releases import surface
from tests.releases.breaks import command_breaks, openapi_breaks, shape_breaks, signature_breaks
from tests.releases.surface import RELEASES, recorded


def test_there_is_a_recorded_release():
    assert RELEASES[0].name == "0.1.0"


def test_every_operation_parameter_and_field_is_kept(release):
    assert list(openapi_breaks(recorded(release, "openapi"), surface.openapi())) == []


def test_every_command_and_flag_is_kept(release):
    assert list(command_breaks(recorded(release, "commands"), surface.commands())) == []


def test_every_python_name_and_argument_is_kept(release):
    """Release 0.1.0 recorded no arguments, so only its examples hold them."""
    names = surface.imported_names(release / "examples")
    assert list(surface.signatures(names)) == names
    if (release / "python.json").exists():
        then = recorded(release, "python")
        assert list(signature_breaks(then, surface.signatures(then))) == []


def test_json_keeps_its_shape(release, token):
    lines = recorded(release, "stored")["commands"]
    outputs = {line: surface.run(line) for line in lines}
    breaks = []
    for source, shape in recorded(release, "shapes").items():
        output = outputs[source] if source in outputs else surface.get(token, source)
        breaks += [f"{source}: {each}" for each in shape_breaks(shape, surface.shape(output))]
    assert breaks == []
