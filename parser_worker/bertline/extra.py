"""BERTLine is the one model that needs the `train` extra to run."""

from importlib.util import find_spec

from annotator.errors import UserError


def require_extra() -> None:
    if missing := [name for name in ("torch", "transformers") if not find_spec(name)]:
        raise UserError(
            f"bertline needs the `train` extra ({' and '.join(missing)} cannot be found). "
            "In the Blocktalk folder, run: .venv/bin/pip install -r requirements-train.txt"
        )
