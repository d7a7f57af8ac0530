"""A simulated study with a scale, as release 0.1.0 exported it, before there was an interval alpha."""

from pathlib import Path

from django.core.management import call_command


def test_it_recomputes_and_gains_interval_alpha(tmp_path, capsys):
    call_command("recompute", Path(__file__).parent / "scale-0.1.0.bundle", "-o", tmp_path)
    assert "All equal the bundle's. It lacks" in capsys.readouterr().out
    assert b"Interval alpha" in (tmp_path / "statistics.json").read_bytes()
