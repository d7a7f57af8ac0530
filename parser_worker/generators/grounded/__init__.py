"""The `grounded` generator. The world decides what may be said, and a network what fits. See docs/grounded.md."""

from parser_worker.generators.grounded.generator import Grounded

__all__ = ["Grounded"]
