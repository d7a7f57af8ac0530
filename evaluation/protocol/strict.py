"""The base of what a study file holds."""

from msgspec import Struct


class Strict(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt setting is an error, not a silent default."""
