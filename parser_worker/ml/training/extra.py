"""Whether the optional extra `train` is installed, and how to install it."""

import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

TO_TRAIN = ("torch", "onnx")
_CLONE = Path(__file__).resolve().parents[3]


def install_command() -> str:
    """Blocktalk is on no package index.

    Asked for the installed `blocktalk`, pip adds only what the extra lacks.
    """
    wanted = f'-e "{_CLONE}[train]"' if (_CLONE / "manage.py").exists() else '"blocktalk[train]"'
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip install {wanted}"


def lacking(packages: Iterable[str]) -> str:
    """What to do about it, if any of these packages of the extra is missing."""
    if all(map(find_spec, packages)):
        return ""
    command = install_command()
    return f"It needs PyTorch and the rest of the “train” extra. Install them with: {command}"
