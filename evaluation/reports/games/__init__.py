"""The report of a room."""
