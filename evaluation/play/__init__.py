"""Rooms in which people and systems play whole games."""
