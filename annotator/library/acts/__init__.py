"""Imported dialogue acts, which label messages, and the units that take them."""
